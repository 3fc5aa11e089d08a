//! Finds the pointers and strings of a fossil blob by following its own layout nodes.
//!
//! The findings only steer the coding. Wrong or missing ones cost size and never exactness, so
//! whatever does not make sense is passed over.

use crate::bits::Bits;
use crate::slang::fossil::blob::{ROOT_POINTER, kind};

/// What is known about the words of a blob.
pub(super) struct Marks {
    /// Each leads to one of the `targets`.
    pub pointers: Bits,
    pub targets: Bits,
    /// Where strings start.
    pub texts: Bits,
}

/// Places count words.
enum Task {
    /// A value at a place, and its layout node.
    Value(usize, usize),
    Layout(usize),
}

struct Survey<'a> {
    words: &'a [[u8; 4]],
    marks: Marks,
    visited: Bits,
    tasks: Vec<Task>,
    /// How many more fields and elements may be visited. Layouts can nest and share without end.
    fuel: usize,
}

pub(super) fn survey(words: &[[u8; 4]]) -> Marks {
    let empty = || Bits::with_room(words.len());
    let mut survey = Survey {
        words,
        marks: Marks {
            pointers: empty(),
            targets: empty(),
            texts: empty(),
        },
        visited: empty(),
        tasks: Vec::new(),
        fuel: 4 * words.len(),
    };
    if let Some(root) = survey.follow(ROOT_POINTER / 4) {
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
        self.words.get(at).map(|&word| u32::from_le_bytes(word))
    }

    /// The offset or stride at `at`, if it is one of whole words.
    #[inline]
    fn length(&self, at: usize) -> Option<usize> {
        let bytes = self.word(at)?;
        bytes.is_multiple_of(4).then_some(bytes as usize / 4)
    }

    /// Where the pointer at `at` leads. There is a word before that place.
    #[inline]
    fn target(&self, at: usize) -> Option<usize> {
        let distance = self.word(at)? as i32;
        let target = at.wrapping_add_signed(distance as isize >> 2);
        let is_pointer = distance != 0 && distance % 4 == 0;
        (is_pointer && (1..self.words.len()).contains(&target)).then_some(target)
    }

    /// Marks the pointer at `at`, and gives its target.
    #[inline(always)]
    fn follow(&mut self, at: usize) -> Option<usize> {
        let target = self.target(at)?;
        self.marks.pointers.add(at);
        self.marks.targets.add(target);
        Some(target)
    }

    /// Gives `target` back the first time only.
    #[inline]
    fn visit(&mut self, target: usize) -> Option<usize> {
        (!self.visited.has(target)).then(|| {
            self.visited.add(target);
            target
        })
    }

    #[inline]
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
                self.follow_layout(at + 1)
            }
            kind::STRUCT | kind::TUPLE => {
                for field in 0..self.spend(self.word(at + 1)?)? {
                    self.follow_layout(at + 2 + 2 * field);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn variant(&mut self, at: usize) -> Option<()> {
        self.follow_layout(at - 1);
        self.push(at, self.target(at - 1)?)
    }

    /// Queues a value, unless it is a number.
    #[inline]
    fn push(&mut self, at: usize, layout: usize) -> Option<()> {
        if self.word(layout)? >= kind::STRING && at < self.words.len() {
            self.tasks.push(Task::Value(at, layout));
        }
        Some(())
    }

    #[inline]
    fn value(&mut self, at: usize, layout: usize) -> Option<()> {
        match self.word(layout)? {
            kind::STRUCT | kind::TUPLE => {
                for field in 0..self.spend(self.word(layout + 1)?)? {
                    self.field(at, layout + 2 + 2 * field);
                }
                Some(())
            }
            kind::POINTER => self.pointer(at, layout),
            _ => None,
        }
    }

    /// Visits the field that `link` describes. Most are pointers, which need no task of their own.
    #[inline(always)]
    fn field(&mut self, record: usize, link: usize) -> Option<()> {
        let (at, layout) = (record + self.length(link + 1)?, self.target(link)?);
        match self.word(layout)? {
            kind::POINTER => self.pointer(at, layout),
            _ => self.push(at, layout),
        }
    }

    #[inline(always)]
    fn pointer(&mut self, at: usize, layout: usize) -> Option<()> {
        // A pointer to something written before may lack a layout.
        let (target, layout) = (self.follow(at)?, self.target(layout + 1)?);
        let target = self.visit(target)?;
        self.object(target, layout)
    }

    /// Visits what a pointer leads to.
    #[inline(always)]
    fn object(&mut self, at: usize, layout: usize) -> Option<()> {
        match self.word(layout)? {
            kind::STRING => self.marks.texts.add(at),
            kind::VARIANT => self.variant(at)?,
            kind::OPTIONAL => self.push(at, self.target(layout + 1)?)?,
            kind::ARRAY | kind::DICTIONARY => {
                let (element, stride) = (self.target(layout + 1)?, self.length(layout + 2)?);
                for index in 0..self.spend(self.word(at - 1)?)? {
                    self.push(index.checked_mul(stride)?.checked_add(at)?, element);
                }
            }
            _ => self.push(at, layout)?,
        }
        Some(())
    }
}
