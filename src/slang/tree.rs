//! The IR modules of a file inside one [`Module`]: the first is the root, and each further one is a
//! top-level instruction with the root's opcode.

use super::bytes::malformed;
use crate::ir::{Handle, InstRange};
use crate::{Builder, Error, InstId, Limits, Module, Op, Result, Source};

/// Takes the instructions of one IR module after another.
pub(super) struct Sink<'a> {
    pub builder: Builder,
    limits: &'a Limits,
    file_bytes: u64,
    instructions: u64,
    decoded_bytes: u64,
    module_op: Option<Op>,
}

impl<'a> Sink<'a> {
    pub fn new(builder: Builder, file_bytes: usize, limits: &'a Limits) -> Self {
        Self {
            builder,
            limits,
            file_bytes: file_bytes as u64,
            instructions: 0,
            decoded_bytes: 0,
            module_op: None,
        }
    }

    /// Starts an IR module of `count` instructions, and gives their handles, its root's first.
    pub fn start(&mut self, count: usize, offset: usize) -> Result<Vec<Handle>> {
        if count == 0 {
            return Err(malformed(offset, "an IR module has no instructions"));
        }
        let root = (self.instructions == 0).then_some(Builder::ROOT);
        self.instructions += count as u64;
        let allowed = self.limits.check_instructions(self.instructions);
        allowed
            .and(self.charge(count * 16))
            .map_err(|error| error.at(offset as u64))?;
        let declared = std::iter::repeat_with(|| self.builder.declare());
        Ok(root.into_iter().chain(declared).take(count).collect())
    }

    /// Counts `bytes` of the module against the limits. Instructions of a file can share their
    /// strings and operands, and those of a module cannot.
    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.decoded_bytes += bytes as u64;
        self.limits.check_size(self.file_bytes, self.decoded_bytes)
    }

    /// Makes `handle` the last child of `parent`, or with no parent the root of an IR module.
    #[inline]
    pub fn place(&mut self, handle: Handle, parent: Option<Handle>, op: Op) -> Result<()> {
        let is_module = op == *self.module_op.get_or_insert(op);
        match parent {
            None if !is_module => {
                return Err(Error::malformed(
                    "the IR modules start with different opcodes",
                ));
            }
            Some(Builder::ROOT) if is_module => {
                return Err(Error::malformed("a module lies inside the module"));
            }
            _ if handle == Builder::ROOT => {}
            _ => self
                .builder
                .define(handle, parent.unwrap_or(Builder::ROOT), op, None, &[]),
        }
        Ok(())
    }
}

/// A module laid out for an exporter, which numbers one IR module at a time.
pub(super) struct Tree<'a> {
    pub module: &'a Module,
    children: Vec<InstRange>,
    /// Empty if the module has no locations.
    locs: Vec<u32>,
    /// The instructions of the current IR module, in the file's order.
    order: Vec<InstId>,
    /// Where each instruction is in `order`. Those of other IR modules have any value.
    positions: Vec<u32>,
}

impl<'a> Tree<'a> {
    pub fn new(module: &'a Module) -> Self {
        let len = module.ids().len() + 1;
        let mut children = vec![InstRange::default(); len];
        for run in module
            .tables
            .heads
            .runs
            .iter()
            .chain(&*module.tables.bodies.runs)
        {
            children[run.parent.get() as usize] = run.children();
        }
        let mut locs = vec![0; if module.loc_runs.is_empty() { 0 } else { len }];
        for run in &module.loc_runs {
            run.insts().for_each(|id| locs[id.index()] = run.loc().0);
        }
        Self {
            module,
            children,
            locs,
            order: Vec::new(),
            positions: vec![0; len],
        }
    }

    /// The root of each IR module.
    pub fn roots(&self) -> Vec<InstId> {
        let further = self.module.top_level().filter(|&id| self.is_module(id));
        std::iter::once(InstId::ROOT).chain(further).collect()
    }

    fn is_module(&self, id: InstId) -> bool {
        self.module.at(id).op() == self.module.root().op()
    }

    /// The children of `id` in its own IR module.
    #[inline]
    pub fn children(&self, id: InstId) -> impl DoubleEndedIterator<Item = InstId> {
        let all = self.children[id.index()].clone();
        all.filter(move |&child| id != InstId::ROOT || !self.is_module(child))
    }

    #[inline]
    pub fn child_count(&self, id: InstId) -> usize {
        match id {
            InstId::ROOT => self.children(id).count(),
            _ => self.children[id.index()].len(),
        }
    }

    /// The location, or 0.
    #[inline]
    pub fn loc(&self, id: InstId) -> u32 {
        self.locs.get(id.index()).copied().unwrap_or(0)
    }

    /// Makes the IR module with these instructions the current one.
    pub fn number(&mut self, order: Vec<InstId>) {
        for (id, position) in order.iter().zip(0..) {
            self.positions[id.index()] = position;
        }
        self.order = order;
    }

    pub fn order(&self) -> &[InstId] {
        &self.order
    }

    /// The number of `target` in the current IR module, from 1, or 0 for none.
    #[inline]
    pub fn reference(&self, target: Option<InstId>) -> Result<u32> {
        let Some(id) = target else { return Ok(0) };
        let position = self.positions[id.index()];
        let is_only_module = self.order.len() + 1 == self.positions.len();
        if !is_only_module && self.order.get(position as usize) != Some(&id) {
            let message = format!("{id} is used outside its IR module");
            return Err(Error::invalid(message));
        }
        Ok(position + 1)
    }
}

/// The error for an instruction whose operands an encoding cannot hold.
#[cold]
pub(super) fn unfit(id: InstId, encoding: &str) -> Error {
    Error::invalid(format!(
        "Slang's {encoding} IR cannot hold the operands of {id}"
    ))
}
