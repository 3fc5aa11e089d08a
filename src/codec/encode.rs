//! Codes one page of a module, as a series of passes over all its instructions or lanes.

use std::cell::Cell;
use std::sync::Mutex;

use fearless_simd::Level;

use super::classify::Classified;
use super::form::Traits;
use super::hints::Hints;
use super::lanes::{Lanes, List};
use super::page::Slices;
use super::priors::Priors;
use super::shapes::Shapes;
use super::stretch::Stretch;
use super::values::Values;
use super::{column, list};
use crate::format::bytes::put_varint;
use crate::ir::layout::Kind;

/// The most lanes and bytes of a page, and instructions of a module, for which a thread keeps its
/// buffers. The lanes are those of a page of the default size.
const KEEP_LANES: usize = 1 << 18;
const KEEP_BYTES: usize = 2 << 20;
const KEEP_INSTS: usize = 1 << 20;

thread_local! {
    // Growing the buffers anew would be a good part of coding a page.
    static KEPT: Cell<Option<Box<Encoder>>> = const { Cell::new(None) };
}

/// Where the statistics of `sLin` change: after the first bytes of the shapes, and at the types,
/// ids, holes and strings.
pub(crate) type Breaks = [usize; 5];

/// A coded page.
#[derive(Debug)]
pub(crate) struct Coded<'a> {
    pub slices: Slices<&'a [u8]>,
    pub breaks: Breaks,
    /// The forms that it defines.
    #[cfg(feature = "train")]
    pub new_forms: &'a [u8],
}

/// Codes the pages of one module, on any number of threads.
#[derive(Debug, Default)]
pub(crate) struct Encoders {
    /// Those that are too large for a thread to keep. Each has a table as long as the module, so
    /// to make one for each page would take quadratic time.
    large: Mutex<Vec<Encoder>>,
}

impl Encoders {
    /// Codes `page`, and hands it to `take`.
    pub fn encode<T>(
        &self,
        page: &Stretch<'_>,
        hints: &Hints,
        priors: &Priors,
        take: impl FnOnce(Coded<'_>) -> T,
    ) -> T {
        let large = || self.large.lock().expect("nothing panics under the lock");
        let found = KEPT.take().or_else(|| large().pop().map(Box::new));
        let mut encoder = found.unwrap_or_default();
        let result = take(encoder.encode(page, hints, priors));
        match encoder.is_small() {
            true => KEPT.set(Some(encoder)),
            false => large().push(*encoder),
        }
        result
    }
}

/// What each pass leaves for the next. Only the room outlasts a page.
#[derive(Debug, Default)]
struct Encoder {
    lanes: Lanes,
    values: Values,
    classified: Classified,
    shapes: Shapes,
    /// The column being written.
    numbers: Vec<u32>,
    slices: Slices<Vec<u8>>,
}

impl Encoder {
    fn is_small(&self) -> bool {
        self.lanes.words.len() <= KEEP_LANES
            && self.slices[0].capacity() <= KEEP_BYTES
            && self.values.room() <= KEEP_INSTS
    }

    fn encode(&mut self, page: &Stretch<'_>, hints: &Hints, priors: &Priors) -> Coded<'_> {
        let (level, lanes) = (Level::new(), &mut self.lanes);
        lanes.deal(level, page, hints);
        self.values.number(level, page, lanes);
        self.classified.classify(level, lanes, &self.values);
        self.shapes
            .find(level, &lanes.heads, &self.classified.lanes, priors);
        self.write_lists();
        let breaks = self.join(level);
        Coded {
            slices: self.slices.each_ref().map(Vec::as_slice),
            breaks,
            #[cfg(feature = "train")]
            new_forms: &self.shapes.new_forms,
        }
    }

    /// Makes the slice of `sLeo`, now that its references have value numbers.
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
    fn join(&mut self, level: Level) -> Breaks {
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
            column::write_ascending(level, out, numbers, &mut self.numbers);
        }
        let holes_at = out.len();
        out.extend_from_slice(self.classified.holes());
        let strings_at = out.len();
        out.extend_from_slice(&self.lanes.rests.strings);
        [escapes_at, types_at, ids_at, holes_at, strings_at]
    }
}
