//! Takes a coded page apart, up to where its instructions can be expanded.

use std::hint::select_unpredictable;

use fearless_simd::Level;

use super::column;
use super::form::Form;
use super::order::STEP;
use super::priors::Priors;
use super::template::{Places, Template, Weight};
use super::tree::Tree;
use crate::format::bytes::{Cursor, unzigzag};
use crate::format::header::{Boundary, Header};
use crate::{Error, Result};

/// The decoded slices of a page in `sLin`, `sLcr` and `sLeo`.
pub(crate) type Slices<T> = [T; 3];

/// What the decoder knows of a page before it reads it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub start: Boundary,
    pub end: Boundary,
    /// The last index in the module.
    pub insts: u32,
    pub has_ids: bool,
    pub priors: &'static Priors,
    pub level: Level,
}

impl Setting {
    pub fn new(header: &Header, page: usize, priors: &'static Priors, level: Level) -> Self {
        Self {
            start: header.boundary(page),
            end: header.boundary(page + 1),
            insts: header.insts() as u32,
            has_ids: header.has_ids,
            priors,
            level,
        }
    }
}

/// A form with a result type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape<'a> {
    pub template: &'a Template,
    /// What the shape adds to lane 0.
    pub ty: u32,
    /// The template's, one load nearer.
    pub places: Places,
}

/// What a [`Page`] borrows. It can serve one page after another.
#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// The forms that the page defines.
    forms: Vec<Template>,
    tokens: Vec<u32>,
    imports: Vec<u32>,
    ids: Vec<u32>,
    /// By shape.
    weights: Vec<Weight>,
    /// The positions of the instructions that have children.
    parents: Vec<u32>,
    /// A bit for each instruction that is a value.
    is_value: Vec<u8>,
    /// The column being read.
    numbers: Vec<u32>,
}

/// A page whose shapes, tree and ids are known and valid.
#[derive(Debug)]
pub(crate) struct Page<'a> {
    pub(super) level: Level,
    /// The shape of each instruction, as a valid index.
    pub(super) tokens: &'a [u32],
    pub(super) shapes: Vec<Shape<'a>>,
    /// A bit for each instruction that is a value, and then a byte more.
    pub(super) is_value: &'a [u8],
    pub tree: Tree,
    /// The index, or 0 for none, of each value that comes before the page's own.
    pub imports: &'a [u32],
    /// The original id of each of the page's own values if the module has ids, and then room to
    /// load a vector from any.
    pub ids: &'a [u32],
    /// The number of words and of references, without those of texts and lists.
    pub(super) words: usize,
    pub(super) refs: usize,
    /// The number of the page's own values.
    pub values: usize,
    /// The holes and the strings, each with all that follows it in the padded slice.
    pub(super) holes: &'a [u8],
    pub(super) strings: &'a [u8],
    pub(super) lists: &'a [u8],
}

/// The bytes that must follow the `sLin` slice, so that a vector can be loaded from any part of it.
pub(crate) const SLACK: usize = 32;

impl<'a> Page<'a> {
    /// Reads `slices`, the first of which ends in [`SLACK`] bytes that are not part of it.
    pub fn parse(
        slices: Slices<&'a [u8]>,
        setting: &Setting,
        buffers: &'a mut Buffers,
    ) -> Result<Self> {
        let [padded, children, lists] = slices;
        let Setting {
            start, end, level, ..
        } = *setting;
        let Buffers {
            forms,
            tokens,
            imports,
            ids,
            weights,
            parents,
            is_value,
            numbers,
        } = buffers;
        let mut input = Cursor(&padded[..padded.len() - SLACK]);
        let count = (end.head - start.head) as usize + (end.body - start.body) as usize;

        column::read(level, &mut input, count, tokens)?;
        let shapes = read_shapes(&mut input, zeros(tokens), setting, forms, numbers)?;
        weights.clear();
        weights.extend(shapes.iter().map(|shape| shape.template.weight));
        let totals = resolve(tokens, weights, parents, is_value);
        let [words, hole_bytes, refs, values] =
            totals.ok_or_else(|| Error::malformed("a token names no shape"))?;

        let mut children = Cursor(children);
        column::read(level, &mut children, parents.len(), numbers)?;
        children.finish()?;
        let counts = numbers.iter().map(|count| count.wrapping_add(1));
        let tree = Tree::walk(start, end, parents.iter().copied().zip(counts))?;

        let import_count = input.varint()? as usize;
        read_ascending(level, &mut input, import_count, imports)?;
        if imports.iter().fold(0, |max, &index| index.max(max)) > setting.insts {
            return Err(Error::malformed("an import lies outside the module"));
        }
        read_ascending(
            level,
            &mut input,
            if setting.has_ids { values } else { 0 },
            ids,
        )?;
        if ids.contains(&0) {
            return Err(Error::malformed("a value has the original id 0"));
        }
        ids.extend([0; STEP]);
        let holes = &padded[padded.len() - SLACK - input.0.len()..];
        input.take(hole_bytes)?;
        let strings = &holes[hole_bytes..];
        Ok(Self {
            level,
            tokens,
            shapes,
            is_value,
            tree,
            imports,
            ids,
            words,
            refs,
            values,
            holes,
            strings,
            lists,
        })
    }

