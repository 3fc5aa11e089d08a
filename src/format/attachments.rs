//! The directory of attachments, which starts their first page.

use std::ops::Range;

use super::bytes::{Cursor, put_bytes, put_varint};
use crate::ir::Role;
use crate::{Error, Result};

const ROLES: [Role; 3] = [Role::Content, Role::Debug, Role::Encoding];

/// Set beside the role's number if the attachment has the next page to itself.
const OWN_PAGE: u8 = 0x80;

/// Where the bytes of an attachment lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// After the directory, and compressed with it.
    Shared,
    /// In the next page that is not yet taken.
    OwnPage,
}

/// One attachment in a file.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub role: Role,
    pub page: usize,
    /// Its bytes in the decoded page.
    pub range: Range<usize>,
}

/// Makes the first page from attachments that are sorted by name.
pub(crate) fn write(attachments: &[(&str, Role, &[u8], Place)]) -> Vec<u8> {
    let mut page = Vec::new();
    put_varint(&mut page, attachments.len() as u64);
    for &(name, role, bytes, place) in attachments {
        put_bytes(&mut page, name.as_bytes());
        match place {
            Place::OwnPage => page.push(role as u8 | OWN_PAGE),
            Place::Shared => {
                page.push(role as u8);
                put_varint(&mut page, bytes.len() as u64);
            }
        }
    }
    for &(_, _, bytes, place) in attachments {
        if place == Place::Shared {
            page.extend_from_slice(bytes);
        }
    }
    page
}

/// Reads the directory from the first page, given the decoded sizes of the other pages.
pub(crate) fn read(first: &[u8], others: impl Iterator<Item = usize>) -> Result<Vec<Entry>> {
    let mismatch = || Error::malformed("the directory does not match the pages");
    let mut others = (1..).zip(others);
    let mut input = Cursor(first);
    let mut entries = Vec::<Entry>::new();
    for _ in 0..input.varint()? {
        let name = input.text()?;
        if entries.last().is_some_and(|last| *last.name >= *name) {
            return Err(Error::malformed("the attachments are not sorted by name"));
        }
        let flags = input.byte()?;
        let role = ROLES.get(usize::from(flags & !OWN_PAGE));
        let role = *role.ok_or_else(|| Error::malformed("an attachment has an unknown role"))?;
        let (page, len) = match flags & OWN_PAGE {
            0 => (0, input.varint()? as usize),
            _ => others.next().ok_or_else(mismatch)?,
        };
        let (name, range) = (name.to_owned(), 0..len);
        entries.push(Entry {
            name,
            role,
            page,
            range,
        });
    }
    for entry in entries.iter_mut().filter(|entry| entry.page == 0) {
        let start = first.len() - input.0.len();
        entry.range = start..start + input.take(entry.range.len())?.len();
    }
    input.finish()?;
    others.next().map_or(Ok(entries), |_| Err(mismatch()))
}
