//! The model of flat pages: of ops, tags, strings and numbers. `refs` adds that of references.
//!
//! Each instruction has a *guide*: an earlier one that came after much the same, and that it is
//! expected to be like.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::coder::Coder;
use super::field::{self, Field, Tag};
use super::mixer::{Mixer, hash, magnitude, mix};
use super::question::Question;
use super::refs::Names;
use super::text::Text;
use super::values::{ValueId, Values};
use crate::format::bytes::{Cursor, put_varint, unzigzag, zigzag};
use crate::{Error, Result};

/// A field of an earlier instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Past {
    pub tag: Tag,
    /// The word of a number, or the place of a string in the history.
    pub word: u32,
    pub value: ValueId,
    /// How far a number or name was from the last.
    pub step: u32,
}

/// The numbers of one place in one op.
#[derive(Clone, Copy, Debug, Default)]
struct Series {
    last: u32,
    /// The bits that steps from the last number would have saved of late.
    gain: i32,
}

/// What is known of the instruction that is being coded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Current {
    /// Its op, as it is written.
    pub op: u32,
    /// Hashes of the op and, for each field so far: its tag; all of it; the type of its value; all
    /// of it, but only the type of a value that is just passed on.
    pub tags: u32,
    pub content: u32,
    pub types: u32,
    pub shape: u32,
    /// The last number among its operands, the first and last value, and its type.
    pub number: u32,
    pub first: ValueId,
    pub last: ValueId,
    pub ty: ValueId,
    /// The current field's op, tag and position.
    pub site: u32,
    /// The guide's field, if that has the same tag.
    pub guide: Past,
}

/// All that is learned from one slice, with the coder that it drives.
pub(super) struct Model<'m, C> {
    pub mixer: Mixer<'m, C>,
    pub text: Text,
    /// All that has been coded, and the length at which that ends.
    pub out: Vec<u8>,
    len: usize,
    pub values: Values,
    pub names: Names,
    pub now: Current,
    /// The op of each instruction so far, and the place of its first field. The first is none.
    insts: Vec<(u32, u32)>,
    fields: Vec<Past>,
    /// The guide's place in `insts`, or 0.
    guide: usize,
    /// The instruction that last came after each history.
    successors: HashMap<u32, u32>,
    series: HashMap<u32, Series>,
    /// A bit for each op, and for each number and reference, that was not as the guide's.
    pub op_misses: u32,
    pub misses: u32,
    /// The last op, and the hashes of the last two, three, and so on.
    pub ops: [u32; 6],
    /// The previous instruction.
    pub before: Current,
    /// The parents whose children are to come: the op, and how many are left.
    pub parents: VecDeque<(u32, u32)>,
}

impl<'m, C: Coder> Model<'m, C> {
    /// The model for `len` bytes.
    pub fn new(coder: C, trained: &'m [u8], len: usize) -> Self {
        Self {
            mixer: Mixer::new(coder, trained, len),
            text: Text::new(len),
            out: Vec::with_capacity(len),
            len,
            values: Values::default(),
            names: Names::default(),
            now: Current::default(),
            insts: vec![(0, 0)],
            fields: vec![Past::default()],
            guide: 0,
            successors: HashMap::default(),
            series: HashMap::default(),
            op_misses: !0,
            misses: !0,
            ops: [0; 6],
            before: Current::default(),
            parents: VecDeque::new(),
        }
    }

    /// The number of the current instruction.
    pub fn time(&self) -> u32 {
        self.insts.len() as u32
    }

    /// Fails unless the coding is sound so far, and `more` bytes can follow.
    #[inline]
    pub fn check(&self, more: usize) -> Result<()> {
        if self.out.len() + more > self.len {
            return Err(Error::malformed("a slice decodes to too many bytes"));
        }
        self.mixer.coder.check()
    }

    /// Codes the page at the start of `input`, which for a decoder is empty.
    pub fn page(&mut self, input: &mut Cursor<'_>) -> Result<()> {
        self.values.start_page();
        self.names.start_page();
        self.parents.clear();
        loop {
            let op = self.op(field::number_of(wanted(input, field::read_op)))?;
            put_varint(&mut self.out, op);
            if op == 0 {
                return self.check(0);
            }
            self.follow(op);
            self.fields(op, input)?;
        }
    }

