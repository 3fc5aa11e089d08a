//! What the opcodes of a module mean.

mod confirm;
#[rustfmt::skip]
pub(super) mod table;

use std::fmt;
use std::str::FromStr;

use crate::{Dialect, Error, ErrorKind, Op, Result, Source};
use table::OPS;

/// A release of Slang that wrote table IR, whose files do not say how they number their opcodes.
///
/// It parses from and displays as its version, such as `2025.6.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Release(u8);

impl Release {
    /// The releases whose opcodes are known, oldest first.
    pub const ALL: &[Self] = &[Self(0), Self(1), Self(2), Self(3)];
    const VERSIONS: [&str; 4] = ["2024.11", "2024.17", "2025.6.3", "2025.11.1"];

    /// The column of the opcode table. The first has the stable numbers.
    fn column(self) -> usize {
        usize::from(self.0) + 1
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::VERSIONS[usize::from(self.0)])
    }
}

impl FromStr for Release {
    type Err = Error;

    fn from_str(version: &str) -> Result<Self> {
        let known = Self::VERSIONS.iter().position(|&known| known == version);
        known.map(|index| Self::ALL[index]).ok_or_else(|| {
            let known = Self::VERSIONS.join(", ");
            let message = format!(
                "the known releases with table IR are {known}, not '{version}'; fossil IR needs none"
            );
            Error::new(ErrorKind::Unsupported, message)
        })
    }
}

/// How a module numbers its opcodes: the version of its [`Dialect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Numbering {
    /// The module has no instructions.
    Opaque,
    /// The numbers of fossil IR, which no release changes.
    Stable,
    /// Those of table IR, with the release whose structure the module has.
    Table(Option<Release>),
}

impl Numbering {
    pub fn of(dialect: &Dialect) -> Option<Self> {
        match dialect.version() {
            _ if dialect.name() != Dialect::SLANG => None,
            0 => Some(Self::Opaque),
            1 => Some(Self::Stable),
            2 => Some(Self::Table(None)),
            version => Some(Self::Table(Release::ALL.get(version as usize - 3).copied())),
        }
    }

    pub fn dialect(self) -> Dialect {
        let version = match self {
            Self::Opaque => 0,
            Self::Stable => 1,
            Self::Table(None) => 2,
            Self::Table(Some(release)) => 3 + u32::from(release.0),
        };
        Dialect::new(Dialect::SLANG, version)
    }

    /// The same numbering, with the release of table IR filled in if `source` bears one out.
    pub fn recognize(self, source: &dyn Source) -> Self {
        let fits = |release: &Release| {
            confirm::check(source, Opcodes::whole(release.column()))
                .is_ok_and(|found| found.pin_numbers())
        };
        match self {
            Self::Table(None) => Self::Table(Release::ALL.iter().copied().find(fits)),
            _ => self,
        }
    }
}

/// The family of an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OpClass {
    /// A type.
    Type,
    /// A literal.
    Constant,
    /// A fact about its parent. Decorations come before other children.
    Decoration,
    /// The last instruction of a block.
    Terminator,
    /// Anything else.
    Other,
}

/// A row of the opcode table: name, class, and the number in each column.
pub(super) struct Row(&'static str, OpClass, [u16; COLUMNS]);

const COLUMNS: usize = 1 + Release::ALL.len();
/// In a row, an opcode that a release lacks; in [`ROWS`], a number that it does not use.
const NONE: u16 = u16::MAX;

/// For each column, the row of each opcode.
static ROWS: [[u16; 1024]; COLUMNS] = {
    let mut rows = [[NONE; 1024]; COLUMNS];
    let mut cell = 0;
    while cell < OPS.len() * COLUMNS {
        let (row, column) = (cell / COLUMNS, cell % COLUMNS);
        if OPS[row].2[column] != NONE {
            rows[column][OPS[row].2[column] as usize] = row as u16;
        }
        cell += 1;
    }
    rows
};

/// The names of one module's opcodes.
///
/// Fossil IR has stable numbers, so all are named. Table IR does not tell its release: the import
/// recognizes one by the module's structure, which pins the numbers up to `ExportDecoration`.
/// Later ones may be those of a neighbouring release, and have no name until the caller
/// [names the release](Self::of_release).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcodes {
    column: usize,
    last_named: Op,
}

impl Opcodes {
    /// The opcodes of a module of this dialect. `None` for another IR, an opaque module, or table
    /// IR of a release that was not recognized.
    pub fn of(dialect: &Dialect) -> Option<Self> {
        match Numbering::of(dialect)? {
            Numbering::Stable => Some(Self::whole(0)),
            Numbering::Table(Some(release)) => {
                let column = release.column();
                Some(Self {
                    column,
                    last_named: Op(table::EXPORT_DECORATION[column]),
                })
            }
            Numbering::Table(None) | Numbering::Opaque => None,
        }
    }

    /// All opcodes of `release`, for table IR that it wrote. This reads every instruction, and
    /// fails if one does not fit that release.
    pub fn of_release(source: &dyn Source, release: Release) -> Result<Self> {
        super::require_instructions(source)?;
        if Numbering::of(source.dialect()) == Some(Numbering::Stable) {
            let message = format!("the module has fossil IR, which Slang {release} did not write");
            return Err(Error::new(ErrorKind::WrongDialect, message));
        }
        let opcodes = Self::whole(release.column());
        confirm::check(source, opcodes).map_err(|error| match error.kind() {
            ErrorKind::WrongDialect => {
                error.context(format_args!("the module is not from Slang {release}"))
            }
            _ => error,
        })?;
        Ok(opcodes)
    }

    fn whole(column: usize) -> Self {
        Self {
            column,
            last_named: Op(u16::MAX),
        }
    }

    /// The release, for table IR.
    pub fn release(self) -> Option<Release> {
        Release::ALL.get(self.column.checked_sub(1)?).copied()
    }

    /// The name of `op`, such as `IntLit`, if it is certain.
    pub fn name(self, op: Op) -> Option<&'static str> {
        self.row(op)
            .filter(|_| op <= self.last_named)
            .map(|row| row.0)
    }

    /// The opcode with this name, if it is certain.
    pub fn op(self, name: &str) -> Option<Op> {
        let mut ops = OPS
            .iter()
            .filter(|row| row.0 == name)
            .map(|row| Op(row.2[self.column]));
        ops.find(|&op| self.name(op).is_some())
    }

    /// The family of `op`.
    pub fn class(self, op: Op) -> Option<OpClass> {
        self.row(op).map(|row| row.1)
    }

    /// Whether `op` is only for debuggers and people: a debug instruction or a name hint.
    pub fn is_debug(self, op: Op) -> bool {
        self.is_debug_info(op) || self.is(op, table::NAME_HINT_DECORATION)
    }

    /// Whether `op` is one of the instructions that `-g` adds.
    pub(super) fn is_debug_info(self, op: Op) -> bool {
        self.row(op).is_some_and(|row| row.0.starts_with("Debug"))
    }

    /// Whether `op` has the `numbers` of one of the constants in [`table`].
    #[inline]
    pub(super) fn is(self, op: Op, numbers: [u16; COLUMNS]) -> bool {
        op.0 == numbers[self.column]
    }

    #[inline]
    fn row(self, op: Op) -> Option<&'static Row> {
        OPS.get(usize::from(*ROWS[self.column].get(usize::from(op.0))?))
    }
}
