//! What a dialect tells the encoder. Hints change a file's size, never its meaning.

use super::form::CONTEXTS;
use super::list::Refs;

/// How to code the instructions of one op. Lane 0 is the type and lane 1 the first operand word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpHint {
    /// A bit for each lane that takes few values, which are best made part of the form.
    pub(super) constants: u8,
    /// A bit for each lane that lies close to what it last held.
    pub(super) deltas: u8,
    /// Ops with the same context share their last values. 0 picks one by the op.
    context: u8,
    /// Whether references to it count from the start of its function.
    pub(super) scoped: bool,
    /// How its list codes references.
    pub(super) refs: Refs,
}

impl OpHint {
    pub const PLAIN: Self = Self {
        constants: 1,
        deltas: 0,
        context: 0,
        scoped: false,
        refs: Refs::Relative,
    };

    /// The context of the deltas of `op`. Dialects pick theirs from the top.
    #[inline]
    pub(super) fn context(&self, op: u16) -> usize {
        const BY_OP: u16 = CONTEXTS as u16 - 3;
        std::hint::select_unpredictable(self.context == 0, op % BY_OP, self.context.into()).into()
    }
}

#[cfg(feature = "spirv")]
impl OpHint {
    /// The operands at `positions` take few values.
    pub const fn constants(mut self, mut positions: &[u8]) -> Self {
        while let [position, rest @ ..] = positions {
            self.constants |= 2 << *position;
            positions = rest;
        }
        self
    }

    /// The operand at `position` lies close to its last value in `context`.
    pub const fn delta(mut self, position: u8, context: u8) -> Self {
        self.deltas |= 2 << position;
        self.context = context;
        self
    }

    /// The instruction is a variable or parameter, which is used all over its function.
    pub const fn scoped(mut self) -> Self {
        self.scoped = true;
        self
    }

    /// The operands are fields that each have their own meaning, however many they are.
    pub const fn fields(mut self) -> Self {
        self.refs = Refs::Absolute;
        self
    }
}

/// How to code the modules of one dialect.
#[derive(Debug)]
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
