//! Numbers the values of a page that is to be encoded, and finds what its references go to.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use super::form::Traits;
use super::lanes::{Lanes, Role};
use super::stretch::Stretch;
use super::vector::{STEP, ascending, gather, grow};

/// How references to a value are best counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// From the start of the page.
    Global,
    /// From the previous such reference.
    Rare,
    /// From the referring instruction.
    Near,
    /// From the start of the scope.
    Scoped,
}

/// A value's [`Class`] in the low bits, and above them its *place*: its value number less the
/// number of imports. So the page's own values can be numbered before those are known.
pub(super) struct Slot;

impl Slot {
    pub const CLASS_BITS: u32 = 2;
    /// Flipped in every slot, so that none is [`Self::MISSING`].
    pub const SIGN: u32 = 1 << 31;
    /// Not a value of the page, as far as is known. As it is zero, a table for a huge module costs
    /// only the memory that the page touches.
    const MISSING: u32 = 0;

    #[inline]
    fn of(place: u32, class: Class) -> u32 {
        (place << Self::CLASS_BITS | class as u32) ^ Self::SIGN
    }
}

/// The uses in one page from which an import is not [`Class::Rare`].
const POPULAR: u32 = 3;

/// The values of one page.
#[derive(Debug, Default)]
pub(super) struct Values {
    /// The indices of the imports, in the order of their value numbers.
    pub imports: Vec<u32>,
    /// The original ids of the page's own values.
    pub ids: Vec<u32>,
    /// By lane: the [`Slot`] that a reference goes to.
    pub targets: Vec<u32>,
    /// By lane: the place of the next value, and that at which the last scope opened.
    pub heres: Vec<u32>,
    pub scopes: Vec<u32>,
    /// By index, and all missing between pages. The length is a power of two, so that any word
    /// can be masked to an index.
    slots: Vec<u32>,
    /// The lanes that refer to imports.
    importers: Vec<u32>,
    /// A bit for each op whose instructions are values, in a module without ids.
    value_ops: Vec<u64>,
}

impl Values {
    /// The instructions of a module that its table has room for.
    pub fn room(&self) -> usize {
        self.slots.len()
    }

    /// Numbers the values of `page`, in place of the last, and marks them in `lanes`.
    pub fn number(&mut self, level: Level, page: &Stretch<'_>, lanes: &mut Lanes) {
        let slots = (page.tables.bodies.end() as usize).next_power_of_two();
        if self.slots.len() < slots {
            self.slots = vec![Slot::MISSING; slots];
        }
        for column in [
            &mut self.targets,
            &mut self.heres,
            &mut self.scopes,
            &mut self.importers,
        ] {
            grow(column, lanes.len_with_lists + STEP);
        }
        if !page.tables.has_ids() {
            self.find_value_ops(page, lanes);
        }
        let importers = dispatch!(level, simd => {
            self.number_own(simd, page, lanes);
            self.find_targets(simd, lanes)
        });
        self.number_imports(importers, &lanes.words, page.tables.has_ids());
        for range in [&page.heads, &page.bodies] {
            self.slots[range.start as usize..range.end as usize].fill(Slot::MISSING);
        }
    }

    /// Without ids, an op makes values if the page refers to any of its descendants with that op.
    fn find_value_ops(&mut self, page: &Stretch<'_>, lanes: &Lanes) {
        let records = page.tables.bodies.records_of(&page.bodies);
        let mut is_target = vec![false; records.len() + 1];
        for (&word, &role) in lanes.words[..lanes.len_with_lists].iter().zip(&lanes.roles) {
            let at = (word.wrapping_sub(page.bodies.start) as usize).min(records.len());
            is_target[select_unpredictable(role & Role::KIND == Role::REF, at, records.len())] =
                true;
        }
        self.value_ops.clear();
        self.value_ops.resize((1 << 16) / 64, 0);
        for (record, is_target) in records.iter().zip(is_target) {
            let op = record.op.get();
            self.value_ops[usize::from(op / 64)] |= u64::from(is_target) << (op % 64);
        }
    }

