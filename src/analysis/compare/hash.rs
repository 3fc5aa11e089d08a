//! The canonical bytes of instructions, and the hash of a module. See `spec/hash.md`.

use std::fmt;

use super::view::View;
use crate::Result;
use crate::ir::{Inst, InstId, Operand};

/// A structural hash. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash(pub [u8; 32]);

impl AsRef<[u8]> for Hash {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What a hash is of. It is the first byte hashed, so that no two can be confused.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    Module = 1,
    Unit = 2,
    Shape = 3,
    Identity = 4,
    ModuleIdentity = 5,
    Symbol = 6,
}

/// Bytes on their way into a hash.
#[derive(Default)]
pub(super) struct Encoder(pub Vec<u8>);

impl Encoder {
    pub fn start(&mut self, domain: Domain) {
        self.0.clear();
        self.0.push(domain as u8);
    }

    pub fn finish(&self) -> Hash {
        Hash(blake3::hash(&self.0).into())
    }

    #[inline]
    pub fn u32(&mut self, value: u32) {
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    pub fn hash(&mut self, hash: Hash) {
        self.0.extend_from_slice(&hash.0);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend((bytes.len() as u64).to_le_bytes());
        self.0.extend_from_slice(bytes);
    }

    /// The name and version of the dialect.
    pub fn dialect(&mut self, view: &View<'_>) {
        let dialect = view.source.dialect();
        self.bytes(dialect.name().as_bytes());
        self.u32(dialect.version());
    }

    /// The opcode, type and operands. `target` writes whom a reference names.
    #[inline]
    pub fn operation<'a>(
        &mut self,
        view: &View<'a>,
        inst: Inst<'a>,
        mut target: impl FnMut(&mut Self, InstId),
    ) {
        self.0.extend_from_slice(&inst.op().0.to_le_bytes());
        self.operand(Operand::Ref(inst.ty()), &mut target);
        match inst.plain_operands().filter(|_| inst.id() != InstId::ROOT) {
            Some(operands) => operands.for_each(|operand| self.operand(operand, &mut target)),
            None => {
                (view.operands(inst)).for_each(|(_, operand)| self.operand(operand, &mut target))
            }
        }
        self.0.push(0);
    }

    #[inline(always)]
    fn operand(&mut self, operand: Operand<'_>, target: &mut impl FnMut(&mut Self, InstId)) {
        self.0.push(operand.kind() as u8);
        match operand {
            Operand::Ref(Some(id)) => target(self, id),
            Operand::Ref(None) => self.u32(0),
            Operand::U32(word) | Operand::Word(word) => self.u32(word),
            Operand::I64(value) => self.0.extend(value.to_le_bytes()),
            Operand::F64(value) => self.0.extend(value.to_le_bytes()),
            Operand::Str(bytes) | Operand::Blob(bytes) => self.bytes(bytes),
        }
    }

    /// Those of the number of children, the original id and the two locations that are present.
    #[inline]
    pub fn notes(&mut self, view: &View<'_>, inst: Inst<'_>, children: usize) -> Result<()> {
        let (raw_loc, loc) = view.locs(inst.id())?;
        let notes = [
            Some(children as u32).filter(|&count| count != 0),
            Some(view.original_id(inst)).filter(|&id| id != 0),
            raw_loc.map(|loc| loc.0),
            loc.map(|loc| loc.0),
        ];
        let present = |bits, note: &Option<u32>| bits << 1 | u8::from(note.is_some());
        self.0.push(notes.iter().rfold(0, present));
        notes.into_iter().flatten().for_each(|note| self.u32(note));
        Ok(())
    }
}

pub(crate) fn module(view: &View<'_>) -> Result<Hash> {
    /// BLAKE3 is fastest on many of its chunks at once.
    const BATCH: usize = 64 << 10;

    let mut hasher = blake3::Hasher::new();
    let mut encoder = Encoder::default();
    encoder.start(Domain::Module);
    encoder.dialect(view);
    for id in view.among(view.source.ids()) {
        let inst = view.source.inst(id)?;
        encoder.operation(view, inst, |encoder, target| encoder.u32(view.rank(target)));
        encoder.notes(view, inst, view.among(inst.children()).count())?;
        if encoder.0.len() >= BATCH {
            let whole = encoder.0.len() / BATCH * BATCH;
            hasher.update(encoder.0.drain(..whole).as_slice());
        }
    }
    for attachment in view.attachments()? {
        encoder.bytes(attachment.name.as_bytes());
        encoder.0.push(u8::from(attachment.is_debug));
        encoder.hash(Hash(blake3::hash(&attachment.bytes).into()));
    }
    Ok(Hash(hasher.update(&encoder.0).finalize().into()))
}
