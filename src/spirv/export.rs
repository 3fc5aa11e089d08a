//! From the model to SPIR-V words.

use zerocopy::IntoBytes;

use super::Header;
use crate::ir::halves;
use crate::{Error, ErrorKind, Inst, InstId, Module, Op, Operand, Result, Source};

/// Words become bytes in pieces of about this many, which stay in a cache.
const PIECE: usize = 4 << 10;

/// Writes a module as a SPIR-V binary. For an imported module, these are the bytes it came from.
///
/// # Errors
///
/// Fails if the module is not SPIR-V, or if [`encode_inst`] fails for one of its instructions.
pub fn export(module: &Module) -> Result<Vec<u8>> {
    let header = Header::of(module)?;
    let spans = [&module.tables.heads, &module.tables.bodies];
    let ids = spans.into_iter().flat_map(|span| &*span.ids);
    let ids = Vec::from_iter(std::iter::once(0).chain(ids.map(|id| id.get())));
    let id_of = |target: InstId| match ids.get(target.index()) {
        Some(&id @ 1..) => Ok(id),
        _ => Err(no_result(target)),
    };

    let mut bytes = Vec::with_capacity(module.size_in_bytes());
    let mut flush = |words: &mut Vec<u32>| {
        header.byte_order.apply(words);
        bytes.extend_from_slice(words.as_bytes());
        words.clear();
    };
    let mut words = header.words().to_vec();
    for id in module.stream_ranges().flatten().skip(1) {
        let inst = module.at(id);
        let result = inst.original_id().map(u32::from);
        encode_as(inst, result, id_of, &mut words).map_err(|error| blame(error, id))?;
        if words.len() >= PIECE {
            flush(&mut words);
        }
    }
    flush(&mut words);
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// Appends the words of one instruction of `source`.
///
/// # Errors
///
/// Fails on what SPIR-V cannot hold: a null reference, a reference to an instruction without an
/// original id, a blob, a string with a NUL, or more than 65,535 words.
pub fn encode_inst(
    source: &(impl Source + ?Sized),
    inst: Inst<'_>,
    words: &mut Vec<u32>,
) -> Result<()> {
    let id_of = |target: InstId| match source.inst(target)?.original_id() {
        Some(id) => Ok(id.get()),
        None => Err(no_result(target)),
    };
    let result = inst.original_id().map(u32::from);
    encode_as(inst, result, id_of, words).map_err(|error| blame(error, inst.id()))
}

#[cold]
fn no_result(target: InstId) -> Error {
    Error::invalid(format!("it refers to {target}, which has no result id"))
}

#[cold]
fn blame(error: Error, id: InstId) -> Error {
    error.context(format_args!("instruction {id}"))
}

/// Appends the words of `inst`, under the given ids.
#[inline(always)]
pub(super) fn encode_as(
    inst: Inst<'_>,
    result: Option<u32>,
    id_of: impl Fn(InstId) -> Result<u32>,
    words: &mut Vec<u32>,
) -> Result<()> {
    match inst.plain_operands() {
        Some(operands) => encode(inst.op(), inst.ty(), result, operands, id_of, words),
        None => encode(inst.op(), inst.ty(), result, inst.operands(), id_of, words),
    }
}

/// Appends the words of an instruction given in parts, or nothing if that fails.
#[inline(always)]
pub(crate) fn encode<'a, R>(
    op: Op,
    ty: Option<R>,
    result: Option<u32>,
    operands: impl Iterator<Item = Operand<'a, R>>,
    id_of: impl Fn(R) -> Result<u32>,
    words: &mut Vec<u32>,
) -> Result<()> {
    let start = words.len();
    let append = || {
        words.push(0);
        words.extend(ty.map(&id_of).transpose()?);
        words.extend(result);
        for operand in operands {
            encode_operand(operand, &id_of, words)?;
        }
        let count = words.len() - start;
        if count > u16::MAX.into() {
            let message = format!("{count} words exceed SPIR-V's limit of 65535");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        words[start] = (count as u32) << 16 | u32::from(op.0);
        Ok(())
    };
    append().inspect_err(|_| words.truncate(start))
}

#[inline(always)]
fn encode_operand<R>(
    operand: Operand<'_, R>,
    id_of: impl Fn(R) -> Result<u32>,
    words: &mut Vec<u32>,
) -> Result<()> {
    match operand {
        Operand::Ref(Some(target)) => words.push(id_of(target)?),
        Operand::U32(word) | Operand::Word(word) => words.push(word),
        Operand::I64(value) => words.extend(halves(value as u64)),
        Operand::F64(value) => words.extend(halves(value.to_bits())),
        Operand::Str(bytes) if !bytes.contains(&0) => {
            let (whole, rest) = bytes.as_chunks();
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            words.extend(
                whole
                    .iter()
                    .chain([&last])
                    .map(|&word| u32::from_le_bytes(word)),
            );
        }
        Operand::Str(_) => return Err(Error::invalid("a SPIR-V string cannot hold a NUL")),
        Operand::Blob(_) => return Err(Error::invalid("SPIR-V has no blob operands")),
        Operand::Ref(None) => return Err(Error::invalid("SPIR-V has no null references")),
    }
    Ok(())
}

/// The words that an operand takes.
pub(super) fn word_count(operand: Operand<'_>) -> usize {
    match operand.bytes() {
        Some(bytes) => bytes.len() / 4 + 1,
        None => operand.kind().words(),
    }
}
