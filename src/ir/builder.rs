//! Builds a module from instructions in any order.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::{Index, Range};

use zerocopy::little_endian::U32;

use super::layout::Kind;
use super::record::ChildRun;
use super::tables::Tables;
use super::{Dialect, InstId, Loc, LocRun, Module, Op, Operand, RawLoc, Role, Source};
use crate::{Error, ErrorKind, Result};

/// An instruction in a [`Builder`]. It gets its [`InstId`] when the module is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(NonZeroU32);

impl Handle {
    /// The handle that [`Builder::copy_of`] gives to the instruction `id`.
    pub fn of_copied(id: InstId) -> Self {
        Self(NonZeroU32::new(id.get()).expect("ids start at 1"))
    }

    fn index(self) -> usize {
        self.0.get() as usize
    }
}

/// The [`InstId`] that each [`Handle`] became, by indexing.
///
/// # Panics
///
/// Indexing panics for a handle that the builder never gave out; [`get`](Self::get) does not.
#[derive(Clone, Debug)]
pub struct Numbering(Vec<Option<InstId>>);

impl Numbering {
    /// The id of `handle`, if it came from the builder that was finished.
    pub fn get(&self, handle: Handle) -> Option<InstId> {
        *self.0.get(handle.index())?
    }

    /// The word that refers to the handle with this number, where 0 is none.
    #[inline]
    fn word(&self, handle: u32) -> Result<u32> {
        let id = self.0.get(handle as usize).ok_or_else(foreign_handle)?;
        Ok(id.map_or(0, InstId::get))
    }
}

impl Index<Handle> for Numbering {
    type Output = InstId;

