//! Operands, and for each instruction the list of those that refer to it.

use std::num::NonZeroU32;
use std::ops::Range;

use super::{Editor, Node, too_large};
use crate::spirv::{ExtSet, op};
use crate::{Error, ErrorKind, Operand, Result};

/// The index of a [`Slot`], plus one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SlotId(NonZeroU32);

impl SlotId {
    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug)]
enum Value {
    /// None only for a missing result type.
    Ref(Option<Node>),
    Literal(u32),
    Word(u32),
    /// A start and an end in the editor's text.
    Text(u32, u32),
}

/// A result type or an operand. A reference is a link in its target's use list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    value: Value,
    user: Node,
    is_linked: bool,
    previous: Option<SlotId>,
    next: Option<SlotId>,
}

impl Editor<'_> {
    /// Its result type.
    pub fn ty(&self, node: Node) -> Option<Node> {
        self.operand_at(self.slots_of(node).next()?).target()
    }

    /// Its operands, without result type and result id. A 64-bit literal is two words.
    pub fn operands(&self, node: Node) -> impl ExactSizeIterator<Item = Operand<'_, Node>> + Clone {
        let slots = self.slots_of(node).skip(1);
        slots.map(|slot| self.operand_at(slot))
    }

    /// Its result type and itself as the result, where it has them, and then its operands.
    pub fn all_operands(&self, node: Node) -> impl Iterator<Item = Operand<'_, Node>> {
        let result = self.result_id(node).map(|_| node);
        let leading = self.ty(node).into_iter().chain(result);
        leading.map(Operand::from).chain(self.operands(node))
    }

    /// One of its [`operands`](Self::operands).
    pub fn operand(&self, node: Node, position: usize) -> Option<Operand<'_, Node>> {
        let slot = self.slots_of(node).skip(1).nth(position)?;
        Some(self.operand_at(slot))
    }

    /// Replaces all its operands.
    ///
    /// # Errors
    ///
    /// Fails at a blob or a null reference, and then changes nothing.
    pub fn replace_operands(&mut self, node: Node, operands: &[Operand<'_, Node>]) -> Result<()> {
        let old = self.slots_of(node.instruction()?);
        let is_held = old.clone().all(|slot| self.slots[slot].is_linked);
        self.store(node, self.ty(node), operands.iter().copied())?;
        old.for_each(|slot| self.unlink_slot(slot));
        if !is_held {
            self.release_uses(node);
        }
        Ok(())
    }

    /// Replaces one operand, by one that is no wider than a word or is a string.
    pub fn set_operand(
        &mut self,
        node: Node,
        position: usize,
        operand: Operand<'_, Node>,
    ) -> Result<()> {
        let slot = self.slots_of(node).skip(1).nth(position);
        let slot = slot.ok_or_else(|| self.misuse(node, &format!("has no operand {position}")))?;
        match self.values(operand)? {
            (value, None) => self.set_slot(slot, value),
            _ => return Err(Error::invalid("a 64-bit literal is two operands")),
        }
        Ok(())
    }

    /// Every instruction that refers to `node`, once for each reference, in no particular order.
    /// Line and scope instructions count, and so do those that were made but not yet inserted.
    pub fn users(&self, node: Node) -> impl Iterator<Item = Node> {
        self.uses(node).map(|slot| self.slots[slot].user)
    }

    /// Whether anything but its own names and decorations refers to `node`, or a word that the
    /// grammar cannot explain could.
    pub fn is_used(&self, node: Node) -> bool {
        self.uses(node).any(|slot| !self.annotates(slot)) || self.has_unknown_uses(node)
    }

    /// Makes all that refers to `old` refer to `new`, except `new` itself, which may so wrap `old`.
    /// The names and decorations of `old` stay with it.
    ///
    /// # Errors
    ///
    /// Fails if `new` has no result, or if a word that the grammar cannot explain could be a use.
    pub fn replace_all_uses(&mut self, old: Node, new: Node) -> Result<()> {
        self.require_all_uses_known(old)?;
        if self.result_id(new).is_none() {
            return Err(self.misuse(new, "has no result"));
        }
        let moves = |&slot: &usize| !self.annotates(slot) && self.slots[slot].user != new;
        let slots: Vec<_> = self.uses(old).filter(moves).collect();
        for slot in slots {
            self.set_slot(slot, Value::Ref(Some(new)));
        }
        Ok(())
    }

    /// The names and decorations of `node`.
    pub(super) fn annotations(&self, node: Node) -> impl Iterator<Item = Node> {
        let slots = self.uses(node).filter(|&slot| self.annotates(slot));
        slots.map(|slot| self.slots[slot].user)
    }

    /// The set and the instruction number of an extended instruction.
    pub(super) fn ext_inst(&self, node: Node) -> Option<(ExtSet, u32)> {
        let (op::EXT_INST | op::EXT_INST_WITH_FORWARD_REFS_KHR, Operand::U32(number)) =
            (self.op(node), self.operand(node, 1)?)
        else {
            return None;
        };
        let name = self.operand(self.operand(node, 0)?.target()?, 0)?.bytes()?;
        Some((ExtSet::from_name(name), number))
    }

    pub(super) fn require_all_uses_known(&self, node: Node) -> Result<()> {
        if self.has_unknown_uses(node) {
            let name = self.describe(node);
            let message = format!("an unknown instruction or operand may refer to {name}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(())
    }

    /// Gives `node` new slots, and enters them in their use lists.
    pub(super) fn store<'o>(
        &mut self,
        node: Node,
        ty: Option<Node>,
        mut operands: impl Iterator<Item = Operand<'o, Node>>,
    ) -> Result<()> {
        let start = self.slots.len();
        self.push_slot(node, Value::Ref(ty));
        let stored = operands.try_for_each(|operand| {
            let (value, high) = self.values(operand)?;
            self.push_slot(node, value);
            if let Some(high) = high {
                self.push_slot(node, high);
            }
            u32::try_from(self.slots.len()).map_or_else(|_| Err(too_large()), |_| Ok(()))
        });
        stored.inspect_err(|_| self.slots.truncate(start))?;
        self.adopt_slots(node, start);
        Ok(())
    }

    pub(super) fn copy_slots(&mut self, from: Node, to: Node) {
        let start = self.slots.len();
        for slot in self.slots_of(from) {
            self.push_slot(to, self.slots[slot].value);
        }
        self.adopt_slots(to, start);
    }

    /// Enters the references of `node` in their use lists, unless they are there.
    pub(super) fn hold_uses(&mut self, node: Node) {
        self.slots_of(node).for_each(|slot| self.link_slot(slot));
    }

    pub(super) fn release_uses(&mut self, node: Node) {
        self.slots_of(node).for_each(|slot| self.unlink_slot(slot));
    }

    fn has_unknown_uses(&self, node: Node) -> bool {
        let result = self.result_id(node);
        result.is_some_and(|id| self.unexplained.contains(&id.get()))
    }

    fn slots_of(&self, node: Node) -> Range<usize> {
        let entry = self.entry(node);
        entry.first_slot as usize..(entry.first_slot + entry.slots) as usize
    }

    fn uses(&self, node: Node) -> impl Iterator<Item = usize> {
        let first = self.entry(node).first_use;
        std::iter::successors(first, |slot| self.slots[slot.index()].next).map(SlotId::index)
    }

    /// Whether `slot` is the target of a name or a decoration.
    fn annotates(&self, slot: usize) -> bool {
        let user = self.entry(self.slots[slot].user);
        crate::spirv::semantics::is_annotation(user.op) && slot == user.first_slot as usize + 1
    }

    fn operand_at(&self, slot: usize) -> Operand<'_, Node> {
        match self.slots[slot].value {
            Value::Ref(target) => Operand::Ref(target),
            Value::Literal(word) => Operand::U32(word),
            Value::Word(word) => Operand::Word(word),
            Value::Text(start, end) => Operand::Str(&self.text[start as usize..end as usize]),
        }
    }

    /// The value of one slot, or of two for a 64-bit literal.
    #[inline]
    fn values(&mut self, operand: Operand<'_, Node>) -> Result<(Value, Option<Value>)> {
        let halves = |bits: u64| {
            let high = Value::Literal((bits >> 32) as u32);
            (Value::Literal(bits as u32), Some(high))
        };
        Ok(match operand {
            Operand::Ref(target @ Some(_)) => (Value::Ref(target), None),
            Operand::U32(word) => (Value::Literal(word), None),
            Operand::Word(word) => (Value::Word(word), None),
            Operand::I64(value) => halves(value as u64),
            Operand::F64(value) => halves(value.to_bits()),
            Operand::Str(bytes) => {
                let start = self.text.len();
                let end = u32::try_from(start + bytes.len()).map_err(|_| too_large())?;
                self.text.extend_from_slice(bytes);
                (Value::Text(start as u32, end), None)
            }
            Operand::Ref(None) | Operand::Blob(_) => {
                return Err(Error::invalid("SPIR-V has no blobs and no null references"));
            }
        })
    }

    fn push_slot(&mut self, user: Node, value: Value) {
        self.slots.push(Slot {
            value,
            user,
            is_linked: false,
            previous: None,
            next: None,
        });
    }

    /// Makes the slots from `start` on those of `node`.
    fn adopt_slots(&mut self, node: Node, start: usize) {
        let count = self.slots.len() - start;
        let entry = self.entry_mut(node);
        (entry.first_slot, entry.slots) = (start as u32, count as u32);
        self.hold_uses(node);
    }

    fn set_slot(&mut self, slot: usize, value: Value) {
        let was_linked = self.slots[slot].is_linked;
        self.unlink_slot(slot);
        self.slots[slot].value = value;
        if was_linked {
            self.link_slot(slot);
        }
    }

    fn link_slot(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        let was_linked = std::mem::replace(&mut slot.is_linked, true);
        let (false, Value::Ref(Some(target))) = (was_linked, slot.value) else {
            return;
        };
        let id = SlotId::new(index);
        let next = self.entries[target.index()].first_use.replace(id);
        (slot.previous, slot.next) = (None, next);
        if let Some(next) = next {
            self.slots[next.index()].previous = Some(id);
        }
    }

    fn unlink_slot(&mut self, index: usize) {
        let slot = self.slots[index];
        self.slots[index].is_linked = false;
        let (true, Value::Ref(Some(target))) = (slot.is_linked, slot.value) else {
            return;
        };
        match slot.previous {
            Some(previous) => self.slots[previous.index()].next = slot.next,
            None => self.entry_mut(target).first_use = slot.next,
        }
        if let Some(next) = slot.next {
            self.slots[next.index()].previous = slot.previous;
        }
    }
}