    /// A hash of the instruction whose children are being coded, or 0.
    fn parent(&self) -> u32 {
        self.parents
            .front()
            .map_or(0, |&(op, left)| hash!(op, left.min(3)))
    }

    /// Codes the number that starts an instruction, or ends the page.
    fn op(&mut self, wanted: u32) -> Result<u32> {
        let (values, ops, guess) = (&self.values, self.ops, self.insts[self.guide].0);
        let ahead = self.names.look_ahead(values);
        let [top, below] = [0, 1].map(|depth| values.unused(depth));
        let contexts = [
            0,
            hash!(ops[0], self.parent()),
            ops[1],
            ops[3],
            hash!(guess, self.op_misses & 15, self.misses & 3),
            hash!(ops[0], values.type_of(top), values.type_of(below)),
            hash!(ops[0], ahead),
            self.before.shape,
        ];
        let guessed = contexts.map(|context| mix(context, guess));
        if self.op_misses & 0xff == 0
            && self
                .mixer
                .flag(Question::OpAsGuide, &guessed, wanted == guess)
        {
            return Ok(guess);
        }
        match self
            .mixer
            .byte(Question::Op, &contexts, wanted.min(255) as u8)
        {
            255 => {
                let questions = [Question::LargeOp, Question::LargeOpBits];
                let op = self
                    .mixer
                    .number(questions, &contexts, 17, guess, wanted.into())?;
                field::op_of(op).map(field::number_of)
            }
            op => Ok(op.into()),
        }
    }

    /// Enters an instruction into the history, and finds its guide.
    fn follow(&mut self, op: u32) {
        let is_hit = op == self.insts[self.guide].0;
        self.op_misses = self.op_misses << 1 | u32::from(!is_hit);
        let ops = self.ops;
        self.ops = std::array::from_fn(|at| if at == 0 { op } else { mix(ops[at - 1], op) });

        let histories = [
            hash!(op, self.before.content, ops[1], 1),
            hash!(self.ops[5], 2),
            hash!(self.ops[2], 3),
            hash!(op, 4),
        ];
        let time = self.time();
        let found = histories.map(|history| self.successors.insert(history, time));
        // A guide that has been right gives way only to a long history, and soon to none.
        let tried = match self.op_misses & 3 {
            _ if !is_hit => found.len(),
            0 => 0,
            _ => 1,
        };
        match found[..tried].iter().flatten().find(|&&found| found < time) {
            Some(&found) => self.guide = found as usize,
            None => self.guide *= usize::from(is_hit),
        }
        self.insts.push((op, self.fields.len() as u32));
    }

    /// Codes the rest of an instruction.
    fn fields(&mut self, op: u32, input: &mut Cursor<'_>) -> Result<()> {
        self.now = Current {
            op,
            tags: op,
            content: op,
            types: op,
            shape: op,
            ..Current::default()
        };
        let (mut at, mut children) = (self.insts[self.guide].1 as usize, 0);
        for position in 0_u32.. {
            self.check(0)?;
            let wanted = wanted(input, Field::next).unwrap_or_default();
            let guide = self.fields[at];
            at += usize::from(guide.tag != Tag::End);
            let tag = self.tag(guide.tag, wanted.tag)?;
            let place = position.min(12) * u32::from(tag.is_operand());
            self.now.site = hash!(op, tag, place);
            self.now.guide = if guide.tag == tag {
                guide
            } else {
                Past::default()
            };
            self.now.tags = mix(self.now.tags, tag as u32);
            let past = match tag {
                Tag::End => break,
                Tag::Str | Tag::Blob => self.string(tag, wanted.bytes)?,
                Tag::U32 | Tag::Word | Tag::I64 | Tag::F64 | Tag::Children => {
                    self.number(tag, wanted.number)?
                }
                _ => self.reference(tag, wanted.number as u32)?,
            };
            if tag == Tag::Children {
                children = past.word;
            }
            self.fields.push(past);
        }
        Field::default().write(&mut self.out);
        self.fields.push(Past::default());

        self.before = self.now;
        self.guide += usize::from(self.guide != 0);
        if let Some((_, left)) = self.parents.front_mut() {
            *left -= 1;
        }
        self.parents.pop_front_if(|(_, left)| *left == 0);
        if children > 0 {
            self.parents.push_back((op, children));
        }
        Ok(())
    }

