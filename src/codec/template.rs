//! Forms compiled for the vector decoder.
//!
//! An instruction expands to words in the order of SPIR-V, for every dialect: a word of length
//! and op, the type's name if it has one, its own name if it is a value, and the operands. One
//! vector makes up to eight of them. The few forms that need more are a chain of templates.

use super::form::{Base, Form, LANES, Lane, Size, Traits};
use super::vector::STEP;
use crate::ir::layout::Kind;

/// The places of the bases in the decoder's vector of them. Place 0 holds zero.
pub(super) const SCOPE_SLOT: usize = 1;
pub(super) const HERE_SLOT: usize = 2;
/// Holds the same as [`HERE_SLOT`], for lanes that count backwards.
pub(super) const BACK_SLOT: usize = 3;

/// The most bytes of holes that one template takes. The decoder clears the byte after them.
pub(super) const MAX_HOLE_BYTES: usize = 15;

/// How far a template's window of last words can start before those of its context.
pub(super) const CONTEXT_LEAD: usize = 2;

/// The traits and sizes of a whole form in one word, which vectors can test and sum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weight(pub u32);

impl Weight {
    /// What a value adds to the next value number.
    pub const VALUE: u32 = 1;
    pub const PARENT: u32 = (Traits::PARENT as u32) << Self::TRAITS_SHIFT;
    /// Twice the words in the low half, and the bytes of the holes in the high one.
    pub const SIZES: u32 = 0x003f_001e;
    const TRAITS_SHIFT: u32 = 22;

    #[inline]
    fn new(traits: Traits, hole_bytes: usize) -> Self {
        let sizes = traits.words() << 1 | hole_bytes << 16;
        let value = u32::from(traits.has(Traits::VALUE));
        Self(u32::from(traits.0) << Self::TRAITS_SHIFT | sizes as u32 | value)
    }

    /// The words and the bytes of holes in a sum of [`Self::SIZES`].
    #[inline]
    pub fn sizes(sum: u32) -> [usize; 2] {
        [usize::from(sum as u16 >> 1), (sum >> 16) as usize]
    }
}

/// How far a template moves the decoder on.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(4))]
pub(super) struct Steps {
    pub words: u8,
    /// The words that hold value numbers.
    pub refs: u8,
    pub hole_bytes: u8,
    /// Whether there are deltas, a further template, a text, a list or a scope.
    pub is_special: bool,
}

/// What a shape adds to the word of the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ShapeType {
    Nothing,
    /// Its number, as the type depends on where the instruction stands.
    Number,
    /// The name of the value with its number.
    Name,
}

/// All that the decoder needs for the instructions of one form. It fills two cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Template {
    /// The shuffle that takes each word's number from the holes.
    pub(super) holes: [u32; STEP],
    /// The shuffle that takes each word's base from the vector of bases.
    pub(super) bases: [u32; STEP],
    /// What is added to each number.
    pub(super) constants: [u32; STEP],
    /// The places of the words that hold value numbers.
    pub(super) refs: [u8; STEP],
    /// What makes the rest of the words.
    pub(super) next: Option<Box<Template>>,
    pub(super) steps: Steps,
    /// Zero but in the first template of a form, like `kinds` and `ty`.
    pub(super) weight: Weight,
    /// The kinds of the operands in the lanes, three bits each.
    pub(super) kinds: u32,
    /// Where the last values of these words lie among those of all contexts.
    pub(super) context: u16,
    /// A bit for each word that is a delta.
    pub(super) deltas: u8,
    pub(super) ty: ShapeType,
}

/// A template that makes no words.
pub(super) static BLANK: Template = Template {
    holes: [u32::from_ne_bytes([MAX_HOLE_BYTES as u8; 4]); STEP],
    bases: [Recipe::of(Lane(0)).base; STEP],
    constants: [0; STEP],
    refs: [0; STEP],
    next: None,
    steps: Steps {
        words: 0,
        refs: 0,
        hole_bytes: 0,
        is_special: false,
    },
    weight: Weight(0),
    kinds: 0,
    context: 0,
    deltas: 0,
    ty: ShapeType::Nothing,
};

/// What a lane's base and size come to.
#[derive(Clone, Copy)]
struct Recipe {
    /// All ones in the bytes that its hole leaves empty.
    empty: u32,
    base: u32,
    /// What its number must gain once the instruction has raised the next value number.
    if_raised: i8,
    hole_bytes: u8,
    is_delta: bool,
}

static RECIPES: [Recipe; Lane::KIND_STEP as usize] = {
    let mut recipes = [Recipe::of(Lane(0)); Lane::KIND_STEP as usize];
    let mut at = 0;
    while at < recipes.len() {
        recipes[at] = Recipe::of(Lane(at as u32));
        at += 1;
    }
    recipes
};

