//! Friendly names for ids: those that the module gives, and made-up ones for types and constants.

use std::fmt::Write;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use hashbrown::HashTable;

use crate::spirv::enums::{BuiltIn, Decoration, StorageClass};
use crate::spirv::view::{ConstantId, TypeId};
use crate::spirv::{NumberKind, NumberType, OpInfo, TypedOperand, TypedOperands, op};
use crate::{Inst, InstId, Result, Source};

/// Longer names are cut, or text would grow with the square of the nesting of types, or with the
/// length of a name times its uses.
const MAX_LEN: usize = 160;

/// Names that are unique, and that no number can be taken for.
pub(super) struct Names {
    /// By index, the number of an instruction's name, or 0.
    numbers: Vec<u32>,
    /// All names, one after the other.
    text: String,
    /// By number, where each ends in `text`.
    ends: Vec<usize>,
    /// The number and hash of each name.
    taken: HashTable<(u32, u32)>,
    /// By number, the next suffix to try for a name that has been wanted again.
    suffixes: HashMap<u32, u32>,
    hasher: RandomState,
}

impl Names {
    pub fn of_module(source: &dyn Source) -> Result<Self> {
        let mut names = Self::given(source)?;
        for id in source.top_level() {
            names.make_up(source, source.inst(id)?)?;
        }
        Ok(names)
    }

    /// Enough names for these top-level instructions and their bodies.
    pub fn of_part(source: &dyn Source, heads: &[InstId]) -> Result<Self> {
        let mut names = Self::given(source)?;
        let mut pending = heads.to_vec();
        for &head in heads {
            for id in std::iter::once(head).chain(source.body(head)?) {
                pending.extend(source.inst(id)?.references());
            }
        }
        let (mut seen, mut needed) = (HashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if source.top_level().contains(id) && seen.insert(id) {
                let inst = source.inst(id)?;
                if TypeId::of(inst).is_some() || ConstantId::of(inst).is_some() {
                    pending.extend(inst.references());
                    needed.push(inst);
                }
            }
        }
        needed.sort_unstable_by_key(|inst| inst.id());
        for inst in needed {
            names.make_up(source, inst)?;
        }
        Ok(names)
    }

    #[inline]
    pub fn get(&self, id: InstId) -> Option<&str> {
        let number = *self
            .numbers
            .get(id.index())
            .filter(|&&number| number != 0)?;
        Some(self.name(number))
    }

    /// The names in the sections before the types.
    fn given(source: &dyn Source) -> Result<Self> {
        let mut names = Self {
            numbers: vec![0; source.ids().len() + 1],
            text: String::new(),
            ends: vec![0],
            taken: HashTable::new(),
            suffixes: HashMap::default(),
            hasher: RandomState::default(),
        };
        for id in source.top_level() {
            let inst = source.inst(id)?;
            if TypeId::of(inst).is_some() {
                break;
            }
            let Some(target) = inst.target(0) else {
                continue;
            };
            match (inst.op(), inst.literal(1).map(Decoration), inst.literal(2)) {
                (op::NAME, ..) => names.add(target, inst.string(1).unwrap_or_default()),
                (op::DECORATE, Some(Decoration::LINKAGE_ATTRIBUTES), _) => {
                    names.add(target, inst.string(2).unwrap_or_default());
                }
                (op::DECORATE, Some(Decoration::BUILT_IN), Some(value)) => {
                    names.add(target, format!("gl_{}", BuiltIn(value)).as_bytes());
                }
                _ => {}
            }
        }
        Ok(names)
    }

    /// Names a type or a simple constant after its parts, which come before it.
    fn make_up(&mut self, source: &dyn Source, inst: Inst<'_>) -> Result<()> {
        let name = match inst.op() {
            op::CONSTANT_TRUE => Some("true".into()),
            op::CONSTANT_FALSE => Some("false".into()),
            op::CONSTANT => match (
                inst.ty().and_then(|ty| self.get(ty)),
                TypedOperands::new(source, inst)?.next(),
            ) {
                (Some(ty), Some(TypedOperand::Number(number))) => {
                    Some(format!("{ty}_{number}").replace('-', "n"))
                }
                _ => None,
            },
            _ => TypeId::of(inst).and_then(|_| self.type_name(inst)),
        };
        if let Some(name) = name.filter(|_| inst.original_id().is_some()) {
            self.add(inst.id(), name.as_bytes());
        }
        Ok(())
    }

