//! Takes a coded page apart, up to where its instructions can be expanded.

use fearless_simd::Level;

use super::column;
use super::form::{Form, Traits};
use super::priors::Priors;
use super::template::{Template, Weight};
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
    /// 1 if it has children, or 0.
    parent: u32,
}

/// Holds the forms that a page defines, so that its shapes can point at them.
#[derive(Debug, Default)]
pub(crate) struct Forms(Vec<Template>);

/// A page whose shapes, tree and ids are known and valid.
#[derive(Debug)]
pub(crate) struct Page<'a> {
    pub(super) level: Level,
    /// The shape of each instruction, as a valid index.
    pub(super) tokens: Vec<u32>,
    pub(super) shapes: Vec<Shape<'a>>,
    pub tree: Tree,
    /// The index, or 0 for none, of each value that comes before the page's own.
    pub imports: Vec<u32>,
    /// The original id of each of the page's own values, if the module has ids.
    pub ids: Vec<u32>,
    /// The number of words and of references, without those of texts and lists.
    pub(super) words: usize,
    pub(super) refs: usize,
    /// The number of the page's own values.
    pub values: usize,
    /// The holes, and whatever follows them.
    pub(super) holes: &'a [u8],
    pub(super) strings: &'a [u8],
    pub(super) lists: &'a [u8],
}

/// The zeros that must follow the `sLin` slice, so that a vector can be loaded from any hole.
pub(crate) const SLACK: usize = 16;

impl<'a> Page<'a> {
    /// Reads `slices`, the first of which ends in [`SLACK`] bytes that are not part of it.
    pub fn parse(
        slices: Slices<&'a [u8]>,
        setting: &Setting,
        forms: &'a mut Forms,
    ) -> Result<Self> {
        let [padded, children, lists] = slices;
        let Setting {
            start, end, level, ..
        } = *setting;
        let mut input = Cursor(&padded[..padded.len() - SLACK]);
        let count = (end.head - start.head) as usize + (end.body - start.body) as usize;

        let mut tokens = Vec::new();
        column::read(level, &mut input, count, &mut tokens)?;
        let shapes = read_shapes(&mut input, zeros(&tokens), setting, forms)?;
        let ([words, hole_bytes, refs, values], parents) = resolve(&mut tokens, &shapes)?;

        let mut children = Cursor(children);
        let mut counts = Vec::new();
        column::read(level, &mut children, parents.len(), &mut counts)?;
        children.finish()?;
        let counts = counts.into_iter().map(|count| count.wrapping_add(1));
        let tree = Tree::walk(start, end, parents.into_iter().zip(counts))?;

        let import_count = input.varint()? as usize;
        let imports = read_ascending(level, &mut input, import_count)?;
        if imports.iter().fold(0, |max, &index| index.max(max)) > setting.insts {
            return Err(Error::malformed("an import lies outside the module"));
        }
        let ids = read_ascending(level, &mut input, if setting.has_ids { values } else { 0 })?;
        if ids.contains(&0) {
            return Err(Error::malformed("a value has the original id 0"));
        }
        let holes = &padded[padded.len() - SLACK - input.0.len()..];
        input.take(hole_bytes)?;
        Ok(Self {
            level,
            tokens,
            shapes,
            tree,
            imports,
            ids,
            words,
            refs,
            values,
            holes,
            strings: input.0,
            lists,
        })
    }

    /// Whether the first instruction has this op and layout, and nothing else: no type, no id.
    #[cfg(feature = "spirv")]
    pub fn starts_with(&self, op: u16, layout: crate::ir::layout::Layout) -> bool {
        let template = self.shapes[self.tokens[0] as usize].template;
        let extras = Traits::TYPED | Traits::VALUE | Traits::TEXT | Traits::LIST;
        (template.first_word as u16, template.layout) == (op, layout)
            && !template.traits.has(extras)
    }

    /// Appends the index of each of the page's own values.
    pub fn value_indices(&self, out: &mut Vec<u32>) {
        let mut next = out.len();
        out.resize(next + self.values + 1, 0);
        let mut tokens = self.tokens.iter();
        for range in self.tree.stream().flatten() {
            for (index, &token) in (range.start..range.end).zip(&mut tokens) {
                out[next] = index;
                next += self.shapes[token as usize].template.value as usize;
            }
        }
        out.pop();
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
    forms: &'a mut Forms,
) -> Result<Vec<Shape<'a>>> {
    let mut numbers = Vec::new();
    column::read(setting.level, input, count, &mut numbers)?;
    let new_forms = zeros(&numbers);
    forms.0.clear();
    forms.0.reserve(new_forms.min(input.0.len() / 2));
    for _ in 0..new_forms {
        forms.0.push(Template::new(&Form::read(input)?)?);
    }

    let (known, own) = (setting.priors.templates(), &forms.0[..]);
    let mut shapes = Vec::with_capacity(count);
    let (mut defined, mut typed) = (known.len(), 0);
    for &number in &numbers {
        defined += usize::from(number == 0);
        let at = if number == 0 {
            defined
        } else {
            number as usize
        } - 1;
        let (table, at) = if at < known.len() {
            (known, at)
        } else {
            (own, at - known.len())
        };
        let template = table
            .get(at)
            .ok_or_else(|| Error::malformed("a shape names no form"))?;
        typed += usize::from(template.type_in_shape);
        let parent = template.traits.has(Traits::PARENT).into();
        shapes.push(Shape {
            template,
            ty: 0,
            parent,
        });
    }

    numbers.clear();
    column::read(setting.level, input, typed, &mut numbers)?;
    numbers.push(0);
    let mut next = 0;
    for shape in &mut shapes {
        let takes = u32::from(shape.template.type_in_shape);
        shape.ty = shape.template.type_offset(numbers[next] * takes);
        next += takes as usize;
    }
    Ok(shapes)
}

/// Turns tokens into indices of shapes. Gives the fields of their summed [`Weight`], and the
/// positions of the parents.
fn resolve(tokens: &mut [u32], shapes: &[Shape<'_>]) -> Result<([usize; 4], Vec<u32>)> {
    let mut totals = [0; 4];
    let mut parents = vec![0; tokens.len() + 1];
    let (mut defined, mut position, mut parent_count) = (0, 0, 0);
    for batch in tokens.chunks_mut(Weight::BATCH) {
        let mut weight = 0;
        for token in batch {
            defined += u32::from(*token == 0);
            *token = std::hint::select_unpredictable(*token == 0, defined, *token) - 1;
            let Some(shape) = shapes.get(*token as usize) else {
                return Err(Error::malformed("a token names no shape"));
            };
            weight += shape.template.weight.0;
            parents[parent_count] = position;
            parent_count += shape.parent as usize;
            position += 1;
        }
        for (total, field) in totals.iter_mut().zip(Weight(weight).fields()) {
            *total += field;
        }
    }
    parents.truncate(parent_count);
    Ok((totals, parents))
}

/// Reads a column of numbers that are each coded against the successor of the one before.
fn read_ascending(level: Level, input: &mut Cursor<'_>, count: usize) -> Result<Vec<u32>> {
    let mut numbers = Vec::new();
    column::read(level, input, count, &mut numbers)?;
    let mut previous = 0_u32;
    for number in &mut numbers {
        previous = previous.wrapping_add(unzigzag(*number).wrapping_add(1));
        *number = previous;
    }
    Ok(numbers)
}
