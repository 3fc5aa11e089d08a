//! Named opaque data that rides along with a module.

/// What an attachment means for the program, and so for comparing modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Part of the program. Every comparison counts it.
    Content,
    /// Debug information, which a structural comparison can be told to leave out.
    Debug,
    /// How a foreign file was laid out. Only `==` counts it.
    Encoding,
}

/// The name, role and size of an attachment; [`Source::attachment`](super::Source::attachment)
/// gives its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachment<'a> {
    /// The name, unique in the module.
    pub name: &'a str,
    /// What the bytes mean for the program.
    pub role: Role,
    /// The number of bytes, uncompressed.
    pub len: usize,
}