    /// Codes the tag of a field, where the guide has `guess`.
    fn tag(&mut self, guess: Tag, wanted: Tag) -> Result<Tag> {
        let Current {
            tags,
            number,
            types,
            ..
        } = self.now;
        let (last, has_guide) = (self.fields[self.fields.len() - 1].tag, self.guide != 0);
        let contexts = [
            hash!(last, has_guide, guess),
            tags,
            hash!(tags, number),
            hash!(types, tags, self.parent()),
        ];
        let guessed = contexts.map(|context| mix(context, guess as u32));
        if has_guide
            && self
                .mixer
                .flag(Question::TagAsGuide, &guessed, wanted == guess)
        {
            return Ok(guess);
        }
        Tag::new(
            self.mixer
                .nibble(Question::Tag, &contexts, [0; 2], 4, wanted as u32),
        )
    }

    /// Codes a string or blob. After each zero byte, a flag tells whether that ends it.
    fn string(&mut self, tag: Tag, wanted: &[u8]) -> Result<Past> {
        let (start, mut content) = (self.text.history.len(), 0);
        self.text.start(self.now.op, self.now.guide.word as usize);
        for at in 0.. {
            self.check(at)?;
            let next = wanted.get(at);
            let byte = self.text.byte(&mut self.mixer, *next.unwrap_or(&0));
            if byte == 0
                && self
                    .mixer
                    .flag(Question::Framing, &[tag as u32], next.is_none())
            {
                break;
            }
            content = mix(content, byte.into());
        }
        let bytes = &self.text.history[start..self.text.history.len() - 1];
        Field {
            tag,
            number: 0,
            bytes,
        }
        .write(&mut self.out);
        self.now.content = mix(self.now.content, content);
        self.now.shape = mix(self.now.shape, content);
        Ok(Past {
            tag,
            word: start as u32,
            ..Past::default()
        })
    }

    /// Codes a number, or its step from the last of its series where that has been paying.
    fn number(&mut self, tag: Tag, wanted: u64) -> Result<Past> {
        let now = &mut self.now;
        // The number before often tells what this one means, as a decoration does.
        let key = hash!(now.site, now.number);
        let series = self.series.entry(key).or_default();
        let (last, is_wide) = (series.last, matches!(tag, Tag::I64 | Tag::F64));
        let by_step = series.gain > 4 && !is_wide;
        let like = if by_step {
            now.guide.step
        } else {
            now.guide.word
        };
        let step_to = |number: u64| zigzag((number as u32).wrapping_sub(last));
        let contexts = [
            hash!(self.misses & 7, self.op_misses & 1),
            now.site,
            hash!(now.site, now.types),
            hash!(now.site, like),
            hash!(key, last),
            hash!(key, self.before.shape),
            hash!(key, self.ops[2], self.fields[self.fields.len() - 1].step),
        ];
        let mut number = self.mixer.number(
            [Question::Number, Question::NumberBits],
            &contexts.map(|context| context.wrapping_add(by_step.into())),
            if is_wide { u64::BITS } else { u32::BITS },
            like,
            if by_step {
                step_to(wanted).into()
            } else {
                wanted
            },
        )?;
        if by_step {
            number = last.wrapping_add(unzigzag(number as u32)).into();
        }
        Field::new(tag, number).write(&mut self.out);

        let (word, step) = (number as u32 ^ (number >> 32) as u32, step_to(number));
        if word != last {
            let gain = magnitude(word) as i32 - magnitude(step) as i32 - 1;
            *series = Series {
                last: word,
                gain: (series.gain + gain).clamp(-16, 32),
            };
        }
        self.misses = self.misses << 1 | u32::from(word != now.guide.word);
        if tag.is_operand() {
            (now.number, now.content, now.shape) =
                (word, mix(now.content, word), mix(now.shape, word));
        }
        Ok(Past {
            tag,
            word,
            step,
            ..Past::default()
        })
    }
}

/// What `read` finds in an encoder's input, which is valid, or nothing in a decoder's.
#[inline]
fn wanted<'a, T>(
    input: &mut Cursor<'a>,
    read: impl Fn(&mut Cursor<'a>) -> Result<Option<T>>,
) -> Option<T> {
    if input.0.is_empty() {
        None
    } else {
        read(input).ok()?
    }
}
