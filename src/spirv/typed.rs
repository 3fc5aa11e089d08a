//! Operands with the meaning that the grammar gives them.

use super::enums::Enumerant;
use super::grammar::{Cursor, Slot};
use super::{ExtSet, Number, NumberType, op};
use crate::ir::Operands;
use crate::{Inst, InstId, Op, Operand, Result, Source};

/// One operand of a SPIR-V instruction, other than its result type and result id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypedOperand<'a> {
    /// An id, as the instruction that defines it.
    Id(InstId),
    /// An id that the module defines never, or more than once.
    UndefinedId(u32),
    /// A literal of 32 bits, such as a width, an index or a line number.
    Integer(u32),
    /// A literal that has a type: a constant, a case of a switch, or a float parameter.
    Number(Number),
    /// A string, which need not be UTF-8.
    String(&'a [u8]),
    /// An enumerant or a mask. Its parameters follow it, those of a mask's lowest bit first.
    Enumerant(Enumerant),
    /// The number of an instruction in an extended set.
    ExtInst(ExtSet, u32),
    /// The opcode that an `OpSpecConstantOp` wraps.
    Opcode(Op),
    /// A word that the grammar cannot explain.
    Unknown(u32),
    /// A null reference or a blob, which only a module that cannot be exported has.
    Invalid,
}

/// The typed operands of one instruction, in order. It allocates nothing.
///
/// ```
/// use irpack::spirv::{self, TypedOperand, TypedOperands, enums::Capability};
///
/// let module = spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
/// let first = module.stream().nth(1).unwrap();
/// let operands: Vec<_> = TypedOperands::new(&module, first)?.collect();
/// assert_eq!(operands, [TypedOperand::Enumerant(Capability::SHADER.into())]);
/// # Ok::<(), irpack::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TypedOperands<'a> {
    words: Words<'a>,
    cursor: Cursor,
    set: ExtSet,
    /// The type of the constant, or of the switch's selector.
    number: Option<NumberType>,
}

impl<'a> TypedOperands<'a> {
    /// The operands of `inst`, an instruction of `source`.
    ///
    /// # Errors
    ///
    /// Fails only where a lazy source cannot read the type or the extended set that `inst` names.
    pub fn new(source: &dyn Source, inst: Inst<'a>) -> Result<Self> {
        let ty = match inst.op() {
            op::CONSTANT | op::SPEC_CONSTANT => inst.ty(),
            op::SWITCH => match inst.target(0) {
                Some(selector) => source.inst(selector)?.ty(),
                None => None,
            },
            _ => None,
        };
        Ok(Self {
            words: Words::new(inst),
            cursor: Cursor::new(inst.op()),
            set: ExtSet::of(source, inst)?.map_or(ExtSet::Unknown, |(set, _)| set),
            number: ty
                .map(|ty| source.inst(ty))
                .transpose()?
                .and_then(NumberType::of),
        })
    }

    /// Only the operands that come in pairs, as in `OpPhi`, `OpSwitch` and `OpGroupMemberDecorate`.
    pub fn pairs(mut self) -> impl Iterator<Item = (TypedOperand<'a>, TypedOperand<'a>)> {
        std::iter::from_fn(move || {
            while !self.cursor.at_pair() {
                self.next()?;
            }
            self.next().zip(self.next())
        })
    }

    fn literal(&mut self, slot: Slot, word: u32) -> Option<TypedOperand<'a>> {
        Some(match slot {
            Slot::Id | Slot::String => return None,
            Slot::Integer => TypedOperand::Integer(word),
            Slot::Float => TypedOperand::Number(f32::from_bits(word).into()),
            Slot::Number | Slot::Case => {
                let (mut first, mut rest) = (Some(word), self.words.clone());
                let number =
                    Number::read(self.number?, || first.take().or_else(|| rest.literal()))?;
                if slot == Slot::Number && rest.clone().next().is_some() {
                    return None;
                }
                self.words = rest;
                TypedOperand::Number(number)
            }
            Slot::ExtInst => {
                self.cursor.ext_inst(self.set, word);
                TypedOperand::ExtInst(self.set, word)
            }
            Slot::Opcode => {
                self.cursor.opcode(word);
                TypedOperand::Opcode(Op(word.try_into().ok()?))
            }
            Slot::Enum(kind) => {
                self.cursor.enumerant(kind, word);
                TypedOperand::Enumerant(Enumerant { kind, value: word })
            }
        })
    }
}

impl<'a> Iterator for TypedOperands<'a> {
    type Item = TypedOperand<'a>;

    #[inline]
    fn next(&mut self) -> Option<TypedOperand<'a>> {
        let operand = self.words.next()?;
        let slot = self.cursor.next_slot();
        let word = match operand {
            Operand::Ref(Some(id)) => return Some(TypedOperand::Id(id)),
            Operand::Str(bytes) => return Some(TypedOperand::String(bytes)),
            Operand::Word(id) if slot == Some(Slot::Id) && self.words.is_aligned => {
                return Some(TypedOperand::UndefinedId(id));
            }
            Operand::U32(word) => match slot.and_then(|slot| self.literal(slot, word)) {
                Some(typed) => return Some(typed),
                None => word,
            },
            Operand::Word(word) => word,
            _ => return Some(TypedOperand::Invalid),
        };
        self.cursor.stop();
        Some(TypedOperand::Unknown(word))
    }
}

/// The operands of an instruction, with each 64-bit one split into its two words.
#[derive(Clone, Debug)]
struct Words<'a> {
    operands: Operands<'a>,
    high: Option<u32>,
    /// False if the result type and result id are among the operands, as unexplained words.
    is_aligned: bool,
}

impl<'a> Words<'a> {
    #[inline]
    fn new(inst: Inst<'a>) -> Self {
        let has_result = super::OpInfo::of(inst.op()).is_some_and(|info| info.has_result());
        Self {
            operands: inst.operands(),
            high: None,
            is_aligned: has_result == inst.original_id().is_some(),
        }
    }

    #[inline]
    fn next(&mut self) -> Option<Operand<'a>> {
        if let Some(high) = self.high.take() {
            return Some(Operand::U32(high));
        }
        let bits = match self.operands.next()? {
            Operand::I64(value) => value as u64,
            Operand::F64(value) => value.to_bits(),
            operand => return Some(operand),
        };
        self.high = Some((bits >> 32) as u32);
        Some(Operand::U32(bits as u32))
    }

    fn literal(&mut self) -> Option<u32> {
        match self.next()? {
            Operand::U32(word) => Some(word),
            _ => None,
        }
    }
}

impl ExtSet {
    /// The set and the instruction number of `inst`, if it is an extended instruction.
    #[inline]
    pub fn of(source: &dyn Source, inst: Inst<'_>) -> Result<Option<(Self, u32)>> {
        if !matches!(inst.op(), op::EXT_INST | op::EXT_INST_WITH_FORWARD_REFS_KHR) {
            return Ok(None);
        }
        let import = inst
            .target(0)
            .map(|import| source.inst(import))
            .transpose()?;
        let import = import.filter(|import| import.op() == op::EXT_INST_IMPORT);
        let name = import.and_then(|import| import.string(0));
        Ok(inst
            .literal(1)
            .map(|number| (name.map_or(Self::Unknown, Self::from_name), number)))
    }
}
