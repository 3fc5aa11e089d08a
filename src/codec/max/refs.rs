//! The model of references and names.
//!
//! It asks about one candidate after the other: first a few guesses, then the latest values of one
//! class. Only if it is none of them is a name spelled, as a step from an earlier one.

use foldhash::HashMap;

use super::coder::Coder;
use super::field::{Field, Tag};
use super::insts::{Model, Past};
use super::mixer::{hash, magnitude, mix};
use super::question::Question as Q;
use super::values::{self, IMPORTED, PENDING, Value, ValueId, Values};
use crate::Result;
use crate::format::bytes::{unzigzag, zigzag};

/// What a name or index is in its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Operand,
    Type,
    Name,
}

/// The questions about the first guess, a later guess and a listed value, and about a step.
fn questions(role: Role) -> ([Q; 3], [Q; 2]) {
    match role {
        Role::Operand => (
            [Q::OperandFirstGuess, Q::OperandGuess, Q::OperandListed],
            [Q::OperandStep, Q::OperandStepBits],
        ),
        Role::Type => (
            [Q::TypeFirstGuess, Q::TypeGuess, Q::TypeListed],
            [Q::TypeStep, Q::TypeStepBits],
        ),
        Role::Name => (
            [Q::NameFirstGuess, Q::NameGuess, Q::NameListed],
            [Q::NameStep, Q::NameStepBits],
        ),
    }
}

/// The field that is being coded.
#[derive(Clone, Copy, Debug)]
struct Reference {
    role: Role,
    is_index: bool,
    site: u32,
    /// The name or index that a step starts from.
    base: u32,
    /// A history after which the same value tends to come again.
    history: u32,
}

/// Names or indices to ask about. Some may be missing or repeated.
type Guesses = [Option<u32>; 7];

/// Where the numbering of a page stands. Producers mostly count names up as they need them.
#[derive(Debug, Default)]
pub(super) struct Names {
    /// The last that was given to an instruction, or passed on the way to `next`.
    last: u32,
    /// The first after `last` that no instruction has.
    next: u32,
    /// What `last` was before its latest jump, and the greatest that it has been set to.
    left: u32,
    greatest: u32,
    last_pending: u32,
    last_import: u32,
    /// The identity of the last operand that was more than passed on.
    last_operand: u32,
    /// The value that last came after each history.
    followers: HashMap<u32, ValueId>,
}

impl Names {
    pub fn start_page(&mut self) {
        *self = Self {
            followers: std::mem::take(&mut self.followers),
            ..Self::default()
        };
    }

    /// Finds the name that the next instruction is likely to get, and gives what that tells of it.
    pub fn look_ahead(&mut self, values: &Values) -> u32 {
        self.next = values.undefined_after(self.last);
        let (unused, next) = (self.first_unused(values), values.find(false, self.next));
        hash!(
            self.next.wrapping_sub(self.last).min(4),
            values[unused].class,
            values[next].site
        )
    }

    /// The first value between `last` and `next` that has a type and no use. A constant that a
    /// function needs is numbered there and then, and placed before the function.
    fn first_unused(&self, values: &Values) -> ValueId {
        let steps = 1..self.next.wrapping_sub(self.last);
        let mut between = steps.map(|step| values.find(false, self.last.wrapping_add(step)));
        let is_unused = |&id: &ValueId| values[id].uses == 0 && values[id].ty != ValueId::NONE;
        between.find(is_unused).unwrap_or_default()
    }
}

