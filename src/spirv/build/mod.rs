//! Makes a SPIR-V module from instructions in any order.
//!
//! ```
//! use irpack::spirv::build::Builder;
//! use irpack::spirv::enums::{AddressingModel, Capability, ExecutionMode, ExecutionModel};
//! use irpack::spirv::enums::{FunctionControl, MemoryModel};
//! use irpack::spirv::{self, op};
//!
//! let mut b = Builder::new(1, 3);
//! let void = b.type_void();
//! let main = b.function(void, &[], FunctionControl::NONE);
//! let entry = b.block(&main);
//! b.push_void(entry, op::RETURN, &[]);
//!
//! b.entry_point(ExecutionModel::GL_COMPUTE, main.id(), "main", &[]);
//! b.execution_mode(main.id(), ExecutionMode::LOCAL_SIZE, &[64, 1, 1]);
//! b.capability(Capability::SHADER);
//! b.memory_model(AddressingModel::LOGICAL, MemoryModel::GLSL450);
//! assert_eq!(b.type_void(), void);
//!
//! let bytes = spirv::export(&b.finish()?)?;
//! # assert_eq!(bytes.len(), 4 * 35);
//! # Ok::<(), irpack::Error>(())
//! ```

mod functions;
mod globals;
mod section;

use std::num::NonZeroU32;

use foldhash::HashMap;

pub use functions::{Block, Function};

use self::functions::{BlockDraft, FunctionDraft};
use self::section::Section;
use super::export::encode;
use super::output::{Output, check_type, describe, next_id};
use super::{ByteOrder, Defines, Header, OpInfo, op};
use crate::{Error, Module, Op, Operand, Result};

/// A result id of a [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(NonZeroU32);

impl Id {
    /// The number, which the finished module has as an [original id](crate::Inst::original_id).
    pub fn get(self) -> u32 {
        self.0.get()
    }
}

/// The result id of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(Id);

impl From<Ty> for Id {
    fn from(ty: Ty) -> Self {
        ty.0
    }
}

impl From<Ty> for Operand<'_, Id> {
    fn from(ty: Ty) -> Self {
        ty.0.into()
    }
}

/// Sorts instructions into a module's logical sections, and hands out ids.
///
/// Asking twice for the same type, constant, string, capability, extension or extended set gives
/// one instruction. Constants are compared by their bits. A misuse is reported by
/// [`finish`](Self::finish); beyond that, the builder does not validate.
#[derive(Clone, Debug)]
pub struct Builder {
    version: u32,
    last_id: u32,
    /// By id, up to the highest that is defined.
    is_defined: Vec<bool>,
    sections: [Vec<u32>; Section::COUNT],
    /// By the words of an instruction, without its result id.
    shared: HashMap<Vec<u32>, Option<Id>>,
    functions: Vec<FunctionDraft>,
    blocks: Vec<BlockDraft>,
    misuse: Option<Error>,
}

impl Builder {
    /// An empty module of this version of SPIR-V.
    pub fn new(major: u8, minor: u8) -> Self {
        Self {
            version: u32::from_be_bytes([0, major, minor, 0]),
            last_id: 0,
            is_defined: vec![true],
            sections: Default::default(),
            shared: HashMap::default(),
            functions: Vec::new(),
            blocks: Vec::new(),
            misuse: None,
        }
    }

    /// An id that can be used before [`define`](Self::define) or [`push_as`](Self::push_as) gives
    /// it its instruction.
    pub fn declare(&mut self) -> Id {
        let id = next_id(&mut self.last_id);
        Id(self.check(id).unwrap_or(NonZeroU32::MAX))
    }

    /// Like [`declare`](Self::declare), for a type. That is how a struct points to itself.
    pub fn declare_type(&mut self) -> Ty {
        Ty(self.declare())
    }

