//! What dialect-neutral code needs to know about Slang modules.

use super::debug_insts::DebugInsts;
use super::skeleton::{Part, Skeleton};
use super::{OpClass, Opcodes, SKELETON};
use crate::lines::LineTable;
use crate::semantics::{Semantics, Symbol};
use crate::{Inst, InstId, Op, Result, Source};

/// The chunks that say how and from what a file was made, and not what it holds.
const PROVENANCE: [&[u8; 4]; 4] = [b"Schd", b"Smhd", b"SHA1", b"str "];

/// The meaning of a module, given its opcodes if they are known.
pub(crate) struct Slang(pub Option<Opcodes>);

impl Semantics for Slang {
    fn op_name(&self, op: Op) -> Option<&str> {
        self.0?.name(op)
    }

    fn symbols_at<'a>(
        &self,
        source: &'a dyn Source,
        anchor: InstId,
        symbols: &mut Vec<Symbol<'a>>,
    ) -> Result<()> {
        self.0
            .map_or(Ok(()), |it| it.symbols_at(source, anchor, symbols))
    }

    /// A bare literal is here for its users, which may all be debug instructions.
    fn is_debug(&self, _: &dyn Source, inst: Inst<'_>) -> Result<bool> {
        let op = inst.op();
        let certain = self.0.filter(|opcodes| opcodes.name(op).is_some());
        Ok(certain.is_some_and(|opcodes| match opcodes.class(op) {
            Some(OpClass::Constant) => inst.children().is_empty(),
            _ => opcodes.is_debug(op),
        }))
    }

    fn debug_marks(&self, source: &dyn Source) -> Result<Option<Vec<bool>>> {
        Ok(DebugInsts::of(source)?.map(|found| found.marks))
    }

    /// The container holds the module's name, its entry points and any unknown chunks.
    fn content_of_encoding(&self, source: &dyn Source, name: &str) -> Result<Option<Vec<u8>>> {
        if name != SKELETON {
            return Ok(None);
        }
        let mut content = Vec::new();
        for part in Skeleton::of(source)?.parts {
            if let Part::Data(tag, data) = part
                && !PROVENANCE.contains(&&tag)
            {
                content.extend([&tag[..], &(data.len() as u64).to_le_bytes(), data].concat());
            }
        }
        Ok(Some(content))
    }

    fn lines(&self, source: &dyn Source) -> Result<LineTable> {
        super::lines(source)
    }
}
