//! What an entry is found by.

use std::fmt;

/// Keeps these hashes apart from every other use of BLAKE3.
const CONTEXT: &str = "irpack cache key 1";

/// The hash of all that decides what a module holds.
///
/// ```
/// use irpack::cache::Key;
///
/// let key = |flag, source| Key::builder("calc", "1.2").option(flag).input(source).finish();
/// assert_eq!(key("-O", "1 + 2"), key("-O", "1 + 2"));
/// assert_ne!(key("-O", "1 + 2"), key("-O1", " + 2"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(super) [u8; 32]);

impl Key {
    /// Starts the key of something that this version of `producer` makes.
    pub fn builder(producer: &str, version: &str) -> KeyBuilder {
        KeyBuilder::new()
            .field(b'P', producer.as_bytes())
            .field(b'V', version.as_bytes())
    }

    /// The key that `irpack cache put` and `get` make of their text. No built key equals it.
    pub fn from_text(text: impl AsRef<[u8]>) -> Self {
        KeyBuilder::new().field(b'T', text.as_ref()).finish()
    }

    pub(super) fn hex(&self) -> impl std::ops::Deref<Target = str> + use<> {
        blake3::Hash::from_bytes(self.0).to_hex()
    }
}

/// Writes 64 hexadecimal digits.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.hex())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({self})")
    }
}

/// Collects the fields of a [`Key`]. Their kinds, order and boundaries all count.
#[derive(Clone, Debug)]
#[must_use]
pub struct KeyBuilder(blake3::Hasher);

impl KeyBuilder {
    fn new() -> Self {
        Self(blake3::Hasher::new_derive_key(CONTEXT))
    }

    /// Adds a setting of the producer, such as one argument of its command line.
    pub fn option(self, option: impl AsRef<[u8]>) -> Self {
        self.field(b'O', option.as_ref())
    }

    /// Adds each of `options`.
    pub fn options(self, options: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        options.into_iter().fold(self, Self::option)
    }

    /// Adds the content of an input.
    pub fn input(self, content: impl AsRef<[u8]>) -> Self {
        self.field(b'I', content.as_ref())
    }

    /// The key of the fields so far.
    pub fn finish(&self) -> Key {
        Key(self.0.finalize().into())
    }

    fn field(mut self, kind: u8, bytes: &[u8]) -> Self {
        let len = (bytes.len() as u64).to_le_bytes();
        self.0.update(&[kind]).update(&len).update(bytes);
        self
    }
}