    /// Adds a new instruction with a result, outside all functions.
    pub fn global(&mut self, op: Op, ty: Option<Ty>, operands: &[Operand<'_, Id>]) -> Id {
        let id = self.declare();
        self.define(id, op, ty, operands);
        id
    }

    /// Like [`global`](Self::global), with a declared id.
    pub fn define(
        &mut self,
        id: impl Into<Id>,
        op: Op,
        ty: Option<Ty>,
        operands: &[Operand<'_, Id>],
    ) {
        let words = self.encode(op, ty, Some(id.into()), operands);
        self.sections[Section::of(op) as usize].extend(words);
    }

    /// Adds an instruction without a result, outside all functions.
    pub fn global_void(&mut self, op: Op, operands: &[Operand<'_, Id>]) {
        let words = self.encode(op, None, None, operands);
        self.sections[Section::of(op) as usize].extend(words);
    }

    /// Like [`global`](Self::global), unless this method has added the same instruction before.
    pub fn shared(&mut self, op: Op, ty: Option<Ty>, operands: &[Operand<'_, Id>]) -> Id {
        let key = self.words(op, ty, None, operands);
        if let Some(&Some(id)) = self.shared.get(&key) {
            return id;
        }
        let id = self.global(op, ty, operands);
        self.shared.insert(key, Some(id));
        id
    }

    /// Any type, the same for the same operands.
    pub fn ty(&mut self, op: Op, operands: &[Operand<'_, Id>]) -> Ty {
        self.require_type(op);
        Ty(self.shared(op, None, operands))
    }

    /// A type that equals no other, and so can have decorations of its own. SPIR-V allows that for
    /// structs, arrays and pointers.
    pub fn distinct_type(&mut self, op: Op, operands: &[Operand<'_, Id>]) -> Ty {
        self.require_type(op);
        Ty(self.global(op, None, operands))
    }

    /// Makes the module.
    ///
    /// # Errors
    ///
    /// Fails if an id or a block was left unfinished, or an instruction did not suit its opcode or
    /// could not be encoded.
    pub fn finish(mut self) -> Result<Module> {
        if let Some(error) = self.misuse.take() {
            return Err(error);
        }
        self.is_defined.resize(self.last_id as usize + 1, false);
        if let Some(id) = self.is_defined.iter().position(|&is_defined| !is_defined) {
            return Err(Error::invalid(format!(
                "%{id} is declared but never defined"
            )));
        }
        let mut output = Output::with_capacity(self.last_id as usize * 5);
        output.words.extend(self.sections.iter().flatten());
        self.write_functions(&mut output.words)?;
        output.finish(Header {
            version: self.version,
            generator: 0,
            bound: self.last_id + 1,
            schema: 0,
            byte_order: ByteOrder::Little,
        })
    }

    fn shared_void(&mut self, op: Op, operands: &[Operand<'_, Id>]) {
        let key = self.words(op, None, None, operands);
        if self.shared.insert(key, None).is_none() {
            self.global_void(op, operands);
        }
    }

    /// The words of an instruction that is being added, which defines `result`.
    fn encode(
        &mut self,
        op: Op,
        ty: Option<Ty>,
        result: Option<Id>,
        operands: &[Operand<'_, Id>],
    ) -> Vec<u32> {
        self.check(check_type(op, ty.is_some()));
        if OpInfo::of(op).is_some_and(|info| info.has_result() != result.is_some()) {
            let has = if result.is_some() { "no" } else { "a" };
            self.fail(format!("{} has {has} result", describe(op, None::<u32>)));
        }
        if let Some(id) = result.map(Id::get).filter(|&id| id <= self.last_id) {
            let len = self.is_defined.len().max(id as usize + 1);
            self.is_defined.resize(len, false);
            if std::mem::replace(&mut self.is_defined[id as usize], true) {
                self.fail(format!("%{id} is defined twice"));
            }
        }
        self.words(op, ty, result, operands)
    }

    fn words(
        &mut self,
        op: Op,
        ty: Option<Ty>,
        result: Option<Id>,
        operands: &[Operand<'_, Id>],
    ) -> Vec<u32> {
        let id_of = |id: Id| match id.get() {
            id if id <= self.last_id => Ok(id),
            id => Err(Error::invalid(format!("%{id} comes from another builder"))),
        };
        let mut words = Vec::with_capacity(3 + operands.len());
        let encoded = result.map(id_of).transpose().and_then(|result| {
            let operands = operands.iter().copied();
            encode(op, ty.map(Id::from), result, operands, id_of, &mut words)
        });
        self.check(encoded.map_err(|error| error.context(describe(op, result.map(Id::get)))));
        words
    }

    fn require_type(&mut self, op: Op) {
        if OpInfo::of(op).is_some_and(|info| info.defines() != Defines::Type) {
            self.fail(format!("{} is no type", describe(op, None::<u32>)));
        }
    }

    /// Keeps the first error for [`finish`](Self::finish).
    fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.misuse.get_or_insert(error))
            .ok()
    }

    fn fail(&mut self, message: String) {
        self.misuse.get_or_insert(Error::invalid(message));
    }
}

/// Whether `op` declares a variable.
fn is_variable(op: Op) -> bool {
    matches!(op, op::VARIABLE | op::UNTYPED_VARIABLE_KHR)
}