impl<C: Coder> Model<'_, C> {
    /// Codes a field that holds a name or an index, and learns from it.
    pub(super) fn reference(&mut self, tag: Tag, wanted: u32) -> Result<Past> {
        let (now, names) = (&self.now, &self.names);
        let role = match tag {
            Tag::Name => Role::Name,
            Tag::TypeByIndex | Tag::TypeByName => Role::Type,
            _ => Role::Operand,
        };
        // The number before an operand may tell what it means, as an extended instruction's does.
        let site = hash!(now.site, if role == Role::Operand { now.number } else { 0 });
        let reference = Reference {
            role,
            is_index: tag.is_index(),
            site,
            base: match role {
                _ if tag.is_index() => names.last_import,
                Role::Operand if self.parents.is_empty() => names.last_pending,
                _ => names.last,
            },
            history: match role {
                Role::Operand => hash!(site, names.last_operand),
                _ => hash!(site, now.types),
            },
        };
        let guesses = self.guesses(&reference);
        let name = match self.among_guesses(&reference, &guesses, wanted) {
            Some(name) => name,
            None => self.beyond_guesses(&reference, &guesses, wanted)?,
        };
        Field::new(tag, name).write(&mut self.out);

        let value = match role {
            Role::Name => self.define(name),
            _ => self.refer(&reference, name),
        };
        if self.now.guide.value != ValueId::NONE {
            self.values[self.now.guide.value].twin = value;
        }
        Ok(Past {
            tag,
            word: 0,
            value,
            step: zigzag(name.wrapping_sub(reference.base)),
        })
    }

    /// The likeliest names or indices, best first.
    fn guesses(&self, reference: &Reference) -> Guesses {
        let (values, names, now) = (&self.values, &self.names, &self.now);
        let name = |id| {
            let id = values.here(id);
            let fits = id != ValueId::NONE && (values[id].class == IMPORTED) == reference.is_index;
            fits.then_some(values[id].name)
        };
        let follower = names
            .followers
            .get(&reference.history)
            .and_then(|&id| name(id));
        let (guide, first_type) = (now.guide.value, values[now.first].ty);
        match reference.role {
            Role::Operand => [
                name(values[guide].twin),
                name(values.unused(0)),
                name(values.unused(1)),
                name(guide),
                follower,
                name(names.first_unused(values)),
                match self.parents.is_empty() {
                    _ if reference.is_index => None,
                    true => values.pending_after(names.last_pending),
                    false => Some(values.unknown_after(names.last)),
                },
            ],
            Role::Type => [
                follower,
                name(first_type),
                name(values[first_type].inner),
                name(guide),
                name(values.find(false, names.last.wrapping_add(1))),
                None,
                None,
            ],
            Role::Name => [
                Some(names.next),
                Some(values.unknown_after(names.last)),
                values.pending_after(names.last),
                Some(values.undefined_after(names.left)),
                Some(names.greatest.wrapping_add(1)),
                name(values[guide].twin),
                None,
            ]
            .map(|guess| guess.filter(|&name| values[values.find(false, name)].class == PENDING)),
        }
    }

    /// Asks about each different guess, and gives the one that is right.
    fn among_guesses(
        &mut self,
        reference: &Reference,
        guesses: &Guesses,
        wanted: u32,
    ) -> Option<u32> {
        let ([first, later, _], _) = questions(reference.role);
        let mut rank = 0;
        for (at, &guess) in guesses.iter().enumerate() {
            let Some(name) = guess.filter(|_| !guesses[..at].contains(&guess)) else {
                continue;
            };
            let sources = guesses
                .iter()
                .fold(0, |bits, &other| 2 * bits + u32::from(other == guess));
            let id = self.values.find(reference.is_index, name);
            let contexts = self.contexts(reference.site, id, sources, rank);
            let question = if rank == 0 { first } else { later };
            if self.mixer.flag(question, &contexts, name == wanted) {
                return guess;
            }
            rank += 1;
        }
        None
    }

    /// Codes what no guess was: as a listed value of some class, or else as a step.
    fn beyond_guesses(
        &mut self,
        reference: &Reference,
        guesses: &Guesses,
        wanted: u32,
    ) -> Result<u32> {
        let Reference {
            role,
            is_index,
            site,
            ..
        } = *reference;
        let (values, now, ([.., listed], _)) = (&self.values, &self.now, questions(role));
        let id = values.find(is_index, wanted);
        let class = values[id].class;
        let is_listed =
            values.list(class).contains(&id) && (role != Role::Name || class == PENDING);
        let contexts = [
            role as u32,
            site,
            hash!(site, self.ops[1]),
            hash!(site, self.ops[2], values[now.last].class),
            hash!(site, now.types),
            hash!(site, values[now.guide.value].class),
        ];
        if self.mixer.flag(Q::IsListed, &contexts, is_listed) {
            let class = match role {
                _ if is_index => IMPORTED,
                Role::Name => PENDING,
                _ => self.mixer.byte(Q::Class, &contexts, class),
            };
            let mut rank = 0;
            for (older, &id) in values.list(class).iter().enumerate().rev() {
                let name = values[id].name;
                if !guesses.contains(&Some(name)) {
                    let rounded = rank.min(magnitude(rank) + 1);
                    let contexts = self.contexts(site, id, magnitude(older as u32), rounded);
                    if self.mixer.flag(listed, &contexts, name == wanted) {
                        return Ok(name);
                    }
                    rank += 1;
                }
            }
        }
        self.spell(reference, wanted)
    }

    /// Codes a name or index as a step from its base.
    fn spell(&mut self, reference: &Reference, wanted: u32) -> Result<u32> {
        let (Reference { site, base, .. }, (_, spelled)) = (*reference, questions(reference.role));
        let like = unzigzag(self.now.guide.step).cast_signed();
        let contexts = [
            hash!(like < 0, self.misses & 3, self.op_misses & 7),
            site,
            hash!(site, self.ops[1]),
            hash!(site, like),
            hash!(site, self.before.shape),
        ];
        let step = wanted.wrapping_sub(base).cast_signed();
        let is_backward = self.mixer.flag(Q::IsBackward, &contexts, step < 0);
        let contexts = contexts.map(|context| context.wrapping_add(is_backward.into()));
        let size = self.mixer.number(
            spelled,
            &contexts,
            u32::BITS,
            like.unsigned_abs(),
            step.unsigned_abs().into(),
        )? as u32;
        Ok(if is_backward {
            base.wrapping_sub(size)
        } else {
            base.wrapping_add(size)
        })
    }

    /// The contexts for asking whether it is `id`, after `rank` others. `hint` tells why it may be.
    fn contexts(&self, site: u32, id: ValueId, hint: u32, rank: u32) -> [u32; 8] {
        let (values, now) = (&self.values, &self.now);
        let (value, last, ty) = (&values[id], &values[now.last], values.type_of(id));
        let age = if id == ValueId::NONE {
            0
        } else {
            self.time() - value.time
        };
        let age = age.min(magnitude(age) + 5);
        let kinship = u32::from(value.ty == last.ty)
            + 2 * u32::from(value.ty == values[last.ty].inner)
            + 4 * u32::from(id == now.last)
            + 8 * u32::from(value.inner == values[now.first].ty);
        let likeness = u32::from(ty == values.type_of(now.guide.value))
            + 2 * u32::from(value.class == values[now.guide.value].class);
        [
            hash!(site, hint, rank),
            hash!(
                hint,
                rank.min(3),
                likeness,
                self.misses & 7,
                self.op_misses & 3
            ),
            hash!(site, value.class, value.uses, age, hint),
            hash!(site, now.types, ty, value.class),
            hash!(site, value.identity),
            hash!(site, value.site, value.uses, kinship),
            hash!(site, self.ops[2], age, value.class),
            hash!(value.identity, self.names.last_operand),
        ]
    }

    /// Learns that the current instruction has this name.
    fn define(&mut self, name: u32) -> ValueId {
        let (time, names, now) = (self.time(), &mut self.names, &self.now);
        if name.wrapping_sub(names.last) > 8 {
            names.left = names.last;
        }
        (names.last, names.next, names.greatest) = (name, name, names.greatest.max(name));
        let value = Value {
            name,
            class: values::class_of(now.op),
            is_head: self.parents.is_empty(),
            ty: now.ty,
            inner: now.last,
            time,
            ..Value::default()
        };
        self.values.define(value, now.content)
    }

    /// Learns that the current instruction refers to this name or index.
    fn refer(&mut self, reference: &Reference, name: u32) -> ValueId {
        let Reference {
            role,
            is_index,
            site,
            history,
            ..
        } = *reference;
        let (time, values, names, now) = (
            self.time(),
            &mut self.values,
            &mut self.names,
            &mut self.now,
        );
        let mut id = values.find(is_index, name);
        if id == ValueId::NONE {
            id = values.introduce(is_index, name, site);
        }
        let (value, ty) = (values[id], values.type_of(id));
        match value.class {
            IMPORTED => names.last_import = name,
            PENDING => names.last_pending = name,
            _ if name.wrapping_sub(names.last) < names.next.wrapping_sub(names.last) => {
                names.last = name
            }
            _ => {}
        }
        values.refer(id, site, time);
        names.followers.insert(history, id);
        let guide = now.guide.value;
        let is_hit = id == values.here(guide) || id == values.here(values[guide].twin);
        self.misses = self.misses << 1 | u32::from(!is_hit);

        // A result that is used just once, or a name that is yet to come, says little by itself.
        let is_passed_on = value.class == PENDING || !value.is_head && value.site == 0 && !is_index;
        now.content = mix(now.content, value.identity);
        now.types = mix(now.types, ty);
        now.shape = mix(now.shape, if is_passed_on { ty } else { value.identity });
        if role == Role::Type {
            now.ty = id;
            return id;
        }
        if !is_passed_on {
            names.last_operand = value.identity;
        }
        if now.first == ValueId::NONE {
            now.first = id;
        }
        now.last = id;
        id
    }
}
