//! The decorations of ids and of members, whether they are given directly or through groups.

use super::{TypeId, View};
use crate::ir::Operands;
use crate::spirv::enums::Decoration;
use crate::spirv::op;
use crate::{Inst, InstId, Module, Operand, Source};

/// One decoration of an id, or of one of its members.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Decorated<'a> {
    /// Which decoration it is.
    pub decoration: Decoration,
    /// The member that it applies to, if not to the whole.
    pub member: Option<u32>,
    /// The instruction that gives it. That of a group's decoration has the group as its target.
    pub inst: Inst<'a>,
}

impl<'a> Decorated<'a> {
    /// The operands after the decoration.
    pub fn parameters(&self) -> Operands<'a> {
        let mut operands = self.inst.operands();
        operands.nth(1 + usize::from(names_member(self.inst)));
        operands
    }

    /// The first parameter, if it is a literal or an enumerant.
    pub fn literal(&self) -> Option<u32> {
        self.inst.literal(2 + usize::from(names_member(self.inst)))
    }
}

/// An id, or a member of it.
type Place = (InstId, Option<u32>);

/// Sorted lists. Groups are not expanded, as that can take quadratic space.
#[derive(Debug, Default)]
pub(super) struct Decorations {
    /// With the instruction that gives each.
    direct: Vec<(Place, Decoration, InstId)>,
    /// With the group that is applied.
    applied: Vec<(Place, InstId)>,
}

impl Decorations {
    pub fn of(module: &Module) -> Self {
        let mut all = Self::default();
        for id in module.top_level() {
            all.add(module.at(id));
        }
        all.direct.sort_unstable();
        all.applied.sort_unstable();
        all.applied.dedup();
        all
    }

    fn add(&mut self, inst: Inst<'_>) -> Option<()> {
        match inst.op() {
            op::GROUP_DECORATE => {
                let group = inst.target(0)?;
                let targets = inst.operands().skip(1).filter_map(Operand::target);
                self.applied
                    .extend(targets.map(|target| ((target, None), group)));
            }
            op::GROUP_MEMBER_DECORATE => {
                let (group, mut operands) = (inst.target(0)?, inst.operands().skip(1));
                while let Some(pair) = operands.next().zip(operands.next()) {
                    if let (Operand::Ref(Some(target)), Operand::U32(member)) = pair {
                        self.applied.push(((target, Some(member)), group));
                    }
                }
            }
            op::DECORATE | op::DECORATE_ID | op::DECORATE_STRING => {
                let place = (inst.target(0)?, None);
                self.direct
                    .push((place, Decoration(inst.literal(1)?), inst.id()));
            }
            _ if names_member(inst) => {
                let place = (inst.target(0)?, Some(inst.literal(1)?));
                self.direct
                    .push((place, Decoration(inst.literal(2)?), inst.id()));
            }
            _ => {}
        }
        Some(())
    }
}

impl<'a> View<'a> {
    /// All decorations of `id` and of its members: the direct ones, then those of its groups.
    pub fn decorations(&self, id: impl Into<InstId>) -> impl Iterator<Item = Decorated<'a>> {
        let (id, Decorations { direct, applied }) = (id.into(), &self.decorations);
        let own = equal_range(direct, id, |&((target, _), ..)| target)
            .iter()
            .copied();
        let groups = equal_range(applied, id, |&((target, _), _)| target).iter();
        let shared = groups.flat_map(|&(place, group)| {
            let found = equal_range(direct, (group, None), |entry| entry.0).iter();
            found.map(move |&(_, decoration, inst)| (place, decoration, inst))
        });
        own.chain(shared)
            .map(|((_, member), decoration, inst)| Decorated {
                decoration,
                member,
                inst: self.inst(inst),
            })
    }

    /// The first such decoration of `id` as a whole.
    pub fn decoration(
        &self,
        id: impl Into<InstId>,
        decoration: Decoration,
    ) -> Option<Decorated<'a>> {
        self.find_decoration((id.into(), None), decoration)
    }

    /// The first such decoration of a member of a struct.
    pub fn member_decoration(
        &self,
        ty: TypeId,
        member: u32,
        decoration: Decoration,
    ) -> Option<Decorated<'a>> {
        self.find_decoration((ty.into(), Some(member)), decoration)
    }

    /// The most groups that one id or member has. Finding one of its decorations visits them all.
    pub(in crate::spirv) fn most_groups(&self) -> usize {
        let places = self.decorations.applied.chunk_by(|a, b| a.0 == b.0);
        places.map(<[_]>::len).max().unwrap_or(0)
    }

    fn find_decoration(&self, place: Place, decoration: Decoration) -> Option<Decorated<'a>> {
        let Decorations { direct, applied } = &self.decorations;
        let groups = equal_range(applied, place, |entry| entry.0).iter();
        let mut places = std::iter::once(place).chain(groups.map(|&(_, group)| (group, None)));
        let &(.., inst) = places.find_map(|place| {
            equal_range(direct, (place, decoration), |entry| (entry.0, entry.1)).first()
        })?;
        Some(Decorated {
            decoration,
            member: place.1,
            inst: self.inst(inst),
        })
    }
}

fn names_member(inst: Inst<'_>) -> bool {
    matches!(
        inst.op(),
        op::MEMBER_DECORATE | op::MEMBER_DECORATE_STRING | op::MEMBER_DECORATE_ID_EXT
    )
}

fn equal_range<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|entry| key(entry) < wanted)..];
    &rest[..rest.partition_point(|entry| key(entry) == wanted)]
}
