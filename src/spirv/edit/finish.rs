//! Flattens an editor's list into a module, with the markers that each instruction needs.

use super::debug::{InForce, Track};
use super::{Editor, Node, leader};
use crate::spirv::export::encode;
use crate::spirv::ext::shader_debug_info as debug;
use crate::spirv::output::{Output, next_id};
use crate::spirv::query::ends_block;
use crate::spirv::{Header, op};
use crate::{Module, Op, Operand, Result};

impl Editor<'_> {
    /// Appends the words of one instruction, without its lines and scope.
    pub fn encode(&self, node: Node, words: &mut Vec<u32>) -> Result<()> {
        let result = self.result_id(node.instruction()?).map(u32::from);
        self.encode_as(node, result, self.operands(node), |_| true, words)
    }

    /// The module as it is now, with the attachments of the original. Unedited, it exports as the
    /// same bytes.
    ///
    /// Line and scope instructions are added where an instruction's differ from those before it.
    /// Where SPIR-V allows none, it shares the ones before it: between a merge instruction and its
    /// branch and, for all but `OpLine`, outside blocks and before an `OpPhi` or an `OpVariable`.
    ///
    /// # Errors
    ///
    /// Fails if an instruction refers to one that is not in the list.
    pub fn finish(&self) -> Result<Module> {
        let mut writer = Writer {
            editor: self,
            output: Output::with_capacity(self.slots.len() + self.entries.len()),
            header: self.header,
            last_id: self.last_id,
            is_written: vec![false; self.entries.len()],
            in_force: InForce::default(),
            in_block: false,
            after_merge: false,
        };
        let all = || self.iter().chain([Node::END]);
        for node in all().flat_map(|node| self.written(node)).chain(self.iter()) {
            writer.is_written[node.index()] = true;
        }
        all().try_for_each(|node| writer.write(node))?;
        writer
            .output
            .finish_from(writer.header, self.module, |_| true)
    }

    fn written(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(self.entry(node).written, |&it| self.entry(it).next)
    }

    fn encode_as<'o>(
        &self,
        node: Node,
        result: Option<u32>,
        operands: impl Iterator<Item = Operand<'o, Node>>,
        is_defined: impl Fn(Node) -> bool,
        words: &mut Vec<u32>,
    ) -> Result<()> {
        let id_of = |target| match self.result_id(target) {
            Some(id) if is_defined(target) => Ok(id.get()),
            Some(_) => Err(self.misuse(target, "is used, but is not in the list")),
            None => Err(self.misuse(target, "is used, but has no result")),
        };
        encode(self.op(node), self.ty(node), result, operands, id_of, words)
            .map_err(|error| error.context(self.describe(node)))
    }

    fn is_same_marker(&self, a: Option<Node>, b: Option<Node>) -> bool {
        a == b
            || a.zip(b)
                .is_some_and(|(a, b)| self.operands(a).eq(self.operands(b)))
    }
}

struct Writer<'e> {
    editor: &'e Editor<'e>,
    output: Output,
    header: Header,
    last_id: u32,
    /// By node, whether the output will have its result id.
    is_written: Vec<bool>,
    in_force: InForce,
    in_block: bool,
    after_merge: bool,
}

impl Writer<'_> {
    fn write(&mut self, node: Node) -> Result<()> {
        let editor = self.editor;
        for written in editor.written(node) {
            self.write_as_is(written)?;
            if let Some(marker) = editor.entry(written).marker {
                marker.apply(written, &mut self.in_force);
            }
        }
        if node == Node::END {
            return Ok(());
        }

        let op = editor.op(node);
        for track in Track::ALL {
            let wanted = editor.entry(node).in_force[track as usize];
            let in_force = &mut self.in_force[track as usize];
            if editor.is_same_marker(wanted, *in_force) {
                *in_force = wanted;
            } else if self.allows(track, op) {
                self.switch(track, wanted)?;
            }
        }
        self.write_as_is(node)?;

        self.after_merge = matches!(op, op::LOOP_MERGE | op::SELECTION_MERGE);
        self.in_block |= op == op::LABEL;
        if ends_block(op) {
            (self.in_force, self.in_block) = (InForce::default(), false);
        }
        Ok(())
    }

    /// Whether a marker of `track` may come next, before an instruction with this opcode.
    fn allows(&self, track: Track, op: Op) -> bool {
        let suits_leader = leader(op).is_none_or(|leader| self.editor.marks_leaders[leader]);
        !self.after_merge && (track == Track::Line || self.in_block && suits_leader)
    }

    /// Writes a copy of `wanted`, or what clears the marker in force.
    fn switch(&mut self, track: Track, wanted: Option<Node>) -> Result<()> {
        let editor = self.editor;
        let old = std::mem::replace(&mut self.in_force[track as usize], wanted);
        let Some(model) = wanted.or(old) else {
            return Ok(());
        };
        let mut result = None;
        if track != Track::Line {
            result = Some(next_id(&mut self.last_id)?.get());
            self.header.bound = self.last_id + 1;
        }
        let number = match track {
            _ if wanted.is_some() => return self.encode(model, result, editor.operands(model)),
            Track::Scope => debug::DEBUG_NO_SCOPE,
            Track::DebugLine => debug::DEBUG_NO_LINE,
            Track::Line => {
                self.output.words.push(1 << 16 | u32::from(op::NO_LINE.0));
                return Ok(());
            }
        };
        let import = editor.operands(model).take(1);
        self.encode(model, result, import.chain([Operand::U32(number)]))
    }

    fn write_as_is(&mut self, node: Node) -> Result<()> {
        let editor = self.editor;
        let result = editor.result_id(node).map(u32::from);
        self.encode(node, result, editor.operands(node))
    }

    fn encode<'o>(
        &mut self,
        node: Node,
        result: Option<u32>,
        operands: impl Iterator<Item = Operand<'o, Node>>,
    ) -> Result<()> {
        let is_defined = |target: Node| self.is_written[target.index()];
        let words = &mut self.output.words;
        self.editor
            .encode_as(node, result, operands, is_defined, words)
    }
}
