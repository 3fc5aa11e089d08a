//! Copies a module, or parts of one, into a builder.

use std::num::NonZeroU32;

use super::{Builder, Handle, Node};
use crate::Result;
use crate::ir::{Attachment, Inst, InstId, Source};

impl Handle {
    /// The handle that [`Builder::copy_of`] gives to the instruction `id`.
    pub fn of_copied(id: InstId) -> Self {
        Self(NonZeroU32::new(id.get()).expect("ids start at 1"))
    }
}

impl Builder {
    /// A builder that holds a copy of `source`, to be changed. [`Handle::of_copied`] names its
    /// instructions.
    pub fn copy_of(source: &dyn Source) -> Result<Self> {
        let mut builder = Self::new(source.dialect().clone());
        (builder.nodes).resize(source.ids().len() + 1, Node::default());
        for id in source.ids() {
            let (inst, handle) = (source.inst(id)?, Handle::of_copied(id));
            builder.copy_operation(handle, inst, Handle::of_copied);
            builder.copy_notes(handle, source, inst)?;
            for child in inst.children() {
                builder.place(Handle::of_copied(child), handle);
            }
        }
        builder.copy_attachments(source, |_| true)?;
        Ok(builder)
    }

    /// Gives `handle` the opcode, type and operands of `inst`, whose targets `copy_of` maps.
    #[inline]
    pub(crate) fn copy_operation(
        &mut self,
        handle: Handle,
        inst: Inst<'_>,
        copy_of: impl Fn(InstId) -> Handle,
    ) {
        let node = self.node(handle);
        (node.op, node.ty) = (inst.op(), inst.ty().map(&copy_of));
        self.store_operands(handle, inst.operands().map(|operand| operand.map(&copy_of)));
    }

    /// Gives `handle` the original id and the locations of `inst`.
    #[inline]
    pub(crate) fn copy_notes(
        &mut self,
        handle: Handle,
        source: &dyn Source,
        inst: Inst<'_>,
    ) -> Result<()> {
        let index = self.index(handle);
        self.original_ids.set(index, inst.original_id());
        self.raw_locs.set(index, source.raw_loc(inst.id())?);
        self.locs.set(index, source.loc(inst.id())?);
        Ok(())
    }

    /// Adds those attachments of `source` that `keep` accepts.
    pub(crate) fn copy_attachments(
        &mut self,
        source: &dyn Source,
        keep: impl Fn(&Attachment<'_>) -> bool,
    ) -> Result<()> {
        for attachment in source.attachments()?.into_iter().filter(keep) {
            let bytes = source.attachment(attachment.name)?.unwrap_or_default();
            self.attach(attachment.name, attachment.role, bytes);
        }
        Ok(())
    }
}
