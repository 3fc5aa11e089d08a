//! Seeded random modules.

use std::num::NonZeroU32;

use fastrand::Rng;
use irpack::ir::{Handle, Loc, RawLoc, Role};
use irpack::{Builder, Dialect, Module, Op, Operand};

/// A number whose width is as random as its bits.
fn number(rng: &mut Rng) -> u64 {
    rng.u64(..).checked_shr(rng.u32(..72)).unwrap_or(0)
}

/// A module with `insts` instructions beside the root, of every kind that the model has.
pub fn module(seed: u64, insts: usize) -> Module {
    let rng = &mut Rng::with_seed(seed);
    let mut builder = Builder::new(Dialect::new("random", rng.u32(..3)));
    let mut handles = vec![Builder::ROOT];
    handles.extend((0..insts).map(|_| builder.declare()));
    let bytes: Vec<u8> = (0..200).map(|_| rng.u8(..40)).collect();
    let (ids, raw_locs, locs, flatness) = (rng.bool(), rng.u8(..4) == 0, rng.bool(), rng.u8(1..8));

    for (at, &handle) in handles.iter().enumerate() {
        let near = |rng: &mut Rng| handles[at.saturating_sub(rng.usize(..4))];
        let target = |rng: &mut Rng| -> Option<Handle> {
            match rng.u8(..12) {
                0 => None,
                1..6 => Some(near(rng)),
                _ => Some(handles[rng.usize(..handles.len())]),
            }
        };
        let count = [0, 1, 1, 2, 2, 3, 5, 6, 7, 8, 9, 20][rng.usize(..12)];
        let kinds = [1, 1, 3, 7][rng.usize(..4)];
        let operand = |_| {
            let some_bytes =
                |rng: &mut Rng| &bytes[rng.usize(..150)..][..rng.usize(..50) >> rng.u8(..4)];
            match rng.u8(..kinds) {
                0 => Operand::Ref(target(rng)),
                1 => Operand::U32(number(rng) as u32),
                2 => Operand::Word(number(rng) as u32),
                3 => Operand::I64(number(rng) as i64),
                4 => Operand::F64(f64::from_bits(!number(rng))),
                5 => Operand::Str(some_bytes(rng)),
                _ => Operand::Blob(some_bytes(rng)),
            }
        };
        let operands: Vec<_> = (0..count).map(operand).collect();
        let (op, ty) = (
            Op(rng.u16(..) >> rng.u8(..16)),
            target(rng).filter(|_| rng.bool()),
        );
        if at == 0 {
            builder.set(handle, op, ty, &operands);
        } else {
            let parent = if rng.u8(..8) < flatness {
                0
            } else {
                (at - 1).saturating_sub(rng.usize(..5))
            };
            builder.define(handle, handles[parent], op, ty, &operands);
        }
        if ids && rng.u8(..4) > 0 {
            builder.set_original_id(handle, NonZeroU32::new(number(rng) as u32));
        }
        if raw_locs {
            builder.set_raw_loc(handle, RawLoc(number(rng) as u32));
        }
        if locs && rng.bool() {
            builder.set_loc(handle, Some(Loc(rng.u32(..3) << (8 * rng.u8(..4)))));
        }
    }
    for name in ["", "notes", "größe"].into_iter().take(rng.usize(..4)) {
        let role = [Role::Content, Role::Debug, Role::Encoding][rng.usize(..3)];
        builder.attach(name, role, &bytes[..rng.usize(..100)]);
    }
    builder.finish().unwrap()
}
