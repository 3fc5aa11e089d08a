//! From the model to SPIR-V words.

use zerocopy::IntoBytes;

use super::Header;
use crate::{Error, ErrorKind, Inst, InstId, Module, Op, Operand, Result, Source};

/// Writes a module as a SPIR-V binary. For an imported module, these are the bytes it came from.
///
/// # Errors
///
/// Fails if the module is not SPIR-V, or if [`encode_inst`] fails for one of its instructions.
pub fn export(module: &Module) -> Result<Vec<u8>> {
    let header = Header::of(module)?;
    let mut words = Vec::with_capacity(module.size_in_bytes() / 4);
    words.extend(header.words());
    for inst in module.stream().skip(1) {
        encode_inst(module, inst, &mut words)?;
    }
    header.byte_order.apply(&mut words);
    Ok(words.as_bytes().to_vec())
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
        None => Err(Error::invalid(format!(
            "it refers to {target}, which has no result id"
        ))),
    };
    let result = inst.original_id().map(u32::from);
    encode(inst.op(), inst.ty(), result, inst.operands(), id_of, words)
        .map_err(|error| error.context(format_args!("instruction {}", inst.id())))
}

/// Appends the words of an instruction given in parts, or nothing if that fails.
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

#[inline]
fn encode_operand<R>(
    operand: Operand<'_, R>,
    id_of: impl Fn(R) -> Result<u32>,
    words: &mut Vec<u32>,
) -> Result<()> {
    let halves = |bits: u64| [bits as u32, (bits >> 32) as u32];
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