    fn type_name(&self, inst: Inst<'_>) -> Option<String> {
        let part = |position| self.get(inst.target(position)?);
        let id = inst.original_id()?;
        Some(match inst.op() {
            op::TYPE_INT | op::TYPE_FLOAT => number_name(NumberType::of(inst)?),
            op::TYPE_VECTOR => format!("v{}{}", inst.literal(1)?, part(0)?),
            op::TYPE_MATRIX => format!("mat{}{}", inst.literal(1)?, part(0)?),
            op::TYPE_ARRAY => format!("_arr_{}_{}", part(0)?, part(1).unwrap_or("n")),
            op::TYPE_RUNTIME_ARRAY => format!("_runtimearr_{}", part(0)?),
            op::TYPE_POINTER => {
                let storage = StorageClass(inst.literal(0)?);
                format!("_ptr_{storage}_{}", part(1)?)
            }
            op => {
                let name = OpInfo::of(op)?
                    .name()
                    .strip_prefix("OpType")?
                    .to_ascii_lowercase();
                match inst.operands().len() {
                    0 => name,
                    _ => format!("_{name}_{id}"),
                }
            }
        })
    }

    /// Gives `id` a name like `wanted`, unless it has one.
    fn add(&mut self, id: InstId, wanted: &[u8]) {
        if wanted.is_empty() || self.get(id).is_some() {
            return;
        }
        let guard = wanted[0].is_ascii_digit().then_some(&b'_');
        let letter = |&byte: &u8| {
            if byte.is_ascii_alphanumeric() {
                char::from(byte)
            } else {
                '_'
            }
        };
        let start = self.text.len();
        (self.text).extend(guard.into_iter().chain(wanted).take(MAX_LEN).map(letter));
        let base_end = self.text.len();
        let (mut hash, first) = self.look_up(start);
        let mut holder = first;
        while let (Some(first), Some(_)) = (first, holder) {
            let suffix = self.suffixes.entry(first).or_default();
            self.text.truncate(base_end);
            _ = write!(self.text, "_{suffix}");
            *suffix += 1;
            (hash, holder) = self.look_up(start);
        }
        let number = self.ends.len() as u32;
        self.ends.push(self.text.len());
        (self.taken).insert_unique(widen(hash), (number, hash), |&(_, hash)| widen(hash));
        self.numbers[id.index()] = number;
    }

    /// The hash of the text from `start` on, and the number of the name that equals it.
    fn look_up(&self, start: usize) -> (u32, Option<u32>) {
        let wanted = &self.text[start..];
        let hash = self.hasher.hash_one(wanted) as u32;
        let is_it = |&(number, own): &(u32, u32)| own == hash && self.name(number) == wanted;
        (hash, self.taken.find(widen(hash), is_it).map(|it| it.0))
    }

    #[inline]
    fn name(&self, number: u32) -> &str {
        &self.text[self.ends[number as usize - 1]..self.ends[number as usize]]
    }
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The name that OpenCL C has for a type, where it has one.
fn number_name(ty: NumberType) -> String {
    let name = match (ty.kind, ty.width) {
        (NumberKind::Float, 16) => "half",
        (NumberKind::Float, 32) => "float",
        (NumberKind::Float, 64) => "double",
        (_, 8) if ty.is_integer() => "char",
        (_, 16) if ty.is_integer() => "short",
        (_, 32) if ty.is_integer() => "int",
        (_, 64) if ty.is_integer() => "long",
        _ => return ty.to_string(),
    };
    let sign = if ty.kind == NumberKind::Unsigned {
        "u"
    } else {
        ""
    };
    format!("{sign}{name}")
}
