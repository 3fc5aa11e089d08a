//! Valid modules and options from a fuzzer's bytes.

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use arbitrary::{Arbitrary, Result, Unstructured};

use crate::codec::compress::Compression;
use crate::custom::Description;
use crate::ir::{Handle, Loc, RawLoc, Role};
use crate::{Builder, Codec, Module, Op, Operand, Options, SymbolKind};

/// The most instructions beside the root, and the most operands of one.
const MAX_COUNT: u64 = 1023;

/// The most operands of an instruction that is repeated, so that a module stays in proportion to
/// the input.
const MAX_REPEATED: usize = 16;

/// A module with every kind of instruction, operand, location and attachment that the model has.
/// Any bytes give one, and the same bytes give the same within a release.
///
/// ```
/// use arbitrary::{Arbitrary, Unstructured};
/// use irpack::{Module, Options, Reader};
///
/// let mut input = Unstructured::new(b"whatever bytes the fuzzer came up with");
/// let (options, module) = <(Options, Module)>::arbitrary(&mut input)?;
/// let file = irpack::to_vec(&module, &options)?;
/// assert_eq!(Reader::new(&file)?.load()?, module);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl<'a> Arbitrary<'a> for Module {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let mut description = Description::new("arbitrary", number(input)? as u32);
        if input.arbitrary()? {
            description = description
                .op(Op(1), "symbol")
                .symbol(Op(1), SymbolKind::Export, 0)
                .debug(Op(2));
        }
        module(
            input,
            description.builder().expect("the names are allowed"),
            None,
        )
    }
}

/// Options that this build can write with.
impl<'a> Arbitrary<'a> for Options {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let codec = *input.choose(Codec::ALL)?;
        let mut options = Self::default().level(input.int_in_range(Self::LEVELS)?);
        if Compression::require(codec).is_ok() {
            options = options.codec(codec);
        }
        Ok(match input.arbitrary()? {
            true => options.page_size(number(input)? as u32),
            false => options,
        })
    }
}

/// Fills a new builder, with `insts` instructions beside the root or an arbitrary number.
pub(crate) fn module(
    input: &mut Unstructured<'_>,
    mut builder: Builder,
    insts: Option<u64>,
) -> Result<Module> {
    let [has_ids, has_raw_locs, has_locs] = input.arbitrary()?;
    for name in ["", "notes", "größe"] {
        if one_in(input, 4)? {
            let role = *input.choose(&[Role::Content, Role::Debug, Role::Encoding])?;
            builder.attach(name, role, bytes(input)?);
        }
    }
    let count = insts.map_or_else(|| count(input), Ok)?;
    let mut handles = vec![Builder::ROOT];
    handles.extend((0..count).map(|_| builder.declare()));

    let (mut insts, mut id) = (Vec::<Sketch<'_>>::new(), 0);
    for (at, &handle) in handles.iter().enumerate() {
        // Real code repeats itself, and much of the page coding only runs if it does.
        let inst = match insts.get(recent(input, at)?) {
            Some(earlier) if earlier.operands.len() <= MAX_REPEATED && !one_in(input, 2)? => {
                earlier.clone()
            }
            _ => Sketch::new(input, at)?,
        };
        let resolve = |target: Target| handles[target.index(at) % handles.len()];
        let operands = inst.operands.iter().map(|operand| operand.map(resolve));
        let (ty, operands) = (inst.ty.map(resolve), operands.collect::<Vec<_>>());
        match at {
            0 => builder.set(handle, inst.op, ty, &operands),
            _ => {
                let parent = parent(input, &handles[..at])?;
                builder.define(handle, parent, inst.op, ty, &operands);
            }
        }
        insts.push(inst);

        if has_ids && !one_in(input, 4)? {
            id = match one_in(input, 4)? {
                true => number(input)? as u32,
                false => u32::wrapping_add(id, 1),
            };
            builder.set_original_id(handle, NonZeroU32::new(id));
        }
        if has_raw_locs {
            builder.set_raw_loc(handle, RawLoc(number(input)? as u32));
        }
        if has_locs && !one_in(input, 3)? {
            builder.set_loc(handle, Some(Loc(number(input)? as u32)));
        }
    }
    Ok(builder.finish().expect("every handle is defined once"))
}

/// An instruction that fits any place in a module.
#[derive(Clone)]
struct Sketch<'a> {
    op: Op,
    ty: Option<Target>,
    operands: Vec<Operand<'a, Target>>,
}

