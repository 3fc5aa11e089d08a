//! Builds a module from instructions in any order.

mod copy;
mod finish;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

pub use finish::Numbering;

use super::layout::Kind;
use super::{Dialect, Loc, Op, Operand, RawLoc, Role, halves};
use crate::Error;

/// An instruction in a [`Builder`]. It gets its [`InstId`](super::InstId) when the module is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(NonZeroU32);

impl Handle {
    fn index(self) -> usize {
        self.0.get() as usize
    }
}

#[derive(Clone, Debug, Default)]
struct Node {
    op: Op,
    ty: Option<Handle>,
    /// Where its operands' kinds and words start, and how many operands it has. These wrap only in
    /// a module that is refused for its size.
    first_kind: u32,
    first_word: u32,
    operands: u32,
    placed: bool,
    first_child: Option<Handle>,
    last_child: Option<Handle>,
    next_sibling: Option<Handle>,
}

/// A value by handle, which takes no memory while no instruction has one.
#[derive(Clone, Debug)]
struct Column<T>(Vec<Option<T>>);

impl<T: Copy> Column<T> {
    fn get(&self, handle: Handle) -> Option<T> {
        *self.0.get(handle.index())?
    }

    fn set(&mut self, index: usize, value: Option<T>) {
        if index >= self.0.len() && value.is_some() {
            self.0.resize(index + 1, None);
        }
        if let Some(slot) = self.0.get_mut(index) {
            *slot = value;
        }
    }

    fn is_used(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }
}

/// Makes a [`Module`](super::Module) from a graph, in whatever order its owner walks it.
///
/// Siblings keep the order in which they were added or defined. To refer to an instruction before
/// it exists, [`declare`](Self::declare) it. A misuse is reported by [`finish`](Self::finish), so
/// that no invalid module comes to be.
///
/// ```
/// use irpack::{Builder, Dialect, Op};
///
/// let mut builder = Builder::new(Dialect::new("rings", 1));
/// let second = builder.declare();
/// let first = builder.add(Builder::ROOT, Op(1), None, &[second.into()]);
/// builder.define(second, Builder::ROOT, Op(1), None, &[first.into()]);
///
/// let (module, ids) = builder.finish_numbered()?;
/// assert_eq!(module.at(ids[second]).operand(0), Some(ids[first].into()));
/// # Ok::<(), irpack::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    dialect: Dialect,
    /// By handle. Entry 0 takes the writes meant for handles of other builders.
    nodes: Vec<Node>,
    kinds: Vec<Kind>,
    /// For a string or blob, the word is an index into `strings`.
    words: Vec<u32>,
    original_ids: Column<NonZeroU32>,
    raw_locs: Column<RawLoc>,
    locs: Column<Loc>,
    strings: Vec<Range<usize>>,
    string_bytes: Vec<u8>,
    attachments: BTreeMap<String, (Role, Vec<u8>)>,
    misuse: Option<Error>,
}

impl Builder {
    /// The root, which starts with opcode 0 and no operands.
    pub const ROOT: Handle = Handle(NonZeroU32::MIN);

    /// A builder that holds only the root.
    pub fn new(dialect: Dialect) -> Self {
        let root = Node {
            placed: true,
            ..Node::default()
        };
        Self {
            dialect,
            nodes: vec![Node::default(), root],
            kinds: Vec::new(),
            words: Vec::new(),
            original_ids: Column(Vec::new()),
            raw_locs: Column(Vec::new()),
            locs: Column(Vec::new()),
            strings: Vec::new(),
            string_bytes: Vec::new(),
            attachments: BTreeMap::new(),
            misuse: None,
        }
    }

