//! What a dialect tells the encoder. Hints change a file's size, never its meaning.

use super::form::LANES;
use super::lanes::{Head, Role};
use super::list::Refs;

/// How to code the instructions of one op. Lane 0 is the type and lane 1 the first operand word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpHint {
    /// The flags of each lane's [`Role`].
    pub(super) roles: [u8; LANES],
    /// What its instructions have in their [`Head`]s: a context, and whether they are scoped.
    pub(super) head: Head,
    /// All ones in the context, unless `head` gives one.
    pub(super) context_by_op: Head,
    /// How its list codes references.
    pub(super) refs: Refs,
}

impl OpHint {
    pub const PLAIN: Self = Self {
        roles: [Role::CONSTANT as u8, 0, 0, 0, 0, 0, 0, 0],
        head: Head(0),
        context_by_op: Head(u32::MAX << Head::CONTEXT_SHIFT),
        refs: Refs::Relative,
    };
}

#[cfg(feature = "spirv")]
impl OpHint {
    /// The operands at `positions` take few values.
    pub const fn constants(mut self, mut positions: &[u8]) -> Self {
        while let [position, rest @ ..] = positions {
            self.roles[1 + *position as usize] |= (Role::CONSTANT | Role::OFTEN_ZERO) as u8;
            positions = rest;
        }
        self
    }

    /// The operand at `position` lies close to its last value in `context`, which ops can share.
    pub const fn delta(mut self, position: u8, context: u8) -> Self {
        self.roles[1 + position as usize] |= Role::DELTA as u8;
        self.head.0 |= (context as u32) << Head::CONTEXT_SHIFT;
        self.context_by_op = Head(0);
        self
    }

    /// The instruction is a variable or parameter, which is used all over its function.
    pub const fn scoped(mut self) -> Self {
        self.head.0 |= Head::SCOPED;
        self
    }

    /// The operands are fields that each have their own meaning, however many they are.
    pub const fn fields(mut self) -> Self {
        self.refs = Refs::Absolute;
        self
    }
}

/// How to code the modules of one dialect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hints {
    /// By op. Ops past the end are [`OpHint::PLAIN`].
    pub ops: &'static [OpHint],
    /// The id of the priors that suit the dialect, or 0.
    pub priors: u8,
    /// The instructions in a page, unless the options say otherwise.
    pub page_size: u32,
}

impl Hints {
    /// For a dialect of which nothing is known.
    pub const NEUTRAL: Self = Self {
        ops: &[],
        priors: 0,
        page_size: 6144,
    };

    #[inline]
    pub(super) fn op(&self, op: u16) -> &OpHint {
        self.ops.get(usize::from(op)).unwrap_or(&OpHint::PLAIN)
    }
}
