//! The bytes of a description, as `spec/custom.md` defines them.

use std::collections::BTreeMap;

use zerocopy::little_endian::U16;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::OpInfo;
use crate::{Error, Op, Result, SymbolKind};

/// The fixed part of an entry, which the opcode's name follows.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Entry {
    op: U16,
    flags: u8,
    /// 0 for no symbol, or 1 more than an index into [`KINDS`].
    kind: u8,
    position: u8,
    name_len: u8,
}

const DEBUG: u8 = 1;
const MAX_NAME: usize = 64;
const KINDS: [SymbolKind; 4] = [
    SymbolKind::EntryPoint,
    SymbolKind::Export,
    SymbolKind::Import,
    SymbolKind::Name,
];

/// Names are printed as they are, once for each instruction.
fn is_allowed(name: &str) -> bool {
    (1..=MAX_NAME).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_graphic())
}

pub(super) fn encode(ops: &BTreeMap<Op, OpInfo>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for (op, info) in ops {
        if let Some(name) = info.name.as_deref().filter(|name| !is_allowed(name)) {
            return Err(Error::invalid(format!(
                "the name {name:?} of opcode {} is not 1 to {MAX_NAME} printable ASCII characters \
                 without spaces",
                op.0
            )));
        }
        let name = info.name.as_deref().unwrap_or_default();
        let kind = info
            .symbol
            .and_then(|(kind, _)| KINDS.iter().position(|&known| known == kind));
        let entry = Entry {
            op: op.0.into(),
            flags: if info.debug { DEBUG } else { 0 },
            kind: kind.map_or(0, |index| index as u8 + 1),
            position: info.symbol.map_or(0, |(_, position)| position),
            name_len: name.len() as u8,
        };
        bytes.extend_from_slice(entry.as_bytes());
        bytes.extend_from_slice(name.as_bytes());
    }
    Ok(bytes)
}

pub(super) fn decode(bytes: &[u8]) -> Result<BTreeMap<Op, OpInfo>> {
    let mut ops = BTreeMap::new();
    let mut rest = bytes;
    while !rest.is_empty() {
        let offset = bytes.len() - rest.len();
        let fault = |cause| {
            Error::malformed(format!(
                "the entry at byte {offset} of the dialect's description {cause}"
            ))
        };
        let (op, info) = decode_entry(&mut rest).map_err(fault)?;
        if ops.last_key_value().is_some_and(|(&last, _)| last >= op) {
            return Err(fault("is out of order"));
        }
        ops.insert(op, info);
    }
    Ok(ops)
}

fn decode_entry(rest: &mut &[u8]) -> Result<(Op, OpInfo), &'static str> {
    let entry;
    (entry, *rest) = Entry::ref_from_prefix(rest).map_err(|_| "is cut short")?;
    let name = rest.split_off(..entry.name_len.into());
    let name = match str::from_utf8(name.ok_or("is cut short")?) {
        Ok("") => None,
        Ok(name) if is_allowed(name) => Some(name.to_owned()),
        _ => return Err("has a name that is not allowed"),
    };
    let symbol = match usize::from(entry.kind).checked_sub(1) {
        Some(index) => Some(*KINDS.get(index).ok_or("has an unknown kind of symbol")?),
        None => None,
    };
    if entry.flags & !DEBUG != 0 {
        return Err("has unknown flags");
    }
    let info = OpInfo {
        name,
        symbol: symbol.map(|kind| (kind, entry.position)),
        debug: entry.flags == DEBUG,
    };
    Ok((Op(entry.op.get()), info))
}