    /// Adds an instruction as the last child of `parent`.
    pub fn add(
        &mut self,
        parent: Handle,
        op: Op,
        ty: Option<Handle>,
        operands: &[Operand<'_, Handle>],
    ) -> Handle {
        let handle = self.declare();
        self.define(handle, parent, op, ty, operands);
        handle
    }

    /// A handle for an instruction that will be [`define`](Self::define)d later.
    pub fn declare(&mut self) -> Handle {
        let number = u32::try_from(self.nodes.len())
            .ok()
            .and_then(NonZeroU32::new);
        self.nodes.push(Node::default());
        // Past 2^32 instructions, `finish` refuses the size.
        Handle(number.unwrap_or(NonZeroU32::MAX))
    }

    /// Makes a declared instruction the last child of `parent`.
    pub fn define(
        &mut self,
        handle: Handle,
        parent: Handle,
        op: Op,
        ty: Option<Handle>,
        operands: &[Operand<'_, Handle>],
    ) {
        self.place(handle, parent);
        self.set(handle, op, ty, operands);
    }

    /// Replaces the opcode, type and operands of an instruction, which may be the root.
    pub fn set(
        &mut self,
        handle: Handle,
        op: Op,
        ty: Option<Handle>,
        operands: &[Operand<'_, Handle>],
    ) {
        let node = self.node(handle);
        (node.op, node.ty) = (op, ty);
        self.set_operands(handle, operands);
    }

    /// Replaces the operands of an instruction.
    pub fn set_operands(&mut self, handle: Handle, operands: &[Operand<'_, Handle>]) {
        self.store_operands(handle, operands.iter().copied());
    }

    #[inline]
    fn store_operands<'a>(
        &mut self,
        handle: Handle,
        operands: impl ExactSizeIterator<Item = Operand<'a, Handle>>,
    ) {
        let starts = (self.kinds.len() as u32, self.words.len() as u32);
        let node = self.node(handle);
        (node.first_kind, node.first_word) = starts;
        node.operands = operands.len() as u32;
        for operand in operands {
            self.kinds.push(operand.kind());
            match operand {
                Operand::Ref(target) => self.words.push(target.map_or(0, |target| target.0.get())),
                Operand::U32(word) | Operand::Word(word) => self.words.push(word),
                Operand::I64(value) => self.words.extend(halves(value as u64)),
                Operand::F64(value) => self.words.extend(halves(value.to_bits())),
                Operand::Str(bytes) | Operand::Blob(bytes) => {
                    let start = self.string_bytes.len();
                    self.string_bytes.extend_from_slice(bytes);
                    self.words.push(self.strings.len() as u32);
                    self.strings.push(start..self.string_bytes.len());
                }
            }
        }
    }

    /// Sets the number that a foreign file gave to an instruction.
    pub fn set_original_id(&mut self, handle: Handle, id: Option<NonZeroU32>) {
        let index = self.index(handle);
        self.original_ids.set(index, id);
    }

    /// Sets a raw location. Once one instruction has one, the others have 0.
    pub fn set_raw_loc(&mut self, handle: Handle, loc: RawLoc) {
        let index = self.index(handle);
        self.raw_locs.set(index, Some(loc));
    }

    /// Sets or clears a debug location.
    pub fn set_loc(&mut self, handle: Handle, loc: Option<Loc>) {
        let index = self.index(handle);
        self.locs.set(index, loc);
    }

    /// Adds an attachment, or replaces the one with this name.
    pub fn attach(&mut self, name: impl Into<String>, role: Role, bytes: impl Into<Vec<u8>>) {
        self.attachments.insert(name.into(), (role, bytes.into()));
    }

    #[inline]
    fn index(&mut self, handle: Handle) -> usize {
        if handle.index() >= self.nodes.len() {
            self.misuse.get_or_insert_with(foreign_handle);
            return 0;
        }
        handle.index()
    }

    #[inline]
    fn node(&mut self, handle: Handle) -> &mut Node {
        let index = self.index(handle);
        &mut self.nodes[index]
    }

    fn place(&mut self, handle: Handle, parent: Handle) {
        if std::mem::replace(&mut self.node(handle).placed, true) {
            let message = format!("instruction {} is defined twice", handle.0);
            self.misuse.get_or_insert(Error::invalid(message));
        }
        match self.node(parent).last_child.replace(handle) {
            Some(previous) => self.node(previous).next_sibling = Some(handle),
            None => self.node(parent).first_child = Some(handle),
        }
    }
}

#[cold]
fn foreign_handle() -> Error {
    Error::invalid("a handle comes from another builder")
}
