//! A hash for each symbol, in near-linear time. See `spec/hash.md`.
//!
//! A *unit* is the root, or a top-level instruction with its descendants. Units that need each
//! other form a *component*, whose *shape* is a Merkle hash of all that it needs. Its *identity*
//! also tells look-alike components apart.

use super::graph::{self, Lists};
use super::hash::{self, Domain, Encoder, Hash};
use super::twins;
use super::view::View;
use crate::threads::Threads;
use crate::{InstId, Result, Symbol};

/// A symbol and its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolHash<'a> {
    /// The symbol.
    pub symbol: Symbol<'a>,
    /// The hash of its instruction and all that this needs.
    pub hash: Hash,
}

pub(crate) fn all<'a>(view: &View<'a>) -> Result<Vec<SymbolHash<'a>>> {
    let units = Units::of(view)?;
    let components = Components::of(&units);
    let hashes = twins::identities(&components.shapes, &components.needs, &components.firsts);
    // An operand of unknown kind may refer to anything.
    let whole = view.ids_count.then(|| hash::module(view)).transpose()?;

    let mut encoder = Encoder::default();
    let hashed = view.symbols()?.into_iter().map(|symbol| {
        let (unit, _) = units.places[symbol.inst.index()];
        let (component, position) = components.places[unit as usize];
        encoder.start(Domain::Symbol);
        encoder.hash(whole.unwrap_or(hashes[component as usize]));
        encoder.u32(whole.map_or(position, |_| unit));
        let hash = encoder.finish();
        SymbolHash { symbol, hash }
    });
    Ok(hashed.collect())
}

/// The units in the module's order, the root first.
struct Units {
    /// By index: an instruction's unit, and its place there.
    places: Vec<(u32, u32)>,
    /// Of each unit alone, with other units numbered as in `needs`.
    hashes: Vec<Hash>,
    /// The root, then the other units that one refers to, in order of first use.
    needs: Lists,
    /// The units that describe one, and those that it describes.
    ties: Lists,
}

impl Units {
    fn of(view: &View<'_>) -> Result<Self> {
        let mut places = vec![(0, 0); view.table_len()];
        for (head, unit) in view.heads().zip(0..) {
            for (id, place) in view.unit(head)?.zip(0..) {
                places[id.index()] = (unit, place);
            }
        }

        let heads = Vec::from_iter(view.heads().zip(0..));
        let threads = Threads::for_size(16 * view.table_len() as u64);
        let shares = heads.chunks(heads.len().div_ceil(threads.count()));
        let shares = threads.map(shares, |own| Share::of(view, &places, own, heads.len()))?;
        let all = shares.into_iter().reduce(Share::then).unwrap_or_default();
        Ok(Self {
            places,
            ties: Lists::grouped(all.hashes.len(), all.ties),
            hashes: all.hashes,
            needs: all.needs,
        })
    }
}

/// What one thread finds out about some consecutive units.
#[derive(Default)]
struct Share {
    hashes: Vec<Hash>,
    needs: Lists,
    ties: Vec<(u32, u32)>,
}

impl Share {
    fn of(
        view: &View<'_>,
        places: &[(u32, u32)],
        heads: &[(InstId, u32)],
        units: usize,
    ) -> Result<Self> {
        let (mut hashes, mut needs, mut ties) = (Vec::new(), Lists::default(), Vec::new());
        // By unit: the last unit that referred to it, and the number that it had there, or 0.
        let mut numbers = vec![(0, 0); units];
        let mut encoder = Encoder::default();
        for &(head, unit) in heads {
            encoder.start(Domain::Unit);
            numbers[unit as usize] = (unit, 1);
            if head == InstId::ROOT {
                encoder.dialect(view);
            } else {
                numbers[0] = (unit, needs.push(0) as u32 + 1);
                let inst = view.source.inst(head)?;
                let targets = view
                    .semantics
                    .tie(inst)
                    .into_iter()
                    .flat_map(|it| it.targets(inst));
                for (described, _) in targets.map(|target| places[target.index()]) {
                    ties.extend([(described, unit), (unit, described)]);
                }
            }
            for id in view.unit(head)? {
                let inst = view.source.inst(id)?;
                encoder.operation(view, inst, |encoder, target| {
                    let (other, place) = places[target.index()];
                    let number = &mut numbers[other as usize];
                    if number.0 != unit || number.1 == 0 {
                        *number = (unit, needs.push(other) as u32 + 1);
                    }
                    encoder.u32(number.1);
                    encoder.u32(place);
                });
                let children = match id {
                    InstId::ROOT => 0,
                    _ => view.among(inst.children()).count(),
                };
                encoder.notes(view, inst, children)?;
            }
            needs.close();
            hashes.push(encoder.finish());
        }
        Ok(Self {
            hashes,
            needs,
            ties,
        })
    }

    fn then(mut self, next: Self) -> Self {
        self.hashes.extend(next.hashes);
        self.needs.append(next.needs);
        self.ties.extend(next.ties);
        self
    }
}

/// The components, each after all that it needs.
struct Components {
    /// By unit: its component, and its position there.
    places: Vec<(u32, u32)>,
    shapes: Vec<Hash>,
    /// The other component for each entry of the members' `needs` that has one.
    needs: Lists,
    /// Each one's first unit in the module's order.
    firsts: Vec<u32>,
}

impl Components {
    fn of(units: &Units) -> Self {
        let successors = |unit| units.needs[unit].iter().chain(&units.ties[unit]).copied();
        let mut all = Self {
            places: vec![(0, 0); units.hashes.len()],
            shapes: Vec::new(),
            needs: Lists::default(),
            firsts: Vec::new(),
        };
        let (mut members, mut encoder) = (Vec::new(), Encoder::default());
        for (found, component) in graph::components(units.hashes.len(), successors)
            .iter()
            .zip(0..)
        {
            found.clone_into(&mut members);
            members.sort_unstable_by_key(|&unit| (&units.hashes[unit as usize], unit));
            for (&unit, position) in members.iter().zip(0..) {
                all.places[unit as usize] = (component, position);
            }
            encoder.start(Domain::Shape);
            for &unit in &members {
                encoder.hash(units.hashes[unit as usize]);
                for &needed in &units.needs[unit] {
                    let (other, position) = all.places[needed as usize];
                    encoder.u32(position);
                    encoder.0.push(u8::from(other != component));
                    if other != component {
                        encoder.hash(all.shapes[other as usize]);
                        all.needs.push(other);
                    }
                }
            }
            all.needs.close();
            all.shapes.push(encoder.finish());
            all.firsts.extend(members.iter().min());
        }
        all
    }
}