impl<'a> Sketch<'a> {
    fn new(input: &mut Unstructured<'a>, at: usize) -> Result<Self> {
        let op = match one_in(input, 2)? {
            true => number(input)? as u16,
            false => input.int_in_range(0..=3)?,
        };
        let ty = Target::new(input, at)?;
        let count = match one_in(input, 16)? {
            true => count(input)?,
            false => input.int_in_range(0..=9)?,
        };
        let kinds = input.choose(&[0..=0, 0..=1, 1..=1, 0..=6, 5..=5])?;
        let operands = (0..count).map(|_| operand(input, kinds.clone(), at));
        Ok(Self {
            op: Op(op),
            ty,
            operands: operands.collect::<Result<_>>()?,
        })
    }
}

/// What a reference points at.
#[derive(Clone, Copy)]
enum Target {
    At(usize),
    Back(usize),
}

impl Target {
    fn new(input: &mut Unstructured<'_>, at: usize) -> Result<Option<Self>> {
        Ok(match input.int_in_range(0..=3)? {
            0 => None,
            1 => Some(Self::At(number(input)? as usize)),
            2 => Some(Self::At(recent(input, at)?)),
            _ => Some(Self::Back(at - recent(input, at)?)),
        })
    }

    fn index(self, at: usize) -> usize {
        match self {
            Self::At(index) => index,
            Self::Back(distance) => at.saturating_sub(distance),
        }
    }
}

fn operand<'a>(
    input: &mut Unstructured<'a>,
    kinds: RangeInclusive<u8>,
    at: usize,
) -> Result<Operand<'a, Target>> {
    Ok(match input.int_in_range(kinds)? {
        0 => Operand::Ref(Target::new(input, at)?),
        1 => Operand::U32(number(input)? as u32),
        2 => Operand::Word(number(input)? as u32),
        3 => Operand::I64(number(input)? as i64),
        4 => Operand::F64(f64::from_bits(!number(input)?)),
        5 => Operand::Str(bytes(input)?),
        _ => Operand::Blob(bytes(input)?),
    })
}

fn parent(input: &mut Unstructured<'_>, earlier: &[Handle]) -> Result<Handle> {
    Ok(match one_in(input, 2)? {
        true => earlier[recent(input, earlier.len() - 1)?],
        false => Builder::ROOT,
    })
}

/// An index at or shortly before `at`.
fn recent(input: &mut Unstructured<'_>, at: usize) -> Result<usize> {
    Ok(at.saturating_sub(input.int_in_range(0..=7)?))
}

/// A number of things to make, of which each should get some of the input.
fn count(input: &mut Unstructured<'_>) -> Result<u64> {
    Ok((number(input)? & MAX_COUNT).min(input.len() as u64 / 4))
}

/// A number whose width is as arbitrary as its bits.
fn number(input: &mut Unstructured<'_>) -> Result<u64> {
    let width = *input.choose(&[0, 2, 4, 7, 8, 10, 16, 24, 32, 64])?;
    input.int_in_range(0..=u64::MAX.unbounded_shr(64 - width))
}

fn bytes<'a>(input: &mut Unstructured<'a>) -> Result<&'a [u8]> {
    let len = number(input)? as u8;
    input.bytes(input.len().min(len.into()))
}

/// Unlike [`Unstructured::ratio`] it is false once the input has run out, which keeps modules plain.
fn one_in(input: &mut Unstructured<'_>, cases: u8) -> Result<bool> {
    Ok(input.int_in_range(1..=cases)? == cases)
}
