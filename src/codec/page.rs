//! Takes a coded page apart, up to where its instructions can be expanded.

use std::hint::select_unpredictable;

use fearless_simd::Level;

use super::column;
use super::form::Form;
use super::priors::Priors;
use super::template::{self, ShapeType, Steps, Template};
use super::tokens::{self, Survey};
use super::tree::Tree;
use super::vector::STEP;
use crate::format::bytes::Cursor;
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
    /// What the shape adds to the first two words, once the page is being expanded.
    pub head: [u32; 2],
    /// These are the template's, one load nearer.
    pub steps: Steps,
    pub ty: ShapeType,
}

/// What a [`Page`] borrows. It can serve one page after another.
#[derive(Debug, Default)]
pub(crate) struct Buffers {
    /// The forms that the page defines.
    forms: Vec<Template>,
    tokens: Vec<u32>,
    imports: Vec<u32>,
    ids: Vec<u32>,
    survey: Survey,
    types: Vec<u32>,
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
    /// The number of each shape that gives its type, and then one more.
    pub(super) types: &'a [u32],
    /// A bit for each instruction that is a value, and then a byte more.
    pub(super) is_value: &'a [u8],
    pub tree: Tree,
    /// The index, or 0 for none, of each value that comes before the page's own.
    pub imports: &'a [u32],
    /// The original id of each of the page's own values if the module has ids, and then room to
    /// load a vector from any.
    pub ids: &'a [u32],
    /// The number of words, without those of texts and lists.
    pub(super) words: usize,
    /// The number of the page's own values.
    pub values: usize,
    /// The holes and the strings, each with all that follows it in the padded slice.
    pub(super) holes: &'a [u8],
    pub(super) strings: &'a [u8],
    pub(super) lists: &'a [u8],
}

/// The zeros that must follow the `sLin` slice, so that a vector can be loaded from any part of it.
pub(crate) const SLACK: usize = 32;

impl<'a> Page<'a> {
    /// Reads `slices`, the first of which ends in [`SLACK`] zeros that are not part of it.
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
            survey,
            types,
            numbers,
        } = buffers;
        let mut input = Cursor(&padded[..padded.len() - SLACK]);
        let count = (end.head - start.head) as usize + (end.body - start.body) as usize;

        let new_shapes = column::read(level, &mut input, count, tokens)?;
        let new_forms = column::read(level, &mut input, new_shapes, numbers)?;
        forms.clear();
        for _ in 0..new_forms {
            Template::push(forms, &Form::read(&mut input)?);
        }
        let weights = survey.weights(new_shapes);
        let (shapes, typed) = find_templates(numbers, setting.priors.templates(), forms, weights)?;
        column::read(level, &mut input, typed, types)?;
        types.push(0);
        let tokens::Totals {
            words,
            hole_bytes,
            values,
        } = survey.resolve(level, tokens, new_shapes)?;
        let Survey {
            parents, is_value, ..
        } = survey;

        let mut children = Cursor(children);
        column::read(level, &mut children, parents.len(), numbers)?;
        children.finish()?;
        let counts = numbers.iter().map(|count| count.wrapping_add(1));
        let tree = Tree::walk(start, end, parents.iter().copied().zip(counts))?;

        let import_count = input.varint()? as usize;
        let [_, last_import] = column::read_ascending(level, &mut input, import_count, imports)?;
        if last_import > setting.insts {
            return Err(Error::malformed("an import lies outside the module"));
        }
        let id_count = if setting.has_ids { values } else { 0 };
        if let [0, _] = column::read_ascending(level, &mut input, id_count, ids)? {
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
            types,
            is_value,
            tree,
            imports,
            ids,
            words,
            values,
            holes,
            strings,
            lists,
        })
    }

    /// Whether the first instruction has this op and four numbers, and nothing else: no type, no id.
    #[cfg(feature = "spirv")]
    pub fn starts_with_four_numbers(&self, op: u16) -> bool {
        use super::form::Traits;

        let template = self.shapes[self.tokens[0] as usize].template;
        let extras = Traits::TYPED | Traits::VALUE | Traits::TEXT | Traits::LIST;
        let kinds = 0o1111 * crate::ir::layout::Kind::U32 as u32;
        (template.op(), template.kinds) == (op, kinds) && !template.traits().has(extras)
    }
}

/// The shapes whose forms have these `numbers`, and how many of them give their type. Also fills
/// in their `weights`.
#[inline(never)]
fn find_templates<'a>(
    numbers: &[u32],
    known: &'a [Template],
    own: &'a [Template],
    weights: &mut [u32],
) -> Result<(Vec<Shape<'a>>, usize)> {
    let (mut defined, mut typed, mut all_found) = (0, 0, true);
    let shape = |(&number, weight): (&u32, &mut u32)| {
        let template = known
            .get((number as usize).wrapping_sub(1))
            .unwrap_or_else(|| {
                defined += usize::from(number == 0);
                let at = select_unpredictable(
                    number == 0,
                    defined,
                    (number as usize).wrapping_sub(known.len()),
                );
                own.get(at - 1).unwrap_or_else(|| {
                    all_found = false;
                    &template::BLANK
                })
            });
        *weight = template.weight.0;
        typed += usize::from(template.ty != ShapeType::Nothing);
        Shape {
            template,
            head: [0; 2],
            steps: template.steps,
            ty: template.ty,
        }
    };
    let shapes = numbers.iter().zip(weights).map(shape).collect();
    match all_found {
        true => Ok((shapes, typed)),
        false => Err(Error::malformed("a shape names no form")),
    }
}
