//! Changes a SPIR-V module, one instruction at a time.
//!
//! ```
//! use irpack::spirv::{self, edit::Editor, op};
//!
//! let module = spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
//! let mut editor = Editor::new(&module)?;
//!
//! // Replace the first load by a copy of itself.
//! let load = editor.iter().find(|&node| editor.op(node) == op::LOAD).unwrap();
//! let copy = editor.duplicate(load)?;
//! editor.insert_before(load, [copy])?;
//! editor.replace_all_uses(load, copy)?;
//! editor.remove(load)?;
//!
//! assert_eq!(editor.finish()?.insts().len(), module.insts().len());
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! An [`Editor`] sees a module as one list in the order of the file. Line and scope instructions
//! are not in it: they belong to the instructions that they describe, and move with them.

mod debug;
mod finish;
mod uses;

use std::fmt;
use std::num::NonZeroU32;

use foldhash::HashSet;

pub use debug::Scope;

use self::debug::{InForce, Marker, Tracker};
use self::uses::{Slot, SlotId};
use super::output::{self, describe};
use super::{Header, OpInfo, op};
use crate::{Error, ErrorKind, InstId, Module, Op, Operand, Result, Source};

/// An instruction in an [`Editor`]. Those of the module convert from their [`InstId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(NonZeroU32);

impl Node {
    /// The place after the last instruction, for [`Editor::insert_before`].
    pub const END: Self = Self(NonZeroU32::MIN);

    fn index(self) -> usize {
        self.0.get() as usize
    }
}

impl From<InstId> for Node {
    fn from(id: InstId) -> Self {
        Self(NonZeroU32::new(id.get()).expect("ids start at 1"))
    }
}

#[derive(Clone, Debug, Default)]
struct Entry {
    op: Op,
    /// What it sets, if it is a line or scope instruction.
    marker: Option<Marker>,
    result: Option<NonZeroU32>,
    /// The slot of its result type, which those of its operands follow.
    first_slot: u32,
    slots: u32,
    first_use: Option<SlotId>,
    /// The neighbours in the list, which is a ring through [`Node::END`]. Only what is in the list
    /// has a `previous`; the `next` of a marker is the next of those that are `written`.
    previous: Option<Node>,
    next: Option<Node>,
    /// The first of the markers that the file has right before it.
    written: Option<Node>,
    in_force: InForce,
}

/// Links and use lists over a module, made in one pass.
///
/// An edit takes time in proportion to the operands or uses that it touches. The editor keeps ids
/// and debug information right; that the result is valid SPIR-V is up to the caller.
///
/// # Panics
///
/// A method panics only if it is given a [`Node`] of another module or editor.
#[derive(Clone)]
pub struct Editor<'a> {
    module: &'a Module,
    header: Header,
    /// By node.
    entries: Vec<Entry>,
    slots: Vec<Slot>,
    text: Vec<u8>,
    /// The highest result id that the module could have, or that was handed out since.
    last_id: u32,
    /// The words that may be ids, though no use list has them.
    unexplained: HashSet<u32>,
    /// Which of `OpPhi` and `OpVariable` the module's producer puts extended markers before.
    marks_leaders: [bool; 2],
}

impl<'a> Editor<'a> {
    /// Starts editing `module`.
    ///
    /// # Errors
    ///
    /// Fails if the module is not SPIR-V, or has an operand that SPIR-V cannot hold.
    pub fn new(module: &'a Module) -> Result<Self> {
        let header = Header::of(module)?;
        let mut editor = Self {
            module,
            header,
            entries: vec![Entry::default(); module.ids().len() + 1],
            slots: Vec::with_capacity(module.ids().len() * 3),
            text: Vec::new(),
            last_id: header.bound.saturating_sub(1),
            unexplained: HashSet::default(),
            marks_leaders: [false; 2],
        };
        let end = editor.entry_mut(Node::END);
        (end.previous, end.next) = (Some(Node::END), Some(Node::END));

        let mut tracker = Tracker::default();
        for inst in module.stream().skip(1) {
            let node = Node::from(inst.id());
            let entry = editor.entry_mut(node);
            (entry.op, entry.result) = (inst.op(), inst.original_id());
            entry.marker = Marker::of(inst.op(), super::ExtSet::of(module, inst)?);
            editor.last_id = editor.last_id.max(inst.original_id().map_or(0, u32::from));
            let operands = inst.operands().map(|operand| operand.map(Node::from));
            editor.store(node, inst.ty().map(Node::from), operands)?;
            editor.unexplained.extend(super::trim::unexplained(inst));
            tracker.read(&mut editor, node);
        }
        editor.entry_mut(Node::END).written = tracker.pending();
        Ok(editor)
    }

    /// The instructions in order, without line and scope instructions.
    pub fn iter(&self) -> impl Iterator<Item = Node> {
        std::iter::successors(self.next(Node::END), |&node| self.next(node))
    }

    /// The instruction after `node`. The first one follows [`Node::END`].
    pub fn next(&self, node: Node) -> Option<Node> {
        let entry = self.entry(node);
        entry.previous.and(entry.next).filter(|&it| it != Node::END)
    }

    /// The instruction before `node`.
    pub fn previous(&self, node: Node) -> Option<Node> {
        self.entry(node).previous.filter(|&it| it != Node::END)
    }

    /// Whether `node` is in the list: neither removed, nor still waiting to be inserted.
    pub fn contains(&self, node: Node) -> bool {
        node != Node::END && self.entry(node).previous.is_some()
    }

