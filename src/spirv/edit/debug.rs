//! Lines and scopes. In a file, a *marker* sets one until the next of its kind or the end of the
//! block; in the editor, each instruction knows the markers that are in force at it.

use super::{Editor, Node, leader};
use crate::spirv::ext::shader_debug_info as debug;
use crate::spirv::query::ends_block;
use crate::spirv::{ExtSet, op};
use crate::{Op, Operand, Result};

/// Where in the source program an instruction belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// The lexical scope, such as a `DebugFunction` or a `DebugLexicalBlock`.
    pub lexical: Node,
    /// The `DebugInlinedAt` that says where the code was inlined.
    pub inlined_at: Option<Node>,
}

/// What a marker sets. Each is independent of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Track {
    Scope,
    DebugLine,
    Line,
}

impl Track {
    pub const ALL: [Self; 3] = [Self::Scope, Self::DebugLine, Self::Line];
}

/// By [`Track`], the marker that is in force.
pub(super) type InForce = [Option<Node>; 3];

#[derive(Clone, Copy, Debug)]
pub(super) struct Marker {
    track: Track,
    /// Whether it is one that ends what is in force, as `OpNoLine` does.
    clears: bool,
}

impl Marker {
    #[inline]
    pub fn of(op: Op, extended: Option<(ExtSet, u32)>) -> Option<Self> {
        let (track, clears) = match (op, extended) {
            (op::LINE, _) => (Track::Line, false),
            (op::NO_LINE, _) => (Track::Line, true),
            (_, Some((ExtSet::ShaderDebugInfo, debug::DEBUG_LINE))) => (Track::DebugLine, false),
            (_, Some((ExtSet::ShaderDebugInfo, debug::DEBUG_NO_LINE))) => (Track::DebugLine, true),
            (_, Some((set, debug::DEBUG_SCOPE))) if set.is_debug_info() => (Track::Scope, false),
            (_, Some((set, debug::DEBUG_NO_SCOPE))) if set.is_debug_info() => (Track::Scope, true),
            _ => return None,
        };
        Some(Self { track, clears })
    }

    /// Puts `node`, which is this marker, in force.
    pub fn apply(self, node: Node, in_force: &mut InForce) {
        in_force[self.track as usize] = (!self.clears).then_some(node);
    }
}

/// Sorts a module's instructions into the list and the markers that go with it.
#[derive(Default)]
pub(super) struct Tracker {
    in_force: InForce,
    /// The first and the last marker since the last other instruction.
    pending: Option<(Node, Node)>,
    has_extended: bool,
}

impl Tracker {
    pub fn read(&mut self, editor: &mut Editor<'_>, node: Node) {
        if let Some(marker) = editor.entry(node).marker {
            marker.apply(node, &mut self.in_force);
            self.has_extended |= marker.track != Track::Line;
            if let Some((_, last)) = self.pending {
                editor.entry_mut(last).next = Some(node);
            }
            self.pending = Some((self.pending().unwrap_or(node), node));
            return;
        }
        editor.link_before(Node::END, node);
        let op = editor.op(node);
        if let (true, Some(leader)) = (self.has_extended, leader(op)) {
            editor.marks_leaders[leader] = true;
        }
        let entry = editor.entry_mut(node);
        (entry.written, entry.in_force) = (self.pending(), self.in_force);
        (self.pending, self.has_extended) = (None, false);
        if ends_block(op) {
            self.in_force = InForce::default();
        }
    }

    pub fn pending(&self) -> Option<Node> {
        self.pending.map(|(first, _)| first)
    }
}

impl Editor<'_> {
    /// The `DebugLine` and the `OpLine` that hold for `node`, as far as it has them.
    ///
    /// Neighbours share these. To change one instruction's line, [`add_line`](Self::add_line) a
    /// new one.
    pub fn lines(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        let in_force = self.entry(node).in_force;
        let lines = [Track::DebugLine, Track::Line].map(|track| in_force[track as usize]);
        lines.into_iter().flatten()
    }

    /// Gives `node` the `OpLine` or `DebugLine` in `line`, in place of any of that kind.
    /// An `OpNoLine` or `DebugNoLine` takes that kind away.
    pub fn add_line(&mut self, node: Node, line: Node) -> Result<()> {
        let marker = self.entry(line).marker;
        let marker = marker.filter(|marker| marker.track != Track::Scope);
        let marker = marker.ok_or_else(|| self.misuse(line, "is no line instruction"))?;
        marker.apply(line, self.in_force_mut(node));
        Ok(())
    }

    /// Leaves `node` without a line.
    pub fn clear_lines(&mut self, node: Node) {
        let in_force = self.in_force_mut(node);
        in_force[Track::DebugLine as usize] = None;
        in_force[Track::Line as usize] = None;
    }

    /// The scope of `node`.
    pub fn scope(&self, node: Node) -> Option<Scope> {
        let marker = self.entry(node).in_force[Track::Scope as usize]?;
        let target = |position| self.operand(marker, position)?.target();
        Some(Scope {
            lexical: target(2)?,
            inlined_at: target(3),
        })
    }

    /// Sets or clears the scope of `node`.
    ///
    /// # Errors
    ///
    /// Fails if the lexical scope is no debug information.
    pub fn set_scope(&mut self, node: Node, scope: Option<Scope>) -> Result<()> {
        let marker = scope.map(|scope| self.create_scope(scope)).transpose()?;
        self.in_force_mut(node)[Track::Scope as usize] = marker;
        Ok(())
    }

    /// Gives `node` the lines and the scope of `from`.
    pub fn copy_debug_info(&mut self, node: Node, from: Node) {
        *self.in_force_mut(node) = self.entry(from).in_force;
    }

    fn in_force_mut(&mut self, node: Node) -> &mut InForce {
        let entry = self.entry_mut(node);
        // They may say otherwise; `finish` writes what is needed in their place.
        entry.written = None;
        &mut entry.in_force
    }

    fn create_scope(&mut self, scope: Scope) -> Result<Node> {
        let lexical = scope.lexical;
        let import = self.operand(lexical, 0).and_then(Operand::target);
        let is_debug_info = self
            .ext_inst(lexical)
            .is_some_and(|(set, _)| set.is_debug_info());
        if !is_debug_info {
            return Err(self.misuse(lexical, "is no lexical scope"));
        }
        let operands = [
            Operand::Ref(import),
            Operand::U32(debug::DEBUG_SCOPE),
            lexical.into(),
            Operand::Ref(scope.inlined_at),
        ];
        let count = 3 + usize::from(scope.inlined_at.is_some());
        self.create(op::EXT_INST, self.ty(lexical), &operands[..count])
    }
}
