//! Turns debug locations into file, line and column, for any IR.
//!
//! ```
//! use irpack::lines::LineTable;
//! use irpack::{Builder, Dialect, Op, Source};
//!
//! let mut lines = LineTable::new();
//! let file = lines.add_file("main.calc");
//! let mut builder = Builder::new(Dialect::new("calc", 1));
//! let sum = builder.add(Builder::ROOT, Op(1), None, &[]);
//! builder.set_loc(sum, Some(lines.add_position(file, 12, 5)?));
//! let (mut module, ids) = builder.finish_numbered()?;
//! lines.attach_to(&mut module);
//!
//! let lines = LineTable::attached_to(&module)?.unwrap();
//! let loc = module.loc(ids[sum])?.unwrap();
//! assert_eq!(lines.resolve(loc).unwrap().to_string(), "main.calc:12:5");
//! # Ok::<(), irpack::Error>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, IntoBytes};

use crate::ir::{Loc, Role};
use crate::{Error, ErrorKind, Escaped, Module, Result, Source};

/// A source file of a [`LineTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A place in a source file. It displays as `file:line:column`, with control characters escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position<'a> {
    /// The path, which need not be UTF-8.
    pub file: &'a [u8],
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", Escaped(self.file), self.line, self.column)
    }
}

/// Locations that are consecutive columns of one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    /// How many follow the first.
    more: u32,
    file: FileId,
    line: u32,
    column: u32,
}

/// Gives each [`Loc`] its [`Position`].
///
/// A compiler that keeps lines and columns gets a location for each from
/// [`add_position`](Self::add_position). One whose locations are byte offsets keeps them, and says
/// where its lines start with [`add_line`](Self::add_line).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineTable {
    files: Vec<Vec<u8>>,
    /// By first location.
    spans: BTreeMap<u32, Span>,
}

impl LineTable {
    /// The name of the attachment that holds a module's table.
    ///
    /// It is little-endian `u32`s: the number of files and of spans, the length of each path, and
    /// five for each span (first location, how many more, file, line, column), each as the wrapping
    /// difference from the span before. The bytes of the paths follow.
    pub const ATTACHMENT: &str = "irpack.lines";

    /// A table with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source file.
    pub fn add_file(&mut self, path: impl Into<Vec<u8>>) -> FileId {
        self.files.push(path.into());
        FileId(self.files.len() as u32 - 1)
    }

    /// A new location, above all others, for this place.
    ///
    /// # Errors
    ///
    /// Fails if `u32::MAX` is taken.
    pub fn add_position(&mut self, file: FileId, line: u32, column: u32) -> Result<Loc> {
        let last = self.spans.last_key_value();
        let loc = last
            .map_or(0, |(first, span)| first.saturating_add(span.more))
            .checked_add(1);
        let loc = loc.ok_or_else(|| Error::new(ErrorKind::Limit, "no location is left"))?;
        self.spans.insert(
            loc,
            Span {
                more: 0,
                file,
                line,
                column,
            },
        );
        Ok(Loc(loc))
    }

    /// Makes `locs` the columns of a line, from 1. A line also ends where another starts, so
    /// `locs` may run to the end of the file.
    pub fn add_line(&mut self, locs: RangeInclusive<Loc>, file: FileId, line: u32) {
        let (Loc(first), Loc(last)) = locs.into_inner();
        if let Some(more) = last.checked_sub(first) {
            self.spans.insert(
                first,
                Span {
                    more,
                    file,
                    line,
                    column: 1,
                },
            );
        }
    }

    /// Whether no location has a position.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The position of `loc`, if it has one.
    pub fn resolve(&self, loc: Loc) -> Option<Position<'_>> {
        let (first, span) = self.spans.range(..=loc.0).next_back()?;
        let offset = Some(loc.0 - first).filter(|&offset| offset <= span.more)?;
        Some(Position {
            file: self.files.get(span.file.0 as usize)?,
            line: span.line,
            column: span.column.saturating_add(offset),
        })
    }

    /// Stores the table in `module` as debug information, in place of any other.
    pub fn attach_to(&self, module: &mut Module) {
        let mut words = vec![
            U32::new(self.files.len() as u32),
            U32::new(self.spans.len() as u32),
        ];
        words.extend(self.files.iter().map(|path| U32::new(path.len() as u32)));
        let mut previous = [0; 5];
        for (&first, span) in &self.spans {
            let row = [first, span.more, span.file.0, span.line, span.column];
            words.extend(
                row.iter()
                    .zip(previous)
                    .map(|(now, before)| U32::new(now.wrapping_sub(before))),
            );
            previous = row;
        }
        let mut bytes = words.as_bytes().to_vec();
        bytes.extend(self.files.iter().flatten());
        module.attach(Self::ATTACHMENT, Role::Debug, bytes);
    }

    /// The table that [`attach_to`](Self::attach_to) stored in a module, if any.
    pub fn attached_to(source: &dyn Source) -> Result<Option<Self>> {
        let damaged = || Error::malformed("the attached line table is damaged");
        let bytes = source.attachment(Self::ATTACHMENT)?;
        bytes
            .map(|bytes| Self::decode(bytes).ok_or_else(damaged))
            .transpose()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (counts, rest) = <[U32; 2]>::read_from_prefix(bytes).ok()?;
        let [files, spans] = counts.map(|count| count.get() as usize);
        let (lengths, rest) = <[U32]>::ref_from_prefix_with_elems(rest, files).ok()?;
        let (rows, mut paths) = <[[U32; 5]]>::ref_from_prefix_with_elems(rest, spans).ok()?;
        let path = |len: &U32| Some(paths.split_off(..len.get() as usize)?.to_vec());
        let files: Vec<_> = lengths.iter().map(path).collect::<Option<_>>()?;
        let mut row = [0u32; 5];
        let span = |steps: &[U32; 5]| {
            row = std::array::from_fn(|at| row[at].wrapping_add(steps[at].get()));
            let [first, more, file, line, column] = row;
            (
                first,
                Span {
                    more,
                    file: FileId(file),
                    line,
                    column,
                },
            )
        };
        let spans = rows.iter().map(span).collect();
        paths.is_empty().then_some(Self { files, spans })
    }
}