    /// The instruction of the module that `node` started as, for [queries](super::query).
    pub fn original(&self, node: Node) -> Option<InstId> {
        InstId::new(node.0.get()).filter(|&id| node != Node::END && self.module.ids().contains(id))
    }

    /// Its opcode.
    pub fn op(&self, node: Node) -> Op {
        self.entry(node).op
    }

    /// Its result id.
    pub fn result_id(&self, node: Node) -> Option<NonZeroU32> {
        self.entry(node).result
    }

    /// Makes an instruction that is not in the list yet. It has no line and no scope, and a new
    /// result id if its opcode has a result or `ty` is given.
    ///
    /// # Errors
    ///
    /// Fails if `ty` does not suit the opcode, if an operand is a blob or a null reference, or if
    /// no id is left.
    pub fn create(
        &mut self,
        op: Op,
        ty: Option<Node>,
        operands: &[Operand<'_, Node>],
    ) -> Result<Node> {
        output::check_type(op, ty.is_some())?;
        let has_result = ty.is_some() || OpInfo::of(op).is_some_and(OpInfo::has_result);
        let node = self.push_entry(op, has_result)?;
        self.store(node, ty, operands.iter().copied())?;
        self.entry_mut(node).marker = Marker::of(op, self.ext_inst(node));
        Ok(node)
    }

    /// Makes a copy of `node` that is not in the list yet, with a new result id and with the same
    /// line and scope. Names and decorations are not copied.
    pub fn duplicate(&mut self, node: Node) -> Result<Node> {
        let original = self.entry(node.instruction()?).clone();
        let copy = self.push_entry(original.op, original.result.is_some())?;
        self.copy_slots(node, copy);
        let entry = self.entry_mut(copy);
        (entry.marker, entry.in_force) = (original.marker, original.in_force);
        Ok(copy)
    }

    /// Puts `nodes` before `anchor`, in their order. One that is in the list already is moved, and
    /// one that was removed comes back.
    ///
    /// # Errors
    ///
    /// Fails if `anchor` is not in the list, or at a line or scope instruction, which
    /// [`add_line`](Self::add_line) and [`set_scope`](Self::set_scope) are for.
    pub fn insert_before(
        &mut self,
        anchor: Node,
        nodes: impl IntoIterator<Item = Node>,
    ) -> Result<()> {
        if anchor != Node::END {
            self.require_listed(anchor)?;
        }
        for node in nodes {
            if self.entry(node.instruction()?).marker.is_some() {
                return Err(self.misuse(node, "describes other instructions, and has no place"));
            }
            if node != anchor {
                self.unlink(node);
                self.link_before(anchor, node);
                self.hold_uses(node);
            }
        }
        Ok(())
    }

    /// Takes `node` out of the list, with the names and decorations that it has.
    ///
    /// Others may still refer to it for now; if one does at the end, [`finish`](Self::finish) fails.
    pub fn remove(&mut self, node: Node) -> Result<()> {
        self.require_listed(node)?;
        self.require_all_uses_known(node)?;
        let annotations: Vec<_> = self.annotations(node).collect();
        for node in annotations.into_iter().chain([node]) {
            self.unlink(node);
            self.release_uses(node);
        }
        Ok(())
    }

    fn entry(&self, node: Node) -> &Entry {
        &self.entries[node.index()]
    }

    fn entry_mut(&mut self, node: Node) -> &mut Entry {
        &mut self.entries[node.index()]
    }

    fn push_entry(&mut self, op: Op, has_result: bool) -> Result<Node> {
        let number = u32::try_from(self.entries.len()).ok();
        let node = Node(number.and_then(NonZeroU32::new).ok_or_else(too_large)?);
        let result = has_result.then(|| output::next_id(&mut self.last_id));
        self.entries.push(Entry {
            op,
            result: result.transpose()?,
            ..Entry::default()
        });
        if has_result {
            self.header.bound = self.last_id + 1;
        }
        Ok(node)
    }

    fn link_before(&mut self, anchor: Node, node: Node) {
        let previous = self.entry_mut(anchor).previous.replace(node);
        self.entry_mut(previous.unwrap_or(anchor)).next = Some(node);
        let entry = self.entry_mut(node);
        (entry.previous, entry.next) = (previous, Some(anchor));
    }

    fn unlink(&mut self, node: Node) {
        let entry = self.entry_mut(node);
        // Its markers may not be allowed where it goes next.
        entry.written = None;
        if let (Some(previous), Some(next)) = (entry.previous.take(), entry.next.take()) {
            self.entry_mut(previous).next = Some(next);
            self.entry_mut(next).previous = Some(previous);
        }
    }

    fn require_listed(&self, node: Node) -> Result<()> {
        if !self.contains(node.instruction()?) {
            return Err(self.misuse(node, "is not in the list"));
        }
        Ok(())
    }

    fn describe(&self, node: Node) -> String {
        describe(self.op(node), self.result_id(node))
    }

    #[cold]
    fn misuse(&self, node: Node, fault: &str) -> Error {
        Error::invalid(format!("{} {fault}", self.describe(node)))
    }
}

impl Node {
    fn instruction(self) -> Result<Self> {
        if self == Self::END {
            return Err(Error::invalid("the end of the list is no instruction"));
        }
        Ok(self)
    }
}

impl fmt::Debug for Editor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Editor")
            .field("module", self.module)
            .finish_non_exhaustive()
    }
}

/// Which of the opcodes that must lead their block `op` is.
fn leader(op: Op) -> Option<usize> {
    match op {
        op::PHI => Some(0),
        op::VARIABLE | op::UNTYPED_VARIABLE_KHR => Some(1),
        _ => None,
    }
}

#[cold]
fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the edits exceed the limit of 4 GiB")
}