    /// Marks the page's own values and gives them slots, and fills in `ids`, `heres` and `scopes`.
    #[inline(always)]
    fn number_own<S: Simd>(&mut self, simd: S, page: &Stretch<'_>, lanes: &mut Lanes) {
        let has_ids = page.tables.has_ids();
        self.ids.resize(page.len() + 1, 0);
        let (mut here, mut scope, mut lane) = (0, 0, 0_u32);
        let mut all_heads = &mut lanes.heads[..];
        for (span, range) in page.stream() {
            let heads = all_heads.split_off_mut(..range.len()).unwrap_or_default();
            if has_ids {
                let ids = span.ids_of(&range);
                for (head, id) in heads.iter_mut().zip(ids) {
                    *head = head.with(Traits::VALUE * u16::from(*id != 0));
                }
                let (own, mut end) = (&mut self.ids[here as usize..], 0);
                for id in ids {
                    own[end] = id.get();
                    end += usize::from(*id != 0);
                }
            } else {
                for head in &mut *heads {
                    let bit = self.value_ops[usize::from(head.op() / 64)] >> (head.op() % 64) & 1;
                    *head = head.with(Traits::VALUE * bit as u16);
                }
            }

            let is_head = span.first == page.tables.heads.first;
            let [usual, scoped] = match is_head {
                true => [Class::Global; 2],
                false => [Class::Near, Class::Scoped],
            };
            let slots = &mut self.slots[range.start as usize..range.end as usize];
            let (first_lane, heres) = (lane as usize, &mut self.heres[..]);
            for (head, slot) in heads.iter().zip(&mut *slots) {
                let is_value = head.traits().has(Traits::VALUE);
                let own = Slot::of(here, select_unpredictable(head.is_scoped(), scoped, usual));
                *slot = select_unpredictable(is_value, own, Slot::MISSING);
                let at = lane as usize;
                lane += head.lanes() as u32;
                u32x8::splat(simd, here).store_slice(&mut heres[at..at + STEP]);
                here += u32::from(is_value);
            }
            // Without ids, heads are imported even from this page: so ranked, they take fewer bytes.
            if is_head && !has_ids {
                slots.fill(Slot::MISSING);
            }
            self.scopes[first_lane..lane as usize].fill(scope);
            // Only a head that has children opens a scope, and these come next.
            if heads
                .last()
                .is_some_and(|last| last.traits().has(Traits::SCOPE))
            {
                scope = here;
            }
        }
        self.ids.truncate(if has_ids { here as usize } else { 0 });
    }

    /// Looks every reference up, and tells how many of them need an import.
    #[inline(always)]
    fn find_targets<S: Simd>(&mut self, simd: S, lanes: &Lanes) -> usize {
        let words = lanes.words[..lanes.len_with_lists.next_multiple_of(STEP)]
            .as_chunks()
            .0;
        let steps = words.iter().zip(lanes.roles.as_chunks().0);
        let (slots, importers) = (&self.slots[..], &mut self.importers[..]);
        let (mut positions, mut found) = (ascending(simd), 0);
        for ((words, roles), targets) in steps.zip(self.targets.as_chunks_mut().0) {
            let is_ref = (u32x8::load_array_ref(simd, roles) & Role::KIND).simd_eq(Role::REF);
            let slots = gather(simd, slots, words);
            slots.store_array(targets);
            let is_missing = slots.simd_eq(Slot::MISSING) & is_ref;
            // Whether a vector has an import can be predicted only while none has had.
            if found > 0 || is_missing.any_true() {
                (positions.compress(is_missing)).store_slice(&mut importers[found..found + STEP]);
                found += is_missing.to_bitmask().count_ones() as usize;
            }
            positions += STEP as u32;
        }
        found
    }

    /// Makes imports of what the first `count` importers refer to.
    fn number_imports(&mut self, count: usize, words: &[u32], has_ids: bool) {
        let (importers, slots) = (&self.importers[..count], &mut self.slots[..]);
        // Meanwhile an import's slot counts its uses, as far as they matter.
        let enough = if has_ids { 1 } else { POPULAR };
        self.imports.clear();
        for &lane in importers {
            let index = words[lane as usize];
            let uses = &mut slots[index as usize];
            if *uses < enough {
                self.imports.extend((*uses == 0).then_some(index));
                *uses += 1;
            }
        }
        // No index reaches the top bit, which sends the rare ones to the end.
        const RARE: u32 = 1 << 31;
        for index in &mut self.imports {
            *index |= RARE * u32::from(slots[*index as usize] < enough);
        }
        self.imports.sort_unstable();
        for (place, index) in (-(self.imports.len() as i32)..).zip(&mut self.imports) {
            let class = if *index >= RARE {
                Class::Rare
            } else {
                Class::Global
            };
            *index %= RARE;
            slots[*index as usize] = Slot::of(place as u32, class);
        }
        let targets = &mut self.targets[..];
        for &lane in importers {
            targets[lane as usize] = slots[words[lane as usize] as usize];
        }
        for &index in &self.imports {
            slots[index as usize] = Slot::MISSING;
        }
    }

    /// The value number of what the reference in `lane` goes to.
    pub fn number_at(&self, lane: usize) -> u32 {
        let place = (self.targets[lane] ^ Slot::SIGN) as i32 >> Slot::CLASS_BITS;
        (self.imports.len() as u32).wrapping_add_signed(place)
    }
}
