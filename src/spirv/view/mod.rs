//! A loaded module seen as SPIR-V: types apart from values, constants, decorations and names.
//!
//! ```
//! use irpack::spirv::view::Type;
//! use irpack::spirv::{self, View, enums::Decoration};
//!
//! let module = spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
//! let view = View::new(&module)?;
//! let scene = view.globals().find(|inst| view.name(inst.id()) == Some(b"scene")).unwrap().id();
//! assert_eq!(view.decoration(scene, Decoration::BINDING).unwrap().literal(), Some(0));
//!
//! assert!(view.type_id(scene).is_err());
//! let pointer = view.type_of(view.value_id(scene)?)?;
//! let Type::Pointer { pointee: Some(block), .. } = view.ty(pointer) else { panic!() };
//! assert_eq!(view.components(block), Some(16 + 8 * 4 + 1));
//! # Ok::<(), irpack::Error>(())
//! ```

mod constants;
mod decorations;
mod ids;
mod sizes;
mod types;

pub use constants::Constant;
pub use decorations::Decorated;
pub use ids::{ConstantId, FunctionId, TypeId, ValueId};
pub use types::{Image, Type, TypeList};

use foldhash::{HashMap, HashSet};

use self::decorations::Decorations;
use self::sizes::Size;
use super::enums::Capability;
use super::{ExtSet, Header, TypedOperands, op};
use crate::{Inst, InstId, Module, Result, Source};

const LOADED: &str = "a loaded module has all that its instructions refer to";

/// Answers questions about a SPIR-V module. Making one takes a pass over the top-level
/// instructions.
///
/// The module need not be valid.
///
/// # Panics
///
/// Like [`Module::at`], a method panics only if it is given an id of another module.
#[derive(Debug)]
pub struct View<'a> {
    module: &'a Module,
    header: Header,
    capabilities: HashSet<Capability>,
    /// By target and member.
    names: HashMap<(InstId, Option<u32>), &'a [u8]>,
    decorations: Decorations,
    sizes: HashMap<TypeId, Size>,
}

impl<'a> View<'a> {
    /// Indexes `module`.
    ///
    /// # Errors
    ///
    /// Fails if the module is not SPIR-V.
    pub fn new(module: &'a Module) -> Result<Self> {
        let mut view = Self {
            module,
            header: Header::of(module)?,
            capabilities: HashSet::default(),
            names: HashMap::default(),
            decorations: Decorations::of(module),
            sizes: HashMap::default(),
        };
        for inst in view.globals() {
            match inst.op() {
                op::CAPABILITY => view.capabilities.extend(inst.literal(0).map(Capability)),
                op::NAME | op::MEMBER_NAME => {
                    let name = inst.string(1).or_else(|| inst.string(2));
                    if let Some((target, name)) = inst.target(0).zip(name) {
                        view.names.entry((target, inst.literal(1))).or_insert(name);
                    }
                }
                _ => {
                    if let Some(ty) = TypeId::of(inst) {
                        view.sizes.insert(ty, view.measure(ty));
                    }
                }
            }
        }
        Ok(view)
    }

    /// The module.
    pub fn module(&self) -> &'a Module {
        self.module
    }

    /// The module's header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// One instruction.
    #[inline]
    pub fn inst(&self, id: impl Into<InstId>) -> Inst<'a> {
        self.module.at(id.into())
    }

    /// The top-level instructions in order. Each `OpFunction` is one.
    pub fn globals(&self) -> impl Iterator<Item = Inst<'a>> + use<'a> {
        let module = self.module;
        module.top_level().map(|id| module.at(id))
    }

    /// The typed operands of an instruction.
    pub fn operands(&self, id: impl Into<InstId>) -> TypedOperands<'a> {
        TypedOperands::new(self.module, self.inst(id)).expect(LOADED)
    }

    /// The set and the instruction number of an extended instruction.
    pub fn ext_inst(&self, id: impl Into<InstId>) -> Option<(ExtSet, u32)> {
        ExtSet::of(self.module, self.inst(id)).expect(LOADED)
    }

    /// Whether an `OpCapability` names this capability. Those that it implies do not count.
    pub fn declares(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// The first name that an `OpName` gives to `id`.
    pub fn name(&self, id: impl Into<InstId>) -> Option<&'a [u8]> {
        self.names.get(&(id.into(), None)).copied()
    }

    /// The first name that an `OpMemberName` gives to a member of a struct.
    pub fn member_name(&self, ty: TypeId, member: u32) -> Option<&'a [u8]> {
        self.names.get(&(ty.into(), Some(member))).copied()
    }
}
