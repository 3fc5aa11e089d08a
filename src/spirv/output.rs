//! Collects the words of a new module. The importer then gives every operand its kind.

use std::num::NonZeroU32;

use zerocopy::IntoBytes;

use crate::ir::Attachment;
use crate::spirv::{Header, OpInfo, import_with};
use crate::{Error, ErrorKind, Limits, Module, Op, Result, Source};

/// A SPIR-V binary in the making.
pub(super) struct Output {
    /// Room for the header, then the instructions so far.
    pub words: Vec<u32>,
}

impl Output {
    pub fn with_capacity(words: usize) -> Self {
        let mut words = Vec::with_capacity(Header::WORDS + words);
        words.resize(Header::WORDS, 0);
        Self { words }
    }

    pub fn finish(mut self, header: Header) -> Result<Module> {
        self.words[..Header::WORDS].copy_from_slice(&header.words());
        header.byte_order.apply(&mut self.words);
        // These words are no input: whatever they came from has met its owner's limits.
        let limits = Limits {
            max_instructions: u32::MAX,
            ..Limits::default()
        };
        import_with(self.words.as_bytes(), &limits)
    }

    /// Like [`finish`](Self::finish), with those attachments of `source` that `keep` accepts.
    pub fn finish_from(
        self,
        header: Header,
        source: &dyn Source,
        keep: impl Fn(&Attachment<'_>) -> bool,
    ) -> Result<Module> {
        let mut module = self.finish(header)?;
        for attachment in source.attachments()?.into_iter().filter(keep) {
            let bytes = source.attachment(attachment.name)?.unwrap_or_default();
            module.attach(attachment.name, attachment.role, bytes);
        }
        Ok(module)
    }
}

/// Names an instruction in an error, as assembly would show it.
pub(super) fn describe(op: Op, result: Option<impl Into<u32>>) -> String {
    let name = OpInfo::of(op).map_or_else(
        || format!("the unknown opcode {}", op.0),
        |info| info.name().into(),
    );
    match result {
        Some(id) => format!("%{} ({name})", id.into()),
        None => name,
    }
}

/// Hands out the id after `last`. The bound, which is one more, must fit a word too.
pub(super) fn next_id(last: &mut u32) -> Result<NonZeroU32> {
    let id = NonZeroU32::MIN.saturating_add(*last);
    if id == NonZeroU32::MAX {
        let message = "no result id is left below the highest possible bound";
        return Err(Error::new(ErrorKind::Limit, message));
    }
    *last = id.get();
    Ok(id)
}

/// Fails if the grammar knows `op`, and disagrees on whether it has a result type.
pub(super) fn check_type(op: Op, has_type: bool) -> Result<()> {
    match OpInfo::of(op) {
        Some(info) if info.has_type() != has_type => {
            let needs = if has_type { "has no" } else { "needs a" };
            Err(Error::invalid(format!(
                "{} {needs} result type",
                info.name()
            )))
        }
        _ => Ok(()),
    }
}
