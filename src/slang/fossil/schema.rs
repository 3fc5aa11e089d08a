//! The description of its own types with which a blob of IR ends.

use super::blob::{Blob, kind};
use crate::Result;
use crate::slang::bytes::Put;

/// A layout node. A type of which no value is written is left out, as `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Node {
    kind: u32,
    /// The nodes that it points to, each with a field's offset or an array's stride.
    links: Vec<(Option<Node>, Option<u32>)>,
}

/// Which of the optional things a module has.
pub(super) struct Present {
    pub name: bool,
    pub loc_cells: bool,
    pub strings: bool,
    pub string_bytes: bool,
    pub literals: bool,
}

impl Present {
    pub const ALL: Self = Self {
        name: true,
        loc_cells: true,
        strings: true,
        string_bytes: true,
        literals: true,
    };
}

impl Node {
    pub fn root(present: &Present) -> Self {
        let node = |kind, links| Self { kind, links };
        let leaf = |kind| node(kind, Vec::new());
        let pointer = |target| node(kind::POINTER, vec![(target, None)]);
        let array = |present: bool, element, stride| {
            let link = (
                present.then_some(element),
                Some(if present { stride } else { 0 }),
            );
            pointer(Some(node(kind::ARRAY, vec![link])))
        };
        let record = |fields: Vec<(Self, u32)>| {
            let links = fields
                .into_iter()
                .map(|(field, offset)| (Some(field), Some(offset)));
            node(kind::STRUCT, links.collect())
        };
        let inst = record(vec![(leaf(kind::I32), 0), (leaf(kind::U32), 4)]);
        let loc = node(
            kind::OPTIONAL,
            vec![(present.loc_cells.then(|| leaf(kind::U32)), None)],
        );
        let tables = record(vec![
            (array(true, inst, 8), 0),
            (array(true, leaf(kind::I64), 8), 4),
            (array(true, pointer(Some(loc)), 4), 8),
            (array(true, leaf(kind::I64), 8), 12),
            (array(present.strings, leaf(kind::I64), 8), 16),
            (array(present.string_bytes, leaf(kind::U8), 1), 20),
            (array(present.literals, leaf(kind::U64), 8), 24),
        ]);
        let name = pointer(present.name.then(|| leaf(kind::STRING)));
        let module = record(vec![(name, 0), (leaf(kind::U64), 8), (tables, 16)]);
        let compiler = pointer(Some(leaf(kind::STRING)));
        record(vec![
            (leaf(kind::U64), 0),
            (compiler, 8),
            (pointer(Some(module)), 12),
        ])
    }

    /// Where the node at `at` first departs from this one, but for types that are left out.
    pub fn mismatch(&self, blob: Blob<'_>, at: usize) -> Result<Option<usize>> {
        if blob.u32(at)? != self.kind {
            return Ok(Some(at));
        }
        let (is_struct, mut next) = (self.kind == kind::STRUCT, at + 4);
        if is_struct {
            if blob.u32(next)? as usize != self.links.len() {
                return Ok(Some(next));
            }
            next += 4;
        }
        for (node, number) in &self.links {
            let target = blob.pointer(next)?;
            let found = number.map(|_| blob.u32(next + 4)).transpose()?;
            let mismatch = match (node, target) {
                (Some(_), Some(_)) if found != *number => Some(next + 4),
                (Some(node), Some(target)) => node.mismatch(blob, target)?,
                _ => is_struct.then_some(next),
            };
            if mismatch.is_some() {
                return Ok(mismatch);
            }
            next += if number.is_some() { 8 } else { 4 };
        }
        Ok(None)
    }

    /// Appends the node and those below it, unless they are among the `written`, and gives its place.
    pub fn write<'a>(&'a self, out: &mut Vec<u8>, written: &mut Vec<(&'a Self, usize)>) -> usize {
        if let Some(&(_, at)) = written.iter().find(|(node, _)| *node == self) {
            return at;
        }
        let at = out.len();
        written.push((self, at));
        out.u32(self.kind);
        if self.kind == kind::STRUCT {
            out.u32(self.links.len() as u32);
        }
        let mut pointers = Vec::new();
        for (node, number) in &self.links {
            pointers.extend(node.as_ref().map(|node| (out.len(), node)));
            out.u32(0);
            number.iter().for_each(|&number| out.u32(number));
        }
        for (pointer, node) in pointers {
            let target = node.write(out, written);
            out.set_u32(pointer, target.wrapping_sub(pointer) as u32);
        }
        at
    }
}
