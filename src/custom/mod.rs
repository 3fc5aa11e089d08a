//! Your own IR: describe it once, and every tool can list, dump, compare and cut its modules.
//!
//! ```
//! use irpack::custom::Description;
//! use irpack::{Builder, Op, Operand, Source, SymbolKind};
//!
//! const FUNC: Op = Op(1);
//! const RETURN: Op = Op(2);
//!
//! let calc = Description::new("calc", 1)
//!     .op(FUNC, "func")
//!     .op(RETURN, "return")
//!     .symbol(FUNC, SymbolKind::Export, 0);
//!
//! let mut builder = calc.builder()?;
//! let main = builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(b"main")]);
//! builder.add(main, RETURN, None, &[Operand::I64(42)]);
//! let module = builder.finish()?;
//!
//! module.dialect().require(calc.dialect())?;
//! assert_eq!(Description::of(&module)?.op_name(RETURN), Some("return"));
//! # Ok::<(), irpack::Error>(())
//! ```

mod stored;
#[cfg(feature = "serde")]
mod value;

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::ir::{Attachment, Builder, Dialect, Inst, InstId, Op, Operand, Role, Source};
use crate::semantics::Semantics;
use crate::{Error, Result, Symbol, SymbolKind};

#[cfg(feature = "serde")]
pub use value::attached_value;

/// What tools need to know about an IR. It travels in each module as one small attachment.
///
/// Opcodes that it does not mention are allowed, and are shown as numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    dialect: Dialect,
    ops: BTreeMap<Op, OpInfo>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct OpInfo {
    name: Option<String>,
    /// The kind of symbol, and the position of the operand that holds its name.
    symbol: Option<(SymbolKind, u8)>,
    debug: bool,
}

impl Description {
    /// The name of the attachment that holds a description.
    pub const ATTACHMENT: &str = "irpack.dialect";

    /// Describes the dialect with this name and version, so far without any opcode.
    pub fn new(name: impl Into<Cow<'static, str>>, version: u32) -> Self {
        Self {
            dialect: Dialect::new(name, version),
            ops: BTreeMap::new(),
        }
    }

    /// The description that `source` carries. If it has none, this one mentions no opcode.
    pub fn of(source: &dyn Source) -> Result<Self> {
        let bytes = source.attachment(Self::ATTACHMENT)?.unwrap_or_default();
        Ok(Self {
            dialect: source.dialect().clone(),
            ops: stored::decode(bytes)?,
        })
    }

    /// Names an opcode, with 1 to 64 printable ASCII characters other than the space.
    #[must_use]
    pub fn op(mut self, op: Op, name: impl Into<String>) -> Self {
        self.ops.entry(op).or_default().name = Some(name.into());
        self
    }

    /// Makes each top-level instruction with this opcode a symbol, if its operand at `position`
    /// is a string. That string is the symbol's name.
    #[must_use]
    pub fn symbol(mut self, op: Op, kind: SymbolKind, position: u8) -> Self {
        self.ops.entry(op).or_default().symbol = Some((kind, position));
        self
    }

    /// Says that instructions with this opcode, and their descendants, only serve debugging.
    ///
    /// A comparison that ignores debug information leaves them out, unless an instruction that
    /// counts refers to them.
    #[must_use]
    pub fn debug(mut self, op: Op) -> Self {
        self.ops.entry(op).or_default().debug = true;
        self
    }

    /// The name and version, for [`Dialect::require`].
    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// The name of `op`, if it has one.
    pub fn op_name(&self, op: Op) -> Option<&str> {
        self.ops.get(&op)?.name.as_deref()
    }

    /// A builder of a module that carries this description.
    ///
    /// # Errors
    ///
    /// Fails if an opcode's name is not allowed, or the dialect has the name of a built-in one.
    pub fn builder(&self) -> Result<Builder> {
        if let name @ (Dialect::SPIRV | Dialect::SLANG) = self.dialect.name() {
            let message = format!("`{name}` is the name of a built-in dialect");
            return Err(Error::invalid(message));
        }
        let mut builder = Builder::new(self.dialect.clone());
        builder.attach(Self::ATTACHMENT, Role::Content, stored::encode(&self.ops)?);
        Ok(builder)
    }
}

impl Semantics for Description {
    fn op_name(&self, op: Op) -> Option<&str> {
        self.op_name(op)
    }

    fn symbols_at<'a>(
        &self,
        source: &'a dyn Source,
        anchor: InstId,
        symbols: &mut Vec<Symbol<'a>>,
    ) -> Result<()> {
        let inst = source.inst(anchor)?;
        if let Some((kind, position)) = self.ops.get(&inst.op()).and_then(|info| info.symbol)
            && let Some(Operand::Str(name)) = inst.operand(position.into())
        {
            let inst = anchor;
            symbols.push(Symbol { name, kind, inst });
        }
        Ok(())
    }

    fn is_debug(&self, _: &dyn Source, inst: Inst<'_>) -> Result<bool> {
        Ok(self.ops.get(&inst.op()).is_some_and(|info| info.debug))
    }

    fn holds_for_part(&self, attachment: &Attachment<'_>) -> bool {
        attachment.role == Role::Debug || attachment.name == Self::ATTACHMENT
    }
}
