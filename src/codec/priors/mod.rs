//! Priors: forms and a dictionary that reader and writer both know, so that no file stores them.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::form::read_all;
use super::shapes::Key;
use super::template::Template;
use crate::{Error, ErrorKind, Result};

/// The most forms in a set of priors. Each costs a reader 128 bytes of memory.
pub(crate) const MAX_FORMS: usize = 3000;

/// One set of priors. Nothing is worked out from its bytes until it is needed.
#[derive(Debug)]
pub(crate) struct Priors {
    pub id: u8,
    /// Forms as a page defines them, one after the other.
    forms: &'static [u8],
    /// A Zstandard dictionary for the slices of `sLin`, or nothing.
    #[cfg_attr(not(feature = "zstd"), expect(dead_code))]
    pub dictionary: &'static [u8],
    /// The weights and priors that the codec `max` starts from.
    #[cfg_attr(not(feature = "max"), expect(dead_code))]
    pub model: &'static [u8],
    templates: OnceLock<Vec<Template>>,
    numbers: OnceLock<HashMap<Key, u32>>,
}

/// The codec `max` cannot do without a model, and this one serves any dialect better than none.
static MODEL: &[u8] = match cfg!(feature = "max") {
    true => include_bytes!("1.max"),
    false => &[],
};

static BUILT_IN: [Priors; 2] = [
    Priors::new(0, &[], &[], MODEL),
    Priors::new(
        1,
        include_bytes!("1.forms"),
        include_bytes!("1.dict"),
        MODEL,
    ),
];

#[cfg(feature = "train")]
static TRAINED: [OnceLock<Priors>; 256] = [const { OnceLock::new() }; 256];

impl Priors {
    pub const fn new(
        id: u8,
        forms: &'static [u8],
        dictionary: &'static [u8],
        model: &'static [u8],
    ) -> Self {
        Self {
            id,
            forms,
            dictionary,
            model,
            templates: OnceLock::new(),
            numbers: OnceLock::new(),
        }
    }

    /// No forms and no dictionary.
    pub fn none() -> &'static Self {
        &BUILT_IN[0]
    }

    /// The priors that a header names.
    pub fn by_id(id: u8) -> Result<&'static Self> {
        let found = BUILT_IN.get(usize::from(id));
        #[cfg(feature = "train")]
        let found = found.or_else(|| TRAINED[usize::from(!id)].get());
        found.ok_or_else(|| {
            let message = format!("priors number {id} need a later release");
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// Makes priors known to this process, under the highest id that is free.
    #[cfg(feature = "train")]
    pub fn install(
        forms: Vec<u8>,
        dictionary: Vec<u8>,
        model: Option<Vec<u8>>,
    ) -> Result<&'static Self> {
        let (forms, dictionary) = (&*forms.leak(), &*dictionary.leak());
        let model = model.map_or(MODEL, |model| model.leak());
        let mut ids = (BUILT_IN.len() as u8..=u8::MAX).rev();
        let id = ids.find(|&id| {
            TRAINED[usize::from(!id)]
                .set(Self::new(id, forms, dictionary, model))
                .is_ok()
        });
        Self::by_id(id.ok_or_else(|| Error::invalid("no id is free for more priors"))?)
    }

    /// Room for all the forms.
    fn capacity(&self) -> usize {
        self.forms.len().min(MAX_FORMS)
    }

    #[inline]
    pub(super) fn templates(&self) -> &[Template] {
        self.templates.get_or_init(|| {
            let mut templates = Vec::with_capacity(self.capacity());
            for form in read_all(self.forms) {
                Template::push(&mut templates, &form);
            }
            templates
        })
    }

    /// The number of each form. No form occurs twice.
    #[inline]
    pub(super) fn numbers(&self) -> &HashMap<Key, u32> {
        self.numbers.get_or_init(|| {
            let mut numbers = HashMap::default();
            numbers.reserve(self.capacity());
            numbers.extend(read_all(self.forms).map(|form| Key::new(&form)).zip(1..));
            numbers
        })
    }
}
