//! What the model remembers of the things that references go to.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use foldhash::HashMap;

use super::mixer::hash;

/// The most values in the list of one class, and among the unused ones.
const LISTED: usize = 64;
/// How many names a search for a free one passes at most.
const SEARCHED: u32 = 32;

/// The class of names that are referred to, but that no instruction has yet.
pub(super) const PENDING: u8 = 0;
/// The class of what is referred to by index.
pub(super) const IMPORTED: u8 = 1;

/// The class of the instructions whose op is written as `op`.
pub(super) fn class_of(op: u32) -> u8 {
    (2 + op % 254) as u8
}

/// The number of a [`Value`], in the order in which they came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd)]
pub(super) struct ValueId(u32);

impl ValueId {
    /// No value. All that is known of it is zero.
    pub const NONE: Self = Self(0);
}

/// A name or an index, with what is known of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    pub name: u32,
    pub class: u8,
    /// The references to it since it was defined, up to 3.
    pub uses: u8,
    pub is_head: bool,
    /// A hash of its content, which tells it from the page's others and finds it on later pages.
    pub identity: u32,
    pub ty: ValueId,
    /// The last value among its operands, such as a pointer's pointee.
    pub inner: ValueId,
    /// Where it was last referred to, or 0.
    pub site: u32,
    /// The number of the instruction that last defined it or referred to it.
    pub time: u32,
    /// What last stood where the guide had this.
    pub twin: ValueId,
}

/// The values of all pages so far, and the ways to find those of the last.
#[derive(Debug, Default)]
pub(super) struct Values {
    all: Vec<Value>,
    /// The last value of the earlier pages.
    earlier: ValueId,
    /// By whether the name is an index, and the name.
    by_name: HashMap<(bool, u32), ValueId>,
    by_identity: HashMap<u32, ValueId>,
    /// How often each content has come.
    repeats: HashMap<u32, u32>,
    pending: BTreeSet<u32>,
    /// By class, the latest last.
    lists: Vec<Vec<ValueId>>,
    /// Results that nothing refers to yet, the latest last.
    unused: Vec<ValueId>,
}

impl Index<ValueId> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, id: ValueId) -> &Value {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<ValueId> for Values {
    #[inline]
    fn index_mut(&mut self, id: ValueId) -> &mut Value {
        &mut self.all[id.0 as usize]
    }
}

impl Values {
    pub fn start_page(&mut self) {
        let mut all = std::mem::take(&mut self.all);
        all.resize(all.len().max(1), Value::default());
        *self = Self {
            earlier: ValueId(all.len() as u32 - 1),
            all,
            lists: vec![Vec::new(); 256],
            ..Self::default()
        };
    }

    #[inline]
    pub fn find(&self, is_index: bool, name: u32) -> ValueId {
        self.by_name
            .get(&(is_index, name))
            .copied()
            .unwrap_or_default()
    }

    /// The value of this page that is `id`, or else has its identity.
    #[inline]
    pub fn here(&self, id: ValueId) -> ValueId {
        if id == ValueId::NONE || id > self.earlier {
            return id;
        }
        self.by_identity
            .get(&self[id].identity)
            .copied()
            .unwrap_or_default()
    }

    /// The identity of a value's type.
    #[inline]
    pub fn type_of(&self, id: ValueId) -> u32 {
        self[self[id].ty].identity
    }

    pub fn list(&self, class: u8) -> &[ValueId] {
        &self.lists[usize::from(class)]
    }

    /// The unused value that `depth` later ones cover.
    pub fn unused(&self, depth: usize) -> ValueId {
        self.unused
            .iter()
            .rev()
            .nth(depth)
            .copied()
            .unwrap_or_default()
    }

    /// The least pending name above `name`.
    pub fn pending_after(&self, name: u32) -> Option<u32> {
        self.pending.range(name.checked_add(1)?..).next().copied()
    }

    /// The first of a few names after `name` whose value is `wanted`, or else the one after these.
    pub fn search(&self, name: u32, wanted: impl Fn(ValueId) -> bool) -> u32 {
        let step = (1..=SEARCHED).find(|&step| wanted(self.find(false, name.wrapping_add(step))));
        name.wrapping_add(step.unwrap_or(SEARCHED + 1))
    }

    /// The first name after `name` that no instruction has.
    pub fn undefined_after(&self, name: u32) -> u32 {
        self.search(name, |id| self[id].class == PENDING)
    }

    /// The first name after `name` that has not come at all.
    pub fn unknown_after(&self, name: u32) -> u32 {
        self.search(name, |id| id == ValueId::NONE)
    }

    /// Makes the value of a name or index that is first met as a reference at `site`.
    pub fn introduce(&mut self, is_index: bool, name: u32, site: u32) -> ValueId {
        let id = self.add(is_index, name);
        if is_index {
            self[id].class = IMPORTED;
        } else {
            self.pending.insert(name);
        }
        self.identify(id, if is_index { name } else { site });
        id
    }

    pub fn refer(&mut self, id: ValueId, site: u32, time: u32) {
        if self[id].uses == 0 {
            remove(&mut self.unused, id);
        }
        let value = &mut self.all[id.0 as usize];
        (value.uses, value.site, value.time) = ((value.uses + 1).min(3), site, time);
        raise(&mut self.lists[usize::from(value.class)], id);
    }

    /// Gives a name its instruction, which has this `content`.
    pub fn define(&mut self, value: Value, content: u32) -> ValueId {
        let mut id = self.find(false, value.name);
        let old = self[id];
        if id == ValueId::NONE {
            id = self.add(false, value.name);
            if value.ty != ValueId::NONE && !value.is_head {
                raise(&mut self.unused, id);
            }
        } else {
            remove(&mut self.lists[usize::from(old.class)], id);
            self.pending.remove(&value.name);
        }
        self[id] = Value {
            twin: old.twin,
            site: old.site,
            ..value
        };
        self.identify(id, content);
        raise(&mut self.lists[usize::from(value.class)], id);
        id
    }

    fn add(&mut self, is_index: bool, name: u32) -> ValueId {
        let id = ValueId(self.all.len() as u32);
        self.all.push(Value {
            name,
            ..Value::default()
        });
        self.by_name.insert((is_index, name), id);
        id
    }

    fn identify(&mut self, id: ValueId, content: u32) {
        let repeats = self.repeats.entry(content).or_default();
        let identity = hash!(content, *repeats);
        *repeats += 1;
        self[id].identity = identity;
        self.by_identity.insert(identity, id);
    }
}

fn remove(list: &mut Vec<ValueId>, id: ValueId) {
    if let Some(at) = list.iter().rposition(|&other| other == id) {
        list.remove(at);
    }
}

/// Makes `id` the latest in a list.
fn raise(list: &mut Vec<ValueId>, id: ValueId) {
    remove(list, id);
    if list.len() == LISTED {
        list.remove(0);
    }
    list.push(id);
}