    fn index(&self, handle: Handle) -> &InstId {
        self.0[handle.index()].as_ref().expect("handles start at 1")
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

/// Makes a [`Module`] from a graph, in whatever order its owner walks it.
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

    /// A builder that holds a copy of `source`, to be changed. [`Handle::of_copied`] names its
    /// instructions.
    pub fn copy_of(source: &dyn Source) -> Result<Self> {
        let mut builder = Self::new(source.dialect().clone());
        builder
            .nodes
            .resize(source.ids().len() + 1, Node::default());
        let mut operands = Vec::new();
        for id in source.ids() {
            let (inst, handle) = (source.inst(id)?, Handle::of_copied(id));
            operands.clear();
            operands.extend(
                inst.operands()
                    .map(|operand| operand.map(Handle::of_copied)),
            );
            builder.set(
                handle,
                inst.op(),
                inst.ty().map(Handle::of_copied),
                &operands,
            );
            for child in inst.children() {
                builder.place(Handle::of_copied(child), handle);
            }
            builder.original_ids.set(id.index(), inst.original_id());
            builder.raw_locs.set(id.index(), source.raw_loc(id)?);
            builder.locs.set(id.index(), source.loc(id)?);
        }
        for attachment in source.attachments()? {
            let bytes = source.attachment(attachment.name)?.unwrap_or_default();
            builder.attach(attachment.name, attachment.role, bytes);
        }
        Ok(builder)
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
        let starts = (self.kinds.len() as u32, self.words.len() as u32);
        let node = self.node(handle);
        (node.first_kind, node.first_word) = starts;
        node.operands = operands.len() as u32;
        let halves = |bits: u64| [bits as u32, (bits >> 32) as u32];
        for operand in operands {
            self.kinds.push(operand.kind());
            match *operand {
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

    /// Numbers the instructions and makes the module.
    ///
    /// # Errors
    ///
    /// Fails if a handle was never defined, was defined twice or is of another builder, if parents
    /// form a cycle, or if the module exceeds 4 GiB.
    pub fn finish(self) -> Result<Module> {
        Ok(self.finish_numbered()?.0)
    }

    /// Like [`finish`](Self::finish), and tells which id each handle became.
    pub fn finish_numbered(mut self) -> Result<(Module, Numbering)> {
        if let Some(error) = self.misuse.take() {
            return Err(error);
        }
        let size = self.nodes.len() * 16 + self.words.len() * 4 + self.string_bytes.len();
        if u32::try_from(size).is_err() {
            let message = format!("a module of {size} bytes exceeds the limit of 4 GiB");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let (order, tables) = self.arrange();
        let numbering = self.number(&order)?;
        let mut module = Module::new(self.dialect.clone(), tables);
        self.fill(&mut module, &order, &numbering)?;
        module.attachments = self.attachments;
        Ok((module, numbering))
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

    /// The handles in the order of their ids, and tables with the child runs and blank records.
    fn arrange(&self) -> (Vec<Handle>, Tables<'static>) {
        let mut order = Vec::with_capacity(self.nodes.len());
        order.push(Self::ROOT);
        let expand = |order: &mut Vec<Handle>, at: usize, runs: &mut Vec<ChildRun>| {
            let start = order.len();
            let first = self.nodes[order[at].index()].first_child;
            order.extend(std::iter::successors(first, |child| {
                self.nodes[child.index()].next_sibling
            }));
            if let count @ 1.. = (order.len() - start) as u32 {
                runs.push(ChildRun::new(at as u32 + 1, start as u32 + 1, count));
            }
        };
        let (mut head_runs, mut body_runs) = (Vec::new(), Vec::new());
        expand(&mut order, 0, &mut head_runs);
        let heads = order.len();
        let mut next = heads;
        for head in 1..heads {
            expand(&mut order, head, &mut head_runs);
            while next < order.len() {
                expand(&mut order, next, &mut body_runs);
                next += 1;
            }
        }
        let mut tables = Tables::for_module(heads as u32 - 1);
        let blank = zerocopy::FromZeros::new_zeroed();
        tables.heads.records = vec![blank; heads].into();
        tables.bodies.records = vec![blank; order.len() - heads].into();
        (tables.heads.runs, tables.bodies.runs) = (head_runs.into(), body_runs.into());
        (order, tables)
    }

    fn number(&self, order: &[Handle]) -> Result<Numbering> {
        let mut ids = vec![None; self.nodes.len()];
        for (handle, index) in order.iter().zip(1..) {
            ids[handle.index()] = InstId::new(index);
        }
        if order.len() + 1 == ids.len() {
            return Ok(Numbering(ids));
        }
        let lost = || (1..ids.len()).filter(|&at| ids[at].is_none());
        Err(Error::invalid(
            match lost().find(|&at| !self.nodes[at].placed) {
                Some(at) => format!("instruction {at} is declared but never defined"),
                None => format!(
                    "{} instructions lie in or below a cycle of parents",
                    lost().count()
                ),
            },
        ))
    }

    /// Writes the records and the side columns.
    fn fill(&self, module: &mut Module, order: &[Handle], numbering: &Numbering) -> Result<()> {
        let handle = |id: InstId| order[id.index() - 1];
        let stream: Vec<_> = module.stream_ranges().collect();
        let Tables {
            heads,
            bodies,
            pools,
        } = &mut module.tables;
        let mut words = Vec::new();
        for id in stream.into_iter().flatten() {
            let node = &self.nodes[handle(id).index()];
            let kinds = &self.kinds[node.first_kind as usize..][..node.operands as usize];
            words.clear();
            for kind in kinds {
                let own = &self.words[node.first_word as usize + words.len()..];
                match kind {
                    Kind::Ref => words.push(numbering.word(own[0])?),
                    Kind::U32 | Kind::Word => words.push(own[0]),
                    Kind::I64 | Kind::F64 => words.extend([own[0], own[1]]),
                    Kind::Str | Kind::Blob => {
                        let range = self.strings[own[0] as usize].clone();
                        words.push(pools.push_string(&self.string_bytes[range]));
                    }
                }
            }
            let ty = numbering.word(node.ty.map_or(0, |ty| ty.0.get()))?;
            let span = if id.get() < bodies.first {
                &mut *heads
            } else {
                &mut *bodies
            };
            span.records.to_mut()[(id.get() - span.first) as usize] =
                pools.push_record(node.op, ty, kinds, &words);
        }

        if self.original_ids.is_used() {
            for span in [heads, bodies] {
                let ids = (span.first..span.end()).filter_map(InstId::new);
                let original =
                    |id| U32::new(self.original_ids.get(handle(id)).map_or(0, NonZeroU32::get));
                span.ids = ids.map(original).collect();
            }
        }
        if self.raw_locs.is_used() {
            let raw = |id| U32::new(self.raw_locs.get(handle(id)).unwrap_or_default().0);
            module.raw_locs = module.ids().map(raw).collect();
        }
        for id in module.ids() {
            if let Some(loc) = self.locs.get(handle(id)) {
                LocRun::push(&mut module.loc_runs, id, loc);
            }
        }
        Ok(())
    }
}

#[cold]
fn foreign_handle() -> Error {
    Error::invalid("a handle comes from another builder")
}
