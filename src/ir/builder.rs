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
    operands: Range<usize>,
    original_id: Option<NonZeroU32>,
    raw_loc: Option<RawLoc>,
    loc: Option<Loc>,
    placed: bool,
    first_child: Option<Handle>,
    last_child: Option<Handle>,
    next_sibling: Option<Handle>,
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
    /// Kind and value; for a string or blob, the value is an index into `strings`.
    operands: Vec<(Kind, u64)>,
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
            operands: Vec::new(),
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
            let node = builder.node(handle);
            node.original_id = inst.original_id();
            node.raw_loc = source.raw_loc(id)?;
            node.loc = source.loc(id)?;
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
        let start = self.operands.len();
        for operand in operands {
            let value = match *operand {
                Operand::Ref(target) => target.map_or(0, |target| target.0.get().into()),
                Operand::U32(word) | Operand::Word(word) => word.into(),
                Operand::I64(value) => value as u64,
                Operand::F64(value) => value.to_bits(),
                Operand::Str(bytes) | Operand::Blob(bytes) => {
                    let start = self.string_bytes.len();
                    self.string_bytes.extend_from_slice(bytes);
                    self.strings.push(start..self.string_bytes.len());
                    self.strings.len() as u64 - 1
                }
            };
            self.operands.push((operand.kind(), value));
        }
        self.node(handle).operands = start..start + operands.len();
    }

    /// Sets the number that a foreign file gave to an instruction.
    pub fn set_original_id(&mut self, handle: Handle, id: Option<NonZeroU32>) {
        self.node(handle).original_id = id;
    }

    /// Sets a raw location. Once one instruction has one, the others have 0.
    pub fn set_raw_loc(&mut self, handle: Handle, loc: RawLoc) {
        self.node(handle).raw_loc = Some(loc);
    }

    /// Sets or clears a debug location.
    pub fn set_loc(&mut self, handle: Handle, loc: Option<Loc>) {
        self.node(handle).loc = loc;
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
        let size = self.nodes.len() * 16 + self.operands.len() * 4 + self.string_bytes.len();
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

    fn node(&mut self, handle: Handle) -> &mut Node {
        if handle.index() >= self.nodes.len() {
            self.misuse.get_or_insert_with(foreign_handle);
            return &mut self.nodes[0];
        }
        &mut self.nodes[handle.index()]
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
        let node = |id: InstId| &self.nodes[order[id.index() - 1].index()];
        let stream: Vec<_> = module.stream_ranges().collect();
        let Tables {
            heads,
            bodies,
            pools,
        } = &mut module.tables;
        let (mut kinds, mut words) = (Vec::new(), Vec::new());
        for id in stream.into_iter().flatten() {
            let node = node(id);
            kinds.clear();
            words.clear();
            for &(kind, value) in &self.operands[node.operands.clone()] {
                kinds.push(kind);
                match kind {
                    Kind::Ref => words.push(numbering.word(value as u32)?),
                    Kind::U32 | Kind::Word => words.push(value as u32),
                    Kind::I64 | Kind::F64 => words.extend([value as u32, (value >> 32) as u32]),
                    Kind::Str | Kind::Blob => {
                        let range = self.strings[value as usize].clone();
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
                pools.push_record(node.op, ty, &kinds, &words);
        }

        if self.nodes.iter().any(|node| node.original_id.is_some()) {
            for span in [heads, bodies] {
                let ids = (span.first..span.end()).filter_map(InstId::new);
                let original = |id| U32::new(node(id).original_id.map_or(0, NonZeroU32::get));
                span.ids = ids.map(original).collect();
            }
        }
        if self.nodes.iter().any(|node| node.raw_loc.is_some()) {
            let raw = |id| U32::new(node(id).raw_loc.unwrap_or_default().0);
            module.raw_locs = module.ids().map(raw).collect();
        }
        for id in module.ids() {
            if let Some(loc) = node(id).loc {
                LocRun::push(&mut module.loc_runs, id, loc);
            }
        }
        Ok(())
    }
}

fn foreign_handle() -> Error {
    Error::invalid("a handle comes from another builder")
}
