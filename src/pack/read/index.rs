//! Finds and lists names in the tree of index pages.

use std::sync::OnceLock;

use super::file::PackFile;
use crate::format::bytes::Cursor;
use crate::pack::budget::Budget;
use crate::pack::entry::{Entry, Record};
use crate::pack::format::NAMES;
use crate::pack::format::head::Head;
use crate::pack::format::page::{self, Names};
use crate::pack::name;
use crate::{Error, Escaped, Result};

/// A page that is read when a lookup first needs it, and then kept.
#[derive(Debug, Default)]
pub(super) struct Index(OnceLock<Box<Page>>);

#[derive(Debug)]
struct Page {
    names: Names,
    targets: Targets,
}

/// What the names of a page stand for.
#[derive(Debug)]
enum Targets {
    Records(Vec<Record>),
    Children(Vec<(u64, Index)>),
}

/// Where a page lies, and what its parent says of it.
#[derive(Clone, Copy, Debug)]
struct Link<'a> {
    offset: u64,
    height: u8,
    /// Its first name. The top page has none.
    first: Option<&'a [u8]>,
    /// The first name after all of its own.
    next: Option<&'a [u8]>,
}

impl<'a> Link<'a> {
    fn root(head: &Head) -> Self {
        Self {
            offset: head.root.get(),
            height: head.height,
            first: None,
            next: None,
        }
    }

    /// The link to child number `at` of the page with `names`.
    fn child(self, names: &'a Names, at: usize, offset: u64) -> Self {
        Self {
            offset,
            height: self.height - 1,
            first: names.get(at),
            next: names.get(at + 1).or(self.next),
        }
    }

    fn follow(self, file: &PackFile<'_>, budget: &Budget) -> Result<Page> {
        let read = || {
            let (bytes, _) = file.frame(NAMES, self.offset, budget)?;
            let mut input = Cursor(&bytes);
            let names = Names::read(&mut input)?;
            budget.spend(names.size() as u64)?;
            // With this, no page is reached twice, and lookups agree with the listing.
            let last = names.get(names.len().wrapping_sub(1));
            if self.first.is_some() && self.first != names.get(0)
                || self.next.is_some() && last >= self.next
            {
                return Err(Error::malformed("its names are not where they belong"));
            }
            let targets = if self.height == 0 {
                Targets::Records(page::read_records(input, names.len())?)
            } else {
                let offsets = page::read_children(input, names.len())?.into_iter();
                Targets::Children(offsets.map(|offset| (offset, Index::default())).collect())
            };
            Ok(Page { names, targets })
        };
        read().map_err(|error: Error| error.context("name page").at(self.offset))
    }
}

impl Index {
    pub fn find(&self, file: &PackFile<'_>, name: &[u8]) -> Result<Option<Record>> {
        let (mut index, mut link) = (self, Link::root(&file.head));
        loop {
            let page = match index.0.get() {
                Some(page) => page,
                None => {
                    let page = Box::new(link.follow(file, &file.budget())?);
                    index.0.get_or_init(|| page)
                }
            };
            let Some(at) = page.names.floor(name) else {
                return Ok(None);
            };
            match &page.targets {
                Targets::Records(records) => {
                    return Ok((page.names.get(at) == Some(name)).then_some(records[at]));
                }
                Targets::Children(children) => {
                    let (offset, child) = &children[at];
                    (index, link) = (child, link.child(&page.names, at, *offset));
                }
            }
        }
    }
}

/// The entries of all sound pages, sorted by name.
#[derive(Debug, Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    pub gaps: Vec<Gap>,
}

/// The names of a page that cannot be read.
#[derive(Debug)]
pub(super) struct Gap {
    pub first: Vec<u8>,
    /// The first name after them.
    pub next: Option<Vec<u8>>,
    pub error: Error,
}

pub(super) fn list(file: &PackFile<'_>, budget: &Budget) -> Result<Listing> {
    let mut listing = Listing::default();
    listing.descend(file, Link::root(&file.head), budget)?;
    let sizes = listing.entries.iter().map(Entry::size);
    let totals = [
        listing.entries.len() as u64,
        sizes.fold(0, u64::saturating_add),
    ];
    if listing.gaps.is_empty() && totals != [file.head.entries.get(), file.head.content_size.get()]
    {
        let message = "the header's totals do not match the entries";
        return Err(Error::malformed(message).at(Head::AT as u64));
    }
    Ok(listing)
}

impl Listing {
    /// It recurses no deeper than the height, which the head bounds.
    fn descend(&mut self, file: &PackFile<'_>, link: Link<'_>, budget: &Budget) -> Result<()> {
        let Page { names, targets } = match (link.follow(file, budget), link.first) {
            (Ok(page), _) => page,
            (Err(error), None) => return Err(error),
            (Err(error), Some(first)) => {
                let until = link.next.map(|next| format!("before '{}'", Escaped(next)));
                let until = until.unwrap_or_else(|| "the end".into());
                self.gaps.push(Gap {
                    first: first.into(),
                    next: link.next.map(Vec::from),
                    error: error.context(format!("entries from '{}' to {until}", Escaped(first))),
                });
                return budget.spend(name::weight(first) + until.len() as u64);
            }
        };
        match targets {
            Targets::Records(records) => {
                for (name, record) in (0..).map_while(|at| names.get(at)).zip(records) {
                    budget.spend(name::weight(name))?;
                    let name = name.into();
                    self.entries.push(Entry { name, record });
                }
            }
            Targets::Children(children) => {
                for (at, (offset, _)) in children.into_iter().enumerate() {
                    self.descend(file, link.child(&names, at, offset), budget)?;
                }
            }
        }
        Ok(())
    }
}
