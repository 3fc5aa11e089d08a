//! Codes one page of a module, as a series of passes over all its instructions or lanes.

use fearless_simd::Level;

use super::classify::Classified;
use super::form::Traits;
use super::hints::Hints;
use super::lanes::{Lanes, List};
use super::page::Slices;
use super::priors::Priors;
use super::shapes::Shapes;
pub(crate) use super::stretch::Stretch;
use super::values::Values;
use super::{column, list};
use crate::format::bytes::{put_varint, zigzag};
use crate::ir::layout::Kind;
use crate::ir::tables::Tables;

/// Codes pages. It keeps its buffers from one page and module to the next.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    lanes: Lanes,
    values: Values,
    classified: Classified,
    shapes: Shapes,
    /// The column being written.
    numbers: Vec<u32>,
    slices: Slices<Vec<u8>>,
}

/// A coded page.
#[derive(Debug)]
pub(crate) struct Coded<'a> {
    pub slices: &'a Slices<Vec<u8>>,
    /// Where the statistics of the first slice change: after the first bytes of the shapes, and at
    /// the types, ids, holes and strings.
    pub breaks: [usize; 5],
}

impl Encoder {
    /// Readies the encoder for the pages of a module.
    pub fn start(&mut self, tables: &Tables<'_>) {
        self.values.reset(tables.bodies.end() - 1);
    }

    /// Codes a page of the module last given to [`Self::start`].
    pub fn encode(
        &mut self,
        page: &Stretch<'_>,
        hints: &Hints,
        priors: &Priors,
        level: Level,
    ) -> Coded<'_> {
        let Self {
            lanes,
            values,
            classified,
            shapes,
            ..
        } = self;
        lanes.deal(level, page, hints);
        values.number(level, page, lanes);
        classified.classify(level, lanes, values);
        shapes.find(level, &lanes.heads, &classified.lanes, priors);
        self.write_lists();
        let breaks = self.join(level);
        Coded {
            slices: &self.slices,
            breaks,
        }
    }

    /// The forms that the last page defined.
    #[cfg(feature = "train")]
    pub fn new_forms(&self) -> &[u8] {
        &self.shapes.new_forms
    }

    fn write_lists(&mut self) {
        let (lanes, values, out) = (&mut self.lanes, &self.values, &mut self.slices[2]);
        out.clear();
        let mut next_ref = lanes.len;
        for List {
            inst,
            lane,
            operands,
            refs,
        } in &lanes.rests.lists
        {
            let operands = &mut lanes.rests.operands[operands.clone()];
            for (_, bits) in operands.iter_mut().filter(|(kind, _)| *kind == Kind::Ref) {
                *bits = values.number_at(next_ref).into();
                next_ref += 1;
            }
            let is_value = lanes.heads[*inst].traits().has(Traits::VALUE);
            let here = values.imports.len() as u32 + values.heres[*lane] + u32::from(is_value);
            list::write(out, operands, *refs, here);
        }
    }

    /// Makes the other slices from the streams.
    fn join(&mut self, level: Level) -> [usize; 5] {
        let [out, children, _] = &mut self.slices;
        children.clear();
        column::write(level, children, &self.lanes.child_counts);
        out.clear();
        column::write(level, out, &self.shapes.tokens);
        let escapes_at = out.len() + self.shapes.form_numbers.len();
        column::write(level, out, &self.shapes.form_numbers);
        out.extend_from_slice(&self.shapes.new_forms);
        let types_at = out.len();
        column::write(level, out, &self.shapes.types);
        put_varint(out, self.values.imports.len() as u64);
        let ids_at = out.len();
        for numbers in [&self.values.imports, &self.values.ids] {
            let code =
                |number: u32, previous: u32| zigzag(number.wrapping_sub(previous).wrapping_sub(1));
            self.numbers.clear();
            self.numbers
                .extend(numbers.first().map(|&first| code(first, 0)));
            self.numbers.extend(
                numbers
                    .array_windows()
                    .map(|&[previous, number]| code(number, previous)),
            );
            column::write(level, out, &self.numbers);
        }
        let holes_at = out.len();
        out.extend_from_slice(self.classified.holes());
        let strings_at = out.len();
        out.extend_from_slice(&self.lanes.rests.strings);
        [escapes_at, types_at, ids_at, holes_at, strings_at]
    }
}
