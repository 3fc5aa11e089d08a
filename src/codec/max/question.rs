//! The questions that the model asks. Each has weights of its own.

/// The number of questions.
pub(super) const COUNT: usize = Question::NameStepBits as usize + 1;

/// What a decision is about. The order is that of the weights in the priors.
#[derive(Clone, Copy, Debug)]
pub(super) enum Question {
    /// Whether a segment is a page, and whether a zero byte ends a string.
    Framing,
    /// The length of a run of bytes.
    Length,
    LengthBits,

    ByteAsExpected,
    Byte,
    ByteInStartedMatch,
    ByteInBrokenMatch,

    OpAsGuide,
    Op,
    LargeOp,
    LargeOpBits,
    TagAsGuide,
    Tag,
    Number,
    NumberBits,

    IsListed,
    Class,
    IsBackward,
    OperandFirstGuess,
    OperandGuess,
    OperandListed,
    OperandStep,
    OperandStepBits,
    TypeFirstGuess,
    TypeGuess,
    TypeListed,
    TypeStep,
    TypeStepBits,
    NameFirstGuess,
    NameGuess,
    NameListed,
    NameStep,
    NameStepBits,
}