impl Recipe {
    const fn of(lane: Lane) -> Self {
        let hole_bytes = lane.size().hole_bytes();
        let (slot, if_raised) = match lane.base() {
            Some(Base::Scope) => (SCOPE_SLOT, 0),
            Some(Base::Ahead) => (HERE_SLOT, -1),
            Some(Base::Back) => (BACK_SLOT, 1),
            _ => (0, 0),
        };
        Self {
            empty: (u64::MAX << (8 * hole_bytes)) as u32,
            base: u32::from_ne_bytes([0, 1, 2, 3]) + 0x0404_0404 * slot as u32,
            if_raised,
            hole_bytes: hole_bytes as u8,
            is_delta: matches!(lane.base(), Some(Base::Delta)),
        }
    }
}

impl Template {
    /// Compiles `form` onto the end of `templates`, where it is built in place.
    #[inline]
    pub fn push(templates: &mut Vec<Self>, form: &Form) {
        let (traits, ty) = (form.traits, form.lanes[0]);
        let value = traits.has(Traits::VALUE);
        let first = templates.push_mut(BLANK.clone());
        first.constants[0] = (traits.words() as u32) << 16 | u32::from(form.op);
        first.steps.words = 1;
        first.steps.is_special = traits.has(Traits::TEXT | Traits::LIST | Traits::SCOPE);
        first.ty = match (ty.size(), ty.base()) {
            (Size::Constant, Some(Base::Zero)) => ShapeType::Name,
            (Size::Constant, _) => ShapeType::Number,
            _ => ShapeType::Nothing,
        };

        let context = CONTEXT_LEAD + LANES * usize::from(form.context);
        if traits.has(Traits::TYPED) {
            first.add(ty, context, false);
            first.steps.refs -= u8::from(first.ty == ShapeType::Name);
        }
        if value {
            first.add(Lane::new(Kind::Ref, Base::Ahead, Size::Empty), 0, false);
        }
        let (mut last, mut raised) = (&mut *first, false);
        let (mut kinds, mut shift, mut hole_bytes) = (0, 0, ty.size().hole_bytes());
        for (at, &lane) in (1..=traits.operand_lanes()).zip(&form.lanes[1..]) {
            if !last.takes(lane, context + at) {
                (last, raised) = (last.extend(), value);
            }
            last.add(lane, context + at, raised);
            hole_bytes += usize::from(lane.recipe().hole_bytes);
            let kind = lane.0 / Lane::KIND_STEP % 8;
            kinds |= kind << shift;
            shift += 3 * u32::from(kind != 0);
        }
        (first.weight, first.kinds) = (Weight::new(traits, hole_bytes), kinds);
    }

    /// Whether there is room for `lane`, whose last value lies at `last_at`.
    #[inline]
    fn takes(&self, lane: Lane, last_at: usize) -> bool {
        let (Steps { words, .. }, recipe) = (self.steps, lane.recipe());
        let in_step = usize::from(self.context) + usize::from(words) == last_at;
        (usize::from(words) < STEP)
            & (usize::from(self.steps.hole_bytes + recipe.hole_bytes) <= MAX_HOLE_BYTES)
            & (!recipe.is_delta | (self.deltas == 0) | in_step)
    }

    /// Makes `lane` the next word.
    #[inline(always)]
    fn add(&mut self, lane: Lane, last_at: usize, raised: bool) {
        let (steps, recipe) = (&mut self.steps, lane.recipe());
        let at = usize::from(steps.words) % STEP;
        let bytes = 0x0302_0100 + 0x0101_0101 * u32::from(steps.hole_bytes);
        self.holes[at] = (bytes | recipe.empty) & u32::from_ne_bytes([MAX_HOLE_BYTES as u8; 4]);
        self.bases[at] = recipe.base;
        let gain = i32::from(recipe.if_raised) * i32::from(raised);
        self.constants[at] = lane.constant().wrapping_add_signed(gain);
        self.refs[usize::from(steps.refs) % STEP] = steps.words;
        if recipe.is_delta {
            self.deltas |= 1 << at;
            self.context = (last_at - at) as u16;
            steps.is_special = true;
        }
        steps.refs += u8::from(lane.kind() == Some(Kind::Ref));
        steps.hole_bytes += recipe.hole_bytes;
        steps.words += 1;
    }

    /// Starts the next template of the chain.
    #[cold]
    fn extend(&mut self) -> &mut Self {
        self.steps.is_special = true;
        self.next.insert(Box::new(BLANK.clone()))
    }

    #[inline]
    pub(super) fn op(&self) -> u16 {
        self.constants[0] as u16
    }

    #[inline]
    pub(super) fn traits(&self) -> Traits {
        Traits((self.weight.0 >> Weight::TRAITS_SHIFT) as u16)
    }
}

impl Lane {
    #[inline]
    fn recipe(self) -> &'static Recipe {
        &RECIPES[(self.0 % Self::KIND_STEP) as usize]
    }
}
