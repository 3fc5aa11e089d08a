//! Serde values as attachments.

use serde::{Deserialize, Serialize};

use crate::ir::Role;
use crate::{Error, Module, Result, Source};

impl Module {
    /// Attaches a serde value, in postcard's encoding, for
    /// [`attached_value`] to read back.
    ///
    /// Attachments are compared by their bytes, so prefer sorted maps to hashed ones.
    pub fn attach_value<T: Serialize + ?Sized>(
        &mut self,
        name: &str,
        role: Role,
        value: &T,
    ) -> Result<()> {
        let bytes = postcard::to_stdvec(value)
            .map_err(|cause| Error::invalid(format!("attachment `{name}`: {cause}")))?;
        self.attach(name, role, bytes);
        Ok(())
    }
}

/// The value that [`Module::attach_value`] stored under `name`, if
/// any. Of a lazy module it reads only that attachment, and the value may borrow from it.
///
/// ```
/// use irpack::ir::Role;
/// use irpack::{Builder, Dialect, custom};
///
/// let mut module = Builder::new(Dialect::new("calc", 1)).finish()?;
/// module.attach_value("flags", Role::Content, &("-O2", 7))?;
/// assert_eq!(custom::attached_value(&module, "flags")?, Some(("-O2", 7)));
/// # Ok::<(), irpack::Error>(())
/// ```
pub fn attached_value<'a, T: Deserialize<'a>>(
    source: &'a dyn Source,
    name: &str,
) -> Result<Option<T>> {
    let Some(bytes) = source.attachment(name)? else {
        return Ok(None);
    };
    let cause = match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => return Ok(Some(value)),
        Ok((_, rest)) => format!("{} bytes are left over", rest.len()),
        Err(cause) => cause.to_string(),
    };
    Err(Error::malformed(format!(
        "attachment `{name}` holds no value of the expected type: {cause}"
    )))
}
