//! What a host must know to run each entry point: stage, sizes, inputs, outputs and resources.
//!
//! ```
//! use irpack::spirv::interface::{self, BindingKind};
//!
//! let module = irpack::spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
//! let main = &interface::entry_points(&module)?[0];
//! let [x, ..] = main.workgroup_size.unwrap();
//! assert_eq!((x.size, x.spec_id), (Some(64), Some(0)));
//! assert_eq!(main.bindings[1].kind, BindingKind::StorageBuffer);
//! println!("{main}");
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! Names are as the module gives them, with U+FFFD for bytes that are not UTF-8, and empty where
//! it gives none. `Display` escapes them for a terminal.

mod display;
mod reflect;
mod resources;
mod usage;
mod varyings;

use super::enums::{BuiltIn, ExecutionMode, ExecutionModel, StorageClass};
use super::{Number, View};
use crate::{InstId, Module, Result};

/// The entry points of a module, in its order. Malformed ones are left out.
///
/// # Errors
///
/// Fails if the module is not SPIR-V, or if the answer would be out of all proportion to its size.
pub fn entry_points(module: &Module) -> Result<Vec<EntryPoint>> {
    reflect::entry_points(&View::new(module)?)
}

/// One entry point and its interface. It displays as several lines, with no break after the last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name by which a host starts it.
    pub name: String,
    /// The stage.
    pub stage: ExecutionModel,
    /// Its `OpFunction`.
    pub function: InstId,
    /// The execution modes, in the module's order.
    pub modes: Vec<Mode>,
    /// The size of a workgroup. The `WorkgroupSize` built-in overrides the execution modes.
    pub workgroup_size: Option<[Dimension; 3]>,
    /// The inputs other than built-ins, by location and component.
    pub inputs: Vec<Varying>,
    /// The outputs other than built-ins, by location, index and component.
    pub outputs: Vec<Varying>,
    /// The built-in inputs and outputs.
    pub built_ins: Vec<BuiltInVariable>,
    /// The descriptors, by set and binding.
    ///
    /// From SPIR-V 1.4 on, these are the ones that the entry point lists. Before, it lists none,
    /// and these are all of the module's; see [`Binding::is_used`].
    pub bindings: Vec<Binding>,
    /// The blocks of push constants, chosen as the bindings are.
    pub push_constants: Vec<PushConstants>,
    /// The module's specialization constants, by `SpecId`.
    pub spec_constants: Vec<SpecConstant>,
}

/// An execution mode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mode {
    /// Which mode it is.
    pub mode: ExecutionMode,
    /// Its parameters. An id gives its value or default, and `None` if it is no integer constant.
    pub parameters: Vec<Option<u64>>,
}

/// One dimension of a workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dimension {
    /// The size, or its default. `None` if it is computed from specialization constants.
    pub size: Option<u64>,
    /// The `SpecId` under which a host can set it.
    pub spec_id: Option<u32>,
}

/// An input or output: a variable, or one member of a block.
///
/// Where a stage has one for each vertex or primitive, this describes one of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying {
    /// The name; for a member, `block.member`.
    pub name: String,
    /// The variable.
    pub variable: InstId,
    /// Its index in the block, for a member.
    pub member: Option<u32>,
    /// Its type, such as `vec3<f32>`.
    pub type_name: String,
    /// The first location, which a valid shader has.
    pub location: Option<u32>,
    /// The first component in that location.
    pub component: u32,
    /// Which input of the blend equation a fragment output is: 1 for the second source, else 0.
    pub index: u32,
    /// How many locations it takes; see [`View::locations`].
    pub locations: Option<u64>,
    /// How many scalars it holds; see [`View::components`].
    pub components: Option<u64>,
}

/// A built-in: a variable, or one member of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltInVariable {
    /// Which built-in it is.
    pub built_in: BuiltIn,
    /// `Input` or `Output`.
    pub storage: StorageClass,
    /// The variable.
    pub variable: InstId,
    /// Its index in the block, for a member.
    pub member: Option<u32>,
    /// How many scalars come before it in its block.
    pub offset: Option<u64>,
    /// How many scalars it holds.
    pub components: Option<u64>,
}

/// A descriptor, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The name of the variable, or else of its block.
    pub name: String,
    /// The variable.
    pub variable: InstId,
    /// The descriptor set; 0 if the module gives none.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// What is bound.
    pub kind: BindingKind,
    /// The number of descriptors. `None` if it is computed, or known only at run time.
    pub count: Option<u64>,
    /// Whether the entry point, or a function that it calls, refers to it.
    pub is_used: bool,
}

/// The kind of a descriptor, as Vulkan names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// A sampler alone.
    Sampler,
    /// An image together with its sampler.
    CombinedImageSampler,
    /// An image that is read through a separate sampler.
    SampledImage,
    /// An image that is read and written texel by texel.
    StorageImage,
    /// A read-only buffer of texels.
    UniformTexelBuffer,
    /// A writable buffer of texels.
    StorageTexelBuffer,
    /// A read-only block.
    UniformBuffer,
    /// A writable block.
    StorageBuffer,
    /// An attachment of the render pass.
    InputAttachment,
    /// A structure that rays are traced against.
    AccelerationStructure,
    /// A tensor.
    Tensor,
    /// Anything else that has a binding, such as OpenGL's atomic counters.
    Other,
}

/// A block of push constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PushConstants {
    /// The name of the variable, or else of its block.
    pub name: String,
    /// The variable.
    pub variable: InstId,
    /// The offset in bytes just past its last member, if the layout tells.
    pub size: Option<u64>,
    /// The members, in the block's order.
    pub members: Vec<Member>,
    /// Whether the entry point, or a function that it calls, refers to it.
    pub is_used: bool,
}

/// One push constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The name.
    pub name: String,
    /// Its type, such as `mat4x4<f32>`.
    pub type_name: String,
    /// Its offset in bytes.
    pub offset: Option<u32>,
}

/// A constant that a host can set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The name.
    pub name: String,
    /// Its `SpecId`.
    pub spec_id: u32,
    /// Its type, such as `u32`.
    pub type_name: String,
    /// The value that it has unless it is set.
    pub default: Scalar,
}

/// The value of a specialization constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scalar {
    /// True or false.
    Bool(bool),
    /// An integer or a float.
    Number(Number),
}
