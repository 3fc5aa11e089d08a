//! From a module to a Slang file.

use super::bytes::Cursor;
use super::container::Writer;
use super::debug::{self, DebugChunks};
use super::skeleton::{Part, Skeleton};
use super::tree::Tree;
use super::{AST, OPAQUE_FILE, PATCH, PLANS, ast, damaged, fossil, patch, table};
use crate::{Error, Module, Result, Source};

/// Writes a module that [`import`](super::import) made as a `.slang-module` file.
///
/// An unchanged module gives the bytes that it came from, and an edited one a file in the same
/// release's format.
///
/// # Errors
///
/// Fails for a part extracted from a module, which has no AST, and for operands that the
/// format cannot hold.
pub fn export(module: &Module) -> Result<Vec<u8>> {
    super::require_dialect(module)?;
    if let Some(file) = module.attachment(OPAQUE_FILE)? {
        if module.ids().len() > 1 {
            super::require_instructions(module)?;
        }
        return Ok(file.to_vec());
    }
    let mut asts = Cursor::new(module.attachment(AST)?.unwrap_or_default(), 0);
    let next_ast = |out: &mut Vec<u8>| {
        ast::unpack(&mut asts, out)
            .map(|()| 0)
            .map_err(damaged(AST))
    };
    let regenerated = regenerate(module, 2 * module.size_in_bytes(), next_ast)?;
    match module.attachment(PATCH)? {
        Some(patch) => patch::apply(patch, regenerated).map_err(damaged(PATCH)),
        None => Ok(regenerated),
    }
}

/// The file as Slang would write it. `next_ast` appends one AST after another, or tells how
/// many bytes it leaves out in its place.
pub(super) fn regenerate(
    module: &Module,
    capacity: usize,
    mut next_ast: impl FnMut(&mut Vec<u8>) -> Result<usize>,
) -> Result<Vec<u8>> {
    let Skeleton { padding, parts } = Skeleton::of(module)?;
    let mut tree = Tree::new(module);
    let roots = tree.roots();
    let places = parts
        .iter()
        .filter(|part| matches!(part, Part::Table(_) | Part::Fossil(_)));
    if let (places, modules) = (places.count(), roots.len())
        && places != modules
    {
        let message =
            format!("the container has room for {places} IR modules, and there are {modules}");
        return Err(Error::invalid(message));
    }
    let mut roots = roots.into_iter();
    let mut next_root = || roots.next().expect("a root for each place");
    let mut plans = Cursor::new(module.attachment(PLANS)?.unwrap_or_default(), 0);
    let mut debug_chunks = DebugChunks::of(module)?.0;
    let mut writer = Writer::new(padding, capacity);
    for part in parts {
        match part {
            Part::End => writer.end(),
            Part::List(tag) => writer.list(tag),
            Part::Data(tag, data) => writer.data(tag, data)?,
            Part::Ast(tag) => writer.hollow_chunk(tag, &mut next_ast)?,
            Part::Debug => {
                writer.list(debug::LIST);
                for (tag, data) in debug_chunks.drain(..) {
                    writer.data(tag, &data)?;
                }
                writer.end();
            }
            Part::Table(form) => {
                let plan = plans.counted().unwrap_or_default();
                table::write(&mut writer, &mut tree, next_root(), form, plan)?;
            }
            Part::Fossil(header) => {
                writer.chunk(fossil::TAG, |out| {
                    fossil::write(out, &mut tree, next_root(), header)
                })?;
            }
        }
    }
    writer.finish()
}
