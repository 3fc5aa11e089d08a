//! A module as the plain owned tree that a compiler would hand to rkyv or bincode.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use irpack::{Inst, InstId, Module, Operand, Source};
use rkyv::rancor::{self, Source as RkyvError};
use rkyv::util::AlignedVec;

use crate::Result;

#[derive(PartialEq, rkyv::Archive, rkyv::Serialize, serde::Serialize, serde::Deserialize)]
pub struct Tree {
    /// For each name, positions among the root's children.
    symbols: BTreeMap<String, Vec<u32>>,
    root: Node,
}

/// References are the numbers of instructions, and 0 is none.
#[derive(PartialEq, rkyv::Archive, rkyv::Serialize, serde::Serialize, serde::Deserialize)]
#[rkyv(serialize_bounds(__S: rkyv::ser::Writer + rkyv::ser::Allocator, __S::Error: RkyvError))]
#[rkyv(bytecheck(bounds(__C: rkyv::validation::ArchiveContext, __C::Error: RkyvError)))]
struct Node {
    op: u16,
    ty: u32,
    operands: Vec<Value>,
    #[rkyv(omit_bounds)]
    children: Vec<Node>,
}

#[derive(PartialEq, rkyv::Archive, rkyv::Serialize, serde::Serialize, serde::Deserialize)]
enum Value {
    Ref(u32),
    Bits(u64),
    Bytes(Box<[u8]>),
}

impl Tree {
    pub fn of(module: &Module) -> Result<Self> {
        let first = index(module.top_level().next());
        let mut symbols = BTreeMap::<_, Vec<_>>::new();
        for symbol in module.symbols()? {
            let name = String::from_utf8_lossy(symbol.name).into_owned();
            let positions = symbols.entry(name).or_default();
            positions.push(symbol.inst.get() - first);
            positions.dedup();
        }
        let root = Node::of(module, module.root());
        Ok(Self { symbols, root })
    }

    /// The summed digests of the symbols with this name and their descendants.
    pub fn read(&self, name: &str) -> u64 {
        let positions = self.symbols.get(name).into_iter().flatten();
        let digests = positions.map(|&at| self.root.children[at as usize].digest());
        digests.fold(0, u64::wrapping_add)
    }

    pub fn to_rkyv(&self) -> Result<AlignedVec> {
        Ok(rkyv::to_bytes::<rancor::Error>(self)?)
    }

    pub fn to_bincode(&self) -> Result<Vec<u8>> {
        let bytes = bincode::serde::encode_to_vec(self, bincode::config::standard())?;
        Ok(lz4_flex::block::compress_prepend_size(&bytes))
    }
}

/// Validates an archive, and does what [`Tree::read`] does.
pub fn read_rkyv(archive: &[u8], name: &str) -> Result<u64> {
    let tree = rkyv::access::<ArchivedTree, rancor::Failure>(archive)?;
    let positions = tree.symbols.get(name).into_iter().flat_map(|it| it.iter());
    let digests = positions.map(|at| tree.root.children[at.to_native() as usize].digest());
    Ok(digests.fold(0, u64::wrapping_add))
}

/// Loads what [`Tree::to_bincode`] wrote, through buffers that it keeps.
#[derive(Default)]
pub struct Loader {
    stored: Vec<u8>,
    plain: Vec<u8>,
}

impl Loader {
    pub fn load(&mut self, path: &Path) -> Result<Tree> {
        self.stored.clear();
        std::fs::File::open(path)?.read_to_end(&mut self.stored)?;
        let (size, block) = lz4_flex::block::uncompressed_size(&self.stored)?;
        self.plain.resize(size, 0);
        lz4_flex::block::decompress_into(block, &mut self.plain)?;
        Ok(bincode::serde::decode_from_slice(&self.plain, bincode::config::standard())?.0)
    }
}

impl Node {
    fn of(module: &Module, inst: Inst<'_>) -> Self {
        let operands = inst.operands().map(|operand| match operand {
            Operand::Ref(target) => Value::Ref(index(target)),
            Operand::Str(bytes) | Operand::Blob(bytes) => Value::Bytes(bytes.into()),
            _ => Value::Bits(number(operand)),
        });
        Self {
            op: inst.op().0,
            ty: index(inst.ty()),
            operands: operands.collect(),
            children: Vec::from_iter(inst.children().map(|id| Self::of(module, module.at(id)))),
        }
    }

    fn digest(&self) -> u64 {
        let operands = self.operands.iter().map(|value| match value {
            Value::Ref(target) => u64::from(*target),
            Value::Bits(bits) => *bits,
            Value::Bytes(bytes) => bytes.len() as u64,
        });
        let own = digest(self.op, self.ty, operands);
        (self.children.iter().map(Self::digest)).fold(own, u64::wrapping_add)
    }
}

impl ArchivedNode {
    fn digest(&self) -> u64 {
        let operands = self.operands.iter().map(|value| match value {
            ArchivedValue::Ref(target) => u64::from(target.to_native()),
            ArchivedValue::Bits(bits) => bits.to_native(),
            ArchivedValue::Bytes(bytes) => bytes.len() as u64,
        });
        let own = digest(self.op.to_native(), self.ty.to_native(), operands);
        (self.children.iter().map(Self::digest)).fold(own, u64::wrapping_add)
    }
}

/// A cheap mix of one instruction. Digests are summed, so the order of a walk does not matter.
pub fn digest(op: u16, ty: u32, operands: impl Iterator<Item = u64>) -> u64 {
    let start = u64::from(op) << 32 | u64::from(ty);
    operands.fold(start, |mix, next| mix.wrapping_mul(31).wrapping_add(next))
}

/// What an operand adds to a digest.
pub fn number(operand: Operand<'_>) -> u64 {
    match operand {
        Operand::Ref(target) => index(target).into(),
        Operand::U32(value) | Operand::Word(value) => value.into(),
        Operand::I64(value) => value.cast_unsigned(),
        Operand::F64(value) => value.to_bits(),
        Operand::Str(bytes) | Operand::Blob(bytes) => bytes.len() as u64,
    }
}

pub fn index(id: Option<InstId>) -> u32 {
    id.map_or(0, InstId::get)
}
