//! Questions that an optimizer asks about one instruction. They are methods of [`View`].
//!
//! ```
//! use irpack::spirv::{self, View, op};
//!
//! let module = spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
//! let view = View::new(&module)?;
//! let store = module.insts().find(|inst| inst.op() == op::STORE).unwrap().id();
//! let base = view.base_address(store).unwrap();
//! assert_eq!(view.inst(base).op(), op::VARIABLE);
//! assert!(!view.is_read_only_pointer(base));
//! assert!(!view.is_safe_to_delete(store));
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! The answers are those of the optimizer in SPIRV-Tools, except where a method says otherwise.
//! Any instruction may be asked any question; where it does not apply, the answer is no.

mod debug;
mod folding;
mod memory;
mod opcodes;

pub use opcodes::ends_block;

use super::enums::{Capability, MemoryModel};
use super::{View, op};

impl View<'_> {
    /// Whether the rules for shaders hold, and not those for kernels. Either capability may be
    /// implied by another, in which case the memory model tells.
    fn is_shader(&self) -> bool {
        if self.declares(Capability::SHADER) || self.declares(Capability::KERNEL) {
            return self.declares(Capability::SHADER);
        }
        let model = self.globals().find(|inst| {
            !matches!(
                inst.op(),
                op::CAPABILITY | op::EXTENSION | op::EXT_INST_IMPORT
            )
        });
        let model = model.filter(|inst| inst.op() == op::MEMORY_MODEL);
        let model = model.and_then(|inst| inst.literal(1)).map(MemoryModel);
        model.is_some_and(|model| model != MemoryModel::OPEN_CL)
    }
}