    /// Whether the first instruction has this op and layout, and nothing else: no type, no id.
    #[cfg(feature = "spirv")]
    pub fn starts_with(&self, op: u16, layout: crate::ir::layout::Layout) -> bool {
        let template = self.shapes[self.tokens[0] as usize].template;
        use super::form::Traits;
        let extras = Traits::TYPED | Traits::VALUE | Traits::TEXT | Traits::LIST;
        (template.first_word as u16, template.layout) == (op, layout.0)
            && !template.traits.has(extras)
    }
}

fn zeros(numbers: &[u32]) -> usize {
    numbers
        .iter()
        .map(|&number| u32::from(number == 0))
        .sum::<u32>() as usize
}

/// Reads `count` shapes and the forms that they introduce.
fn read_shapes<'a>(
    input: &mut Cursor<'_>,
    count: usize,
    setting: &Setting,
    forms: &'a mut Vec<Template>,
    numbers: &mut Vec<u32>,
) -> Result<Vec<Shape<'a>>> {
    column::read(setting.level, input, count, numbers)?;
    forms.clear();
    for _ in 0..zeros(numbers) {
        Template::push(forms, &Form::read(input)?)?;
    }

    let (known, own) = (setting.priors.templates(), &forms[..]);
    let mut shapes = Vec::with_capacity(count);
    let (mut defined, mut typed) = (known.len(), 0);
    for &number in &*numbers {
        defined += usize::from(number == 0);
        let at = select_unpredictable(number == 0, defined, number as usize) - 1;
        let (table, at) = select_unpredictable(
            at < known.len(),
            (known, at),
            (own, at.wrapping_sub(known.len())),
        );
        let template = table
            .get(at)
            .ok_or_else(|| Error::malformed("a shape names no form"))?;
        typed += usize::from(template.type_in_shape);
        shapes.push(Shape {
            template,
            ty: 0,
            places: template.places,
        });
    }

    column::read(setting.level, input, typed, numbers)?;
    numbers.push(0);
    let mut next = 0;
    for shape in &mut shapes {
        let takes = shape.template.type_in_shape;
        shape.ty = shape
            .template
            .type_offset(select_unpredictable(takes, numbers[next], 0));
        next += usize::from(takes);
    }
    Ok(shapes)
}

/// Turns tokens into indices of shapes, and notes the parents and the values. Gives the numbers
/// of words, hole bytes, references and values.
#[inline(never)]
fn resolve(
    tokens: &mut [u32],
    weights: &[Weight],
    parents: &mut Vec<u32>,
    is_value: &mut Vec<u8>,
) -> Option<[usize; 4]> {
    let (mut totals, mut defined) = ([0; 4], 0);
    parents.clear();
    is_value.clear();
    for (start, batch) in (0..)
        .step_by(Weight::BATCH)
        .zip(tokens.chunks_mut(Weight::BATCH))
    {
        let (mut sum, mut flags) = (0_u64, 0);
        for token in &mut *batch {
            defined += u32::from(*token == 0);
            *token = select_unpredictable(*token == 0, defined, *token) - 1;
            let Weight(weight) = *weights.get(*token as usize)?;
            sum = sum.wrapping_add(weight);
            flags = flags >> 1 | weight & Weight::FLAGS;
        }
        flags >>= Weight::BATCH - batch.len();
        let (values, mut is_parent) = (flags as u32, (flags >> 32) as u32);
        is_value.extend(values.to_le_bytes());
        totals[3] += values.count_ones() as usize;
        for (total, size) in totals.iter_mut().zip(Weight(sum).sizes()) {
            *total += size;
        }
        while is_parent != 0 {
            parents.push(start + is_parent.trailing_zeros());
            is_parent &= is_parent - 1;
        }
    }
    is_value.push(0);
    Some(totals)
}

/// Reads a column of numbers that are each coded against the successor of the one before.
fn read_ascending(
    level: Level,
    input: &mut Cursor<'_>,
    count: usize,
    numbers: &mut Vec<u32>,
) -> Result<()> {
    column::read(level, input, count, numbers)?;
    // Two passes, since only the first can use vectors.
    for number in &mut *numbers {
        *number = unzigzag(*number).wrapping_add(1);
    }
    let mut sum = 0_u32;
    for number in numbers {
        sum = sum.wrapping_add(*number);
        *number = sum;
    }
    Ok(())
}
