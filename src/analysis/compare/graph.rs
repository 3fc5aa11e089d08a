//! Directed graphs in flat arrays, and their strongly connected components.

use std::ops::Index;

/// Many short lists in one allocation. As a graph, list `n` holds the successors of node `n`.
#[derive(Debug)]
pub(super) struct Lists<T = u32> {
    items: Vec<T>,
    /// Where each list starts, and then where the open one does.
    starts: Vec<usize>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            starts: vec![0],
        }
    }
}

impl<T> Lists<T> {
    /// The number of closed lists.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Appends to the open list, and gives that list's length.
    pub fn push(&mut self, item: T) -> usize {
        self.items.push(item);
        self.items.len() - self.starts[self.len()]
    }

    /// Closes the open list, and opens another.
    pub fn close(&mut self) {
        self.starts.push(self.items.len());
    }

    /// Adds the lists of `more`. The open list must be empty.
    pub fn append(&mut self, more: Self) {
        let before = self.items.len();
        self.starts
            .extend(more.starts[1..].iter().map(|start| before + start));
        self.items.extend(more.items);
    }

    /// `len` lists, each with the items paired with its number, in the order given.
    pub fn grouped(len: usize, mut pairs: Vec<(u32, T)>) -> Self {
        pairs.sort_by_key(|&(list, _)| list);
        let mut lists = Self::default();
        let mut pairs = pairs.into_iter().peekable();
        for list in 0..len as u32 {
            while let Some((_, item)) = pairs.next_if(|&(of, _)| of == list) {
                lists.push(item);
            }
            lists.close();
        }
        lists
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.len() as u32).map(|list| &self[list])
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    fn index(&self, list: u32) -> &[T] {
        let list = list as usize;
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}

/// The strongly connected components of a graph, each after all that it reaches.
///
/// This is Tarjan's algorithm with a stack of its own.
pub(super) fn components<I: Iterator<Item = u32>>(
    nodes: usize,
    successors: impl Fn(u32) -> I,
) -> Lists {
    const UNSEEN: u32 = 0;
    const DONE: u32 = u32::MAX;

    // For a node on `open`: the lowest place there, from 1, that it is known to reach.
    let mut low = vec![UNSEEN; nodes];
    let mut open = Vec::new();
    let mut path = Vec::new();
    let mut components = Lists::default();
    for start in 0..nodes as u32 {
        let mut next = Some(start);
        while let Some(node) = next.take() {
            if low[node as usize] == UNSEEN {
                open.push(node);
                low[node as usize] = open.len() as u32;
                path.push((node, open.len(), successors(node)));
            } else if let Some(&(from, ..)) = path.last() {
                low[from as usize] = low[from as usize].min(low[node as usize]);
            }
            let Some((node, place, rest)) = path.last_mut() else {
                break;
            };
            next = rest.next();
            if next.is_none() {
                if low[*node as usize] as usize == *place {
                    for member in open.drain(*place - 1..) {
                        low[member as usize] = DONE;
                        components.push(member);
                    }
                    components.close();
                }
                // Meeting the node again hands what it reaches to its predecessor.
                next = path.pop().map(|(node, ..)| node);
            }
        }
    }
    components
}
