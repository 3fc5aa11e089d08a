//! Finds top-level instructions by name.

use std::collections::BTreeSet;
use std::fmt;

use crate::ir::{Inst, InstId, InstRange, Module, Source};
use crate::semantics::{self, Symbol};
use crate::{Error, ErrorKind, Escaped, Reader, Result, dialects, extract};

/// A top-level instruction that was found by name. Its descendants are read as they are visited.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    source: &'a dyn Source,
    symbol: Symbol<'a>,
    inst: Inst<'a>,
}

impl<'a> Definition<'a> {
    /// The symbol that matched.
    pub fn symbol(&self) -> Symbol<'a> {
        self.symbol
    }

    /// The instruction itself.
    pub fn inst(&self) -> Inst<'a> {
        self.inst
    }

    /// Its children.
    pub fn children(&self) -> Insts<'a> {
        Insts {
            source: self.source,
            ids: self.inst.children(),
        }
    }

    /// All its descendants, breadth first.
    pub fn descendants(&self) -> Result<Insts<'a>> {
        Ok(Insts {
            source: self.source,
            ids: self.source.body(self.inst.id())?,
        })
    }

    /// A module of the instruction and everything that it refers to, transitively.
    pub fn closure(&self) -> Result<Module> {
        extract::closure(self.source, &[self.inst.id()])
    }
}

impl fmt::Debug for Definition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Definition").field(&self.symbol).finish()
    }
}

/// Consecutive instructions, read as they are visited. It ends after an error.
#[derive(Clone)]
pub struct Insts<'a> {
    source: &'a dyn Source,
    ids: InstRange,
}

impl<'a> Iterator for Insts<'a> {
    type Item = Result<Inst<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let inst = self.source.inst(self.ids.next()?);
        if inst.is_err() {
            self.ids = InstRange::default();
        }
        Some(inst)
    }
}

impl std::iter::FusedIterator for Insts<'_> {}

impl fmt::Debug for Insts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Insts").field(&self.ids).finish()
    }
}

/// Gives the same three lookups to a type that holds a module.
macro_rules! lookups {
    ($holder:ty, |$this:ident| $source:expr, |$name:ident| $candidates:expr) => {
        impl $holder {
            /// Every symbol, in the order of the instructions that declare them.
            ///
            /// These are Slang's mangled and readable names; SPIR-V's entry points, linkage names
            /// and named functions; and the names of a [described](crate::custom) dialect.
            pub fn symbols(&self) -> $crate::Result<Vec<$crate::Symbol<'_>>> {
                let $this = self;
                $crate::lookup::symbols($source)
            }

            /// Every top-level instruction with this name, in order. With an index, which a file
            /// of several pages has, only the pages of the candidates are read.
            pub fn find(
                &self,
                name: impl AsRef<[u8]>,
            ) -> $crate::Result<Vec<$crate::Definition<'_>>> {
                let ($this, $name) = (self, name.as_ref());
                $crate::lookup::find($source, $name, $candidates)
            }

            /// The one top-level instruction with this name.
            ///
            /// # Errors
            ///
            /// [`NotFound`](crate::ErrorKind::NotFound) if there is none, and
            /// [`Invalid`](crate::ErrorKind::Invalid) if there are several, all of which
            /// [`find`](Self::find) gives.
            pub fn symbol(&self, name: impl AsRef<[u8]>) -> $crate::Result<$crate::Definition<'_>> {
                $crate::lookup::only(self.find(&name)?, name.as_ref())
            }
        }
    };
}

pub(crate) use lookups;

lookups!(Module, |module| module, |name| None);
lookups!(Reader<'_>, |reader| reader, |name| reader
    .candidates(name)?);

pub(crate) fn symbols(source: &dyn Source) -> Result<Vec<Symbol<'_>>> {
    dialects::require_built(source.dialect())?;
    semantics::symbols(source, &*dialects::semantics(source)?)
}

/// Looks among `candidates`, or without an index among all top-level instructions.
pub(crate) fn find<'a>(
    source: &'a dyn Source,
    name: &[u8],
    candidates: Option<Vec<InstId>>,
) -> Result<Vec<Definition<'a>>> {
    dialects::require_built(source.dialect())?;
    let semantics = dialects::semantics(source)?;
    let (mut found, mut symbols) = (Vec::new(), Vec::new());
    let all = if candidates.is_none() {
        source.top_level()
    } else {
        InstRange::default()
    };
    for anchor in all.chain(candidates.into_iter().flatten()) {
        semantics.symbols_at(source, anchor, &mut symbols)?;
        found.extend(symbols.drain(..).filter(|symbol| symbol.name == name));
    }
    found.sort_by_key(|symbol| (symbol.inst, symbol.kind));
    found.dedup_by_key(|symbol| symbol.inst);
    let define = |symbol: Symbol<'a>| {
        Ok(Definition {
            source,
            symbol,
            inst: source.inst(symbol.inst)?,
        })
    };
    found.into_iter().map(define).collect()
}

pub(crate) fn only<'a>(found: Vec<Definition<'a>>, name: &[u8]) -> Result<Definition<'a>> {
    match found[..] {
        [definition] => Ok(definition),
        [] => Err(not_found(name, &[])),
        _ => {
            let message = format!("{} symbols are named '{}'", found.len(), Escaped(name));
            Err(Error::invalid(message))
        }
    }
}

/// Offers a few of `symbols` that start with `name`, as glslang's `f(vf3;` does for `f`.
pub(crate) fn not_found(name: &[u8], symbols: &[Symbol<'_>]) -> Error {
    const MAX_OFFERED: usize = 3;
    const MAX_LEN: usize = 200;
    let is_similar = |other: &&[u8]| {
        let start = other.get(..name.len());
        other.len() <= MAX_LEN && start.is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    let names = symbols.iter().map(|symbol| symbol.name);
    let similar: BTreeSet<_> = names.filter(is_similar).collect();
    let mut message = format!("no symbol is named '{}'", Escaped(name));
    for (at, other) in similar.into_iter().take(MAX_OFFERED).enumerate() {
        let lead = if at == 0 { "; similar:" } else { "," };
        message += &format!("{lead} '{}'", Escaped(other));
    }
    Error::new(ErrorKind::NotFound, message)
}
