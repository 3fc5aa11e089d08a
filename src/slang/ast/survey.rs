//! Finds the pointers and strings of a fossil blob by following its own layout nodes.
//!
//! The findings only steer the coding. Wrong or missing ones cost size and never exactness, so
//! whatever does not make sense is passed over.

use crate::slang::fossil::blob::{Blob, ROOT_POINTER, kind};

/// What is known about one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks(u8);

impl Marks {
    /// It leads to a word that is a [`Self::TARGET`].
    pub const POINTER: u8 = 1;
    pub const TARGET: u8 = 2;
    /// What starts here has been visited.
    const VISITED: u8 = 4;
    /// A string starts here.
    pub const TEXT: u8 = 8;

    #[inline]
    pub fn has(self, mark: u8) -> bool {
        self.0 & mark != 0
    }
}

enum Task {
    /// A value at a place, and its layout node.
    Value(usize, usize),
    Layout(usize),
}

struct Survey<'a> {
    blob: Blob<'a>,
    marks: Vec<Marks>,
    tasks: Vec<Task>,
    /// How many more fields and elements may be visited. Layouts can nest and share without end.
    fuel: usize,
}

/// The marks of each word of `blob`.
pub(super) fn survey(blob: Blob<'_>) -> Vec<Marks> {
    let words = blob.0.data.len() / 4;
    let marks = vec![Marks::default(); words];
    let mut survey = Survey {
        blob,
        marks,
        tasks: Vec::new(),
        fuel: 4 * words,
    };
    if let Some(root) = survey.follow(ROOT_POINTER) {
        survey.variant(root);
    }
    while let Some(task) = survey.tasks.pop() {
        match task {
            Task::Value(at, layout) => survey.value(at, layout),
            Task::Layout(at) => survey.layout(at),
        };
    }
    survey.marks
}

impl Survey<'_> {
    #[inline]
    fn word(&self, at: usize) -> Option<u32> {
        Some(u32::from_le_bytes(
            *self.blob.0.data.get(at..)?.first_chunk()?,
        ))
    }

    #[inline]
    fn target(&self, at: usize) -> Option<usize> {
        let target = self.blob.pointer(at).ok()??;
        ((at | target).is_multiple_of(4) && target / 4 < self.marks.len()).then_some(target)
    }

    /// Marks the pointer at `at`, and gives its target.
    #[inline]
    fn follow(&mut self, at: usize) -> Option<usize> {
        let target = self.target(at)?;
        self.marks[at / 4].0 |= Marks::POINTER;
        self.marks[target / 4].0 |= Marks::TARGET;
        Some(target)
    }

    /// Gives `target` back the first time only.
    #[inline]
    fn visit(&mut self, target: usize) -> Option<usize> {
        let marks = &mut self.marks[target / 4];
        let seen = marks.has(Marks::VISITED);
        marks.0 |= Marks::VISITED;
        (!seen).then_some(target)
    }

    fn follow_layout(&mut self, at: usize) {
        if let Some(node) = self.follow(at).and_then(|node| self.visit(node)) {
            self.tasks.push(Task::Layout(node));
        }
    }

    fn spend(&mut self, count: u32) -> Option<usize> {
        self.fuel = self.fuel.checked_sub(count as usize)?;
        Some(count as usize)
    }

    fn layout(&mut self, at: usize) -> Option<()> {
        match self.word(at)? {
            kind::ARRAY | kind::DICTIONARY | kind::OPTIONAL | kind::POINTER => {
                self.follow_layout(at + 4)
            }
            kind::STRUCT | kind::TUPLE => {
                for field in 0..self.spend(self.word(at + 4)?)? {
                    self.follow_layout(at + 8 + 8 * field);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn variant(&mut self, at: usize) -> Option<()> {
        self.follow_layout(at - 4);
        self.push(at, self.target(at - 4)?)
    }

    /// Queues a value, unless it is a number.
    #[inline]
    fn push(&mut self, at: usize, layout: usize) -> Option<()> {
        if self.word(layout)? >= kind::STRING && at < self.blob.0.data.len() {
            self.tasks.push(Task::Value(at, layout));
        }
        Some(())
    }

    fn value(&mut self, at: usize, layout: usize) -> Option<()> {
        match self.word(layout)? {
            kind::STRUCT | kind::TUPLE => {
                for field in 0..self.spend(self.word(layout + 4)?)? {
                    let link = layout + 8 + 8 * field;
                    if let Some(field) = self.target(link) {
                        self.push(at.checked_add(self.word(link + 4)? as usize)?, field);
                    }
                }
                Some(())
            }
            kind::POINTER => {
                // A pointer to something written before may lack a layout.
                let (target, layout) = (self.follow(at)?, self.target(layout + 4)?);
                let target = self.visit(target)?;
                self.object(target, layout)
            }
            _ => None,
        }
    }

    /// Visits what a pointer leads to.
    fn object(&mut self, at: usize, layout: usize) -> Option<()> {
        match self.word(layout)? {
            kind::STRING => self.marks[at / 4].0 |= Marks::TEXT,
            kind::VARIANT => self.variant(at)?,
            kind::OPTIONAL => self.push(at, self.target(layout + 4)?)?,
            kind::ARRAY | kind::DICTIONARY => {
                let (element, stride) = (self.target(layout + 4)?, self.word(layout + 8)?);
                for index in 0..self.spend(self.word(at - 4)?)? {
                    self.push(
                        index.checked_mul(stride as usize)?.checked_add(at)?,
                        element,
                    );
                }
            }
            _ => self.push(at, layout)?,
        }
        Some(())
    }
}
