//! Priors: forms and a dictionary that reader and writer both know, so that no file stores them.

use std::sync::OnceLock;

use super::form::Form;
use super::shapes::Table;
use super::template::Template;
use crate::format::bytes::Cursor;
use crate::{Error, ErrorKind, Result};

/// One set of priors. Nothing is worked out from its bytes until it is needed.
#[derive(Debug)]
pub(crate) struct Priors {
    pub id: u8,
    /// Forms as a page defines them, one after the other.
    forms: &'static [u8],
    /// A Zstandard dictionary for the slices of `sLin`, or nothing.
    pub dictionary: &'static [u8],
    templates: OnceLock<Vec<Template>>,
    table: OnceLock<Table>,
}

static BUILT_IN: [Priors; 1] = [Priors::new(0, &[], &[])];

impl Priors {
    pub const fn new(id: u8, forms: &'static [u8], dictionary: &'static [u8]) -> Self {
        Self {
            id,
            forms,
            dictionary,
            templates: OnceLock::new(),
            table: OnceLock::new(),
        }
    }

    /// No forms and no dictionary.
    pub fn none() -> &'static Self {
        &BUILT_IN[0]
    }

    /// The priors that a header names.
    pub fn by_id(id: u8) -> Result<&'static Self> {
        BUILT_IN.get(usize::from(id)).ok_or_else(|| {
            Error::new(
                ErrorKind::Unsupported,
                format!("priors number {id} need a later release"),
            )
        })
    }

    fn forms(&self) -> impl Iterator<Item = Form> {
        let mut input = Cursor(self.forms);
        std::iter::from_fn(move || {
            (!input.0.is_empty()).then(|| Form::read(&mut input).expect("priors are valid"))
        })
    }

    #[inline]
    pub(super) fn templates(&self) -> &[Template] {
        let compile = |form| Template::new(&form).expect("priors are valid");
        self.templates
            .get_or_init(|| self.forms().map(compile).collect())
    }

    #[inline]
    pub(super) fn table(&self) -> &Table {
        self.table
            .get_or_init(|| Table::of(&self.forms().collect::<Vec<_>>()))
    }
}
