//! The attachment that holds a file's chunk tree, with places for the IR, AST and debug chunk.

use super::bytes::{Cursor, Put};
use super::container::{Padding, Tag};
use super::{SKELETON, damaged, fossil, table};
use crate::{Error, Result, Source};

/// Tags that cost no bytes. The list is part of the format.
const TAGS: [&Tag; 20] = [
    b"SLmc", b"smod", b"SLml", b"Schd", b"Smhd", b"SAml", b"SAmd", b"EPnt", b"SLst", b"name",
    b"SHA1", b"fdep", b"str ", b"ir  ", b"ast ", b"arry", b"epts", b"prof", b"mgnm", b"Sdeb",
];
const SPELLED_TAG: u8 = 31;

/// One step of a walk through the container.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part<'a> {
    End,
    List(Tag),
    Data(Tag, &'a [u8]),
    /// A data chunk with the next AST.
    Ast(Tag),
    /// The list `Sdeb`.
    Debug,
    /// A list `Simd` with the next IR module.
    Table(table::Form),
    /// A data chunk `ir  ` with the next IR module.
    Fossil(fossil::Header<'a>),
}

#[derive(Clone, Debug)]
pub(super) struct Skeleton<'a> {
    pub padding: Padding,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Skeleton<'a> {
    pub fn of(source: &'a dyn Source) -> Result<Self> {
        let bytes = source.attachment(SKELETON)?.ok_or_else(|| {
            Error::invalid(
                "the module has no AST and container, so it cannot become a Slang file; \
                 a part extracted from a Slang module can only be stored as .irm",
            )
        })?;
        Self::decode(bytes).map_err(damaged(SKELETON))
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![self.padding as u8];
        let tagged = |out: &mut Vec<u8>, kind: u8, tag: Tag| {
            let known = TAGS.iter().position(|known| **known == tag);
            out.push(kind | known.map_or(SPELLED_TAG, |index| index as u8) << 3);
            if known.is_none() {
                out.extend(tag);
            }
        };
        for part in &self.parts {
            match *part {
                Part::End => out.push(0),
                Part::List(tag) => tagged(&mut out, 1, tag),
                Part::Data(tag, data) => {
                    tagged(&mut out, 2, tag);
                    out.counted(data);
                }
                Part::Ast(tag) => tagged(&mut out, 3, tag),
                Part::Debug => out.push(4),
                Part::Table(form) => {
                    out.push(5 | u8::from(form.lite) << 3 | u8::from(form.raw_locs) << 4);
                }
                Part::Fossil(header) => {
                    out.push(
                        6 | u8::from(header.loc_cells) << 3 | u8::from(header.name.is_some()) << 4,
                    );
                    out.number(header.module_version);
                    out.counted(header.compiler);
                    if let Some(name) = header.name {
                        out.counted(name);
                    }
                }
            }
        }
        out
    }

    fn decode(bytes: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes, 0);
        let padding = Padding::ALL.get(usize::from(cursor.u8()?));
        let padding = *padding.ok_or_else(|| Error::malformed("unknown padding"))?;
        let (mut parts, mut depth) = (Vec::new(), 0usize);
        while parts.is_empty() || depth > 0 {
            let part = Self::decode_part(&mut cursor)?;
            match part {
                Part::List(_) => depth += 1,
                _ if depth == 0 => return Err(Error::malformed("the root is no list")),
                Part::End => depth -= 1,
                _ => {}
            }
            parts.push(part);
        }
        if !cursor.is_empty() {
            return Err(Error::malformed("bytes follow the root"));
        }
        Ok(Self { padding, parts })
    }

    fn decode_part(cursor: &mut Cursor<'a>) -> Result<Part<'a>> {
        let byte = cursor.u8()?;
        let (kind, detail) = (byte & 7, byte >> 3);
        let unknown = || Error::malformed(format!("unknown part {byte:#04x}"));
        let mut tag = || match TAGS.get(usize::from(detail)) {
            Some(tag) => Ok(**tag),
            None if detail == SPELLED_TAG => cursor.array(),
            None => Err(unknown()),
        };
        let (first_flag, second_flag) = (detail & 1 != 0, detail & 2 != 0);
        Ok(match (kind, detail) {
            (0, 0) => Part::End,
            (1, _) => Part::List(tag()?),
            (2, _) => Part::Data(tag()?, cursor.counted()?),
            (3, _) => Part::Ast(tag()?),
            (4, 0) => Part::Debug,
            (5, ..4) => Part::Table(table::Form {
                lite: first_flag,
                raw_locs: second_flag,
            }),
            (6, ..4) => Part::Fossil(fossil::Header {
                loc_cells: first_flag,
                module_version: cursor.number()?,
                compiler: cursor.counted()?,
                name: second_flag.then(|| cursor.counted()).transpose()?,
            }),
            _ => return Err(unknown()),
        })
    }
}
