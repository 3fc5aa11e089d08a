//! Tells apart *twins*: components with the same shape, such as two globals that look alike.
//!
//! A Merkle hash cannot tell whether two paths lead to one twin or to two. So each component
//! numbers the twins that it reaches, and hashes which of them each of its needs reaches.

use super::graph::Lists;
use super::hash::{Domain, Encoder, Hash};

/// The steps that numbering within closures may take: at least this many, and this many for a need.
/// Slang's core module takes less than one for a need.
const FREE_STEPS: usize = 1 << 24;
const STEPS_PER_NEED: usize = 16;

/// A component that has a twin.
#[derive(Clone, Copy)]
struct Twin {
    /// The first component with its shape.
    kind: usize,
    /// How many come before it in the module.
    earlier: u32,
}

/// For each component, a hash that fixes all that it reaches. `needs` point to lower numbers, and
/// `order` is the module's.
pub(super) fn identities(shapes: &[Hash], needs: &Lists, order: &[u32]) -> Vec<Hash> {
    // As numbers, and in place, shapes sort several times as fast.
    let keys = shapes
        .iter()
        .map(|shape| -> [u64; 4] { zerocopy::transmute!(shape.0) });
    let mut sorted = Vec::from_iter(keys.zip(order.iter().copied()).zip(0u32..));
    sorted.sort_unstable();
    let mut twins = vec![None; shapes.len()];
    let kinds = sorted.chunk_by(|((a, _), _), ((b, _), _)| a == b);
    for alike in kinds.filter(|alike| alike.len() > 1) {
        for (&(_, component), earlier) in alike.iter().zip(0..) {
            let kind = alike[0].1 as usize;
            twins[component as usize] = Some(Twin { kind, earlier });
        }
    }
    drop(sorted);
    match reached(needs, &twins) {
        Some(reached) => numbered_in_closures(shapes, needs, &twins, &reached),
        None => numbered_in_module(shapes, needs, &twins),
    }
}

/// The twins that each component is or reaches, in depth-first order, unless they are too many.
fn reached(needs: &Lists, twins: &[Option<Twin>]) -> Option<Lists> {
    let mut steps = FREE_STEPS + STEPS_PER_NEED * needs.iter().map(<[_]>::len).sum::<usize>();
    let mut reached = Lists::default();
    let mut seen_by = vec![u32::MAX; twins.len()];
    for (needs, component) in needs.iter().zip(0..) {
        if twins[component as usize].is_some() {
            reached.push(component);
        }
        for &need in needs {
            steps = steps.checked_sub(reached[need].len())?;
            for at in 0..reached[need].len() {
                let twin = reached[need][at];
                if std::mem::replace(&mut seen_by[twin as usize], component) != component {
                    reached.push(twin);
                }
            }
        }
        reached.close();
    }
    Some(reached)
}

fn numbered_in_closures(
    shapes: &[Hash],
    needs: &Lists,
    twins: &[Option<Twin>],
    reached: &Lists,
) -> Vec<Hash> {
    let kind = |twin: u32| twins[twin as usize].map_or(0, |twin| twin.kind);
    let mut identities = shapes.to_vec();
    // For the component at hand: how many of each kind it reaches, and the number of each twin.
    let (mut counts, mut numbers) = (vec![0; shapes.len()], vec![0; shapes.len()]);
    let mut encoder = Encoder::default();
    for (component, (needs, own)) in needs.iter().zip(reached.iter()).enumerate() {
        for &twin in own {
            numbers[twin as usize] = counts[kind(twin)];
            counts[kind(twin)] += 1;
        }
        let is_ambiguous = |twin: &&u32| counts[kind(**twin)] > 1;
        if own.iter().any(|twin| is_ambiguous(&twin)) {
            encoder.start(Domain::Identity);
            encoder.hash(shapes[component]);
            for &need in needs {
                encoder.hash(identities[need as usize]);
                encoder.u32(reached[need].iter().filter(is_ambiguous).count() as u32);
                for &twin in reached[need].iter().filter(is_ambiguous) {
                    encoder.hash(shapes[twin as usize]);
                    encoder.u32(numbers[twin as usize]);
                }
            }
            identities[component] = encoder.finish();
        }
        own.iter().for_each(|&twin| counts[kind(twin)] = 0);
    }
    identities
}

/// Takes linear time, but an identity changes when an unrelated twin comes or goes.
fn numbered_in_module(shapes: &[Hash], needs: &Lists, twins: &[Option<Twin>]) -> Vec<Hash> {
    let mut identities = shapes.to_vec();
    let mut encoder = Encoder::default();
    for (component, needs) in needs.iter().enumerate() {
        let earlier = twins[component].map_or(0, |twin| twin.earlier);
        let needs = needs.iter().map(|&need| need as usize);
        if earlier != 0 || needs.clone().any(|need| identities[need] != shapes[need]) {
            encoder.start(Domain::ModuleIdentity);
            encoder.hash(shapes[component]);
            encoder.u32(earlier);
            needs.for_each(|need| encoder.hash(identities[need]));
            identities[component] = encoder.finish();
        }
    }
    identities
}
