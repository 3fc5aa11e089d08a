//! From a Slang file to a module.

use super::bytes::{Put, malformed};
use super::container::{self, Item, Padding, take_flat_list};
use super::export::regenerate;
use super::opcodes::Numbering;
use super::skeleton::{Part, Skeleton};
use super::tree::Sink;
use super::{
    AST, DEBUG, OPAQUE_FILE, OPAQUE_VERSION, PATCH, PLANS, SKELETON, ast, debug, fossil, patch,
    table,
};
use crate::ir::Role;
use crate::threads::Threads;
use crate::{Builder, Format, Limits, Module, Result, sniff};

/// Reads a `.slang-module` file of any release, under the default [`Limits`].
///
/// [`export`](super::export) gives the same bytes back. A file whose IR has an unknown layout is
/// kept whole, with no instructions: see [`opaque_version`](super::opaque_version).
pub fn import(bytes: &[u8]) -> Result<Module> {
    import_with(bytes, &Limits::default())
}

/// Like [`import`], under the given limits.
pub fn import_with(bytes: &[u8], limits: &Limits) -> Result<Module> {
    if Format::of(bytes) != Some(Format::Slang) {
        return Err(sniff::unexpected(bytes, Format::Slang));
    }
    limits.check_size(bytes.len() as u64, bytes.len() as u64)?;
    let mut importer = Importer {
        sink: Sink::new(
            Builder::new(Numbering::Opaque.dialect()),
            bytes.len(),
            limits,
        ),
        parts: Vec::new(),
        asts: Vec::new(),
        plans: Vec::new(),
        debug: None,
        numbering: Numbering::Opaque,
        unknown_version: None,
    };
    importer.read(&container::parse(bytes)?)?;
    match importer.numbering {
        Numbering::Opaque => opaque(bytes, importer.unknown_version),
        _ => importer.finish(bytes),
    }
}

fn opaque(bytes: &[u8], version: Option<&[u8]>) -> Result<Module> {
    let mut builder = Builder::new(Numbering::Opaque.dialect());
    builder.attach(OPAQUE_FILE, Role::Content, bytes);
    if let Some(version) = version {
        builder.attach(OPAQUE_VERSION, Role::Encoding, version);
    }
    builder.finish()
}

struct Importer<'a> {
    sink: Sink<'a>,
    parts: Vec<Part<'a>>,
    asts: Vec<&'a [u8]>,
    plans: Vec<Vec<u8>>,
    debug: Option<Vec<u8>>,
    /// Opaque until an IR module has been read, and again if one cannot be.
    numbering: Numbering,
    unknown_version: Option<&'a [u8]>,
}

impl<'a> Importer<'a> {
    fn read(&mut self, mut items: &[Item<'a>]) -> Result<()> {
        while let Some(&item) = items.split_off_first() {
            let part = match item {
                Item::List(table::LIST, offset) => {
                    let nested = || malformed(offset, "the IR has a list among its arrays");
                    let chunks = take_flat_list(&mut items).ok_or_else(nested)?;
                    self.expect(Numbering::Table(None), offset)?;
                    let (form, plan) = table::read(&chunks, offset, &mut self.sink)?;
                    self.plans.push(plan);
                    Part::Table(form)
                }
                Item::List(debug::LIST, _)
                    if self.debug.is_none()
                        && let Some(chunks) = take_flat_list(&mut items) =>
                {
                    self.debug = Some(debug::pack(&chunks));
                    Part::Debug
                }
                Item::List(tag, _) => Part::List(tag),
                Item::End => Part::End,
                Item::Data(chunk) if chunk.tag == fossil::TAG => {
                    self.expect(Numbering::Stable, chunk.offset)?;
                    match fossil::read(chunk, &mut self.sink)? {
                        fossil::Outcome::Read(header) => Part::Fossil(header),
                        fossil::Outcome::Unknown(version) => {
                            (self.numbering, self.unknown_version) = (Numbering::Opaque, version);
                            return Ok(());
                        }
                    }
                }
                Item::Data(chunk) if matches!(&chunk.tag, b"ast " | b"SAmd") => {
                    self.asts.push(chunk.data);
                    Part::Ast(chunk.tag)
                }
                Item::Data(chunk) => Part::Data(chunk.tag, chunk.data),
            };
            self.parts.push(part);
        }
        Ok(())
    }

    fn expect(&mut self, numbering: Numbering, offset: usize) -> Result<()> {
        let before = std::mem::replace(&mut self.numbering, numbering);
        if before != Numbering::Opaque && before != numbering {
            return Err(malformed(offset, "the file mixes table IR and fossil IR"));
        }
        Ok(())
    }

    fn finish(mut self, bytes: &[u8]) -> Result<Module> {
        let asts = std::mem::take(&mut self.asts);
        let pack = || {
            let mut packed = Vec::new();
            asts.iter().for_each(|ast| ast::pack(ast, &mut packed));
            packed
        };
        let threads = Threads::for_size(bytes.len() as u64);
        let (module, packed) = threads.join(|| self.without_asts(&asts, bytes), pack);
        let mut module = module?;
        attach_unless_empty(&mut module, AST, Role::Content, packed);
        Ok(module)
    }

    fn without_asts(mut self, asts: &[&[u8]], bytes: &[u8]) -> Result<Module> {
        let mut module = self.sink.builder.finish()?;
        module.dialect = self.numbering.recognize(&module).dialect();

        let skeleton = Skeleton {
            padding: Padding::of(bytes),
            parts: self.parts,
        };
        module.attach(SKELETON, Role::Encoding, skeleton.encode());
        while self.plans.pop_if(|plan| plan.is_empty()).is_some() {}
        let mut plans = Vec::new();
        self.plans.iter().for_each(|plan| plans.counted(plan));
        attach_unless_empty(&mut module, PLANS, Role::Encoding, plans);
        attach_unless_empty(
            &mut module,
            DEBUG,
            Role::Debug,
            self.debug.unwrap_or_default(),
        );

        if let Some(patch) = patch_for(&module, asts, bytes)? {
            module.attach(PATCH, Role::Encoding, patch);
        }
        Ok(module)
    }
}

/// What makes `file` of the one that `module` and its `asts` give, unless that is the same.
fn patch_for(module: &Module, asts: &[&[u8]], file: &[u8]) -> Result<Option<Vec<u8>>> {
    // The ASTs are most of a file, and need no copy.
    let mut holes = Vec::new();
    let rest = regenerate(module, file.len(), |out| {
        holes.push(out.len());
        Ok(asts[holes.len() - 1].len())
    })?;
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (hole, ast) in holes.into_iter().zip(asts) {
        pieces.extend([&rest[start..hole], ast]);
        start = hole;
    }
    pieces.push(&rest[start..]);
    let left = (pieces.iter()).try_fold(file, |left, &piece| left.strip_prefix(piece));
    Ok((left != Some(&[])).then(|| patch::between(&pieces.concat(), file)))
}

fn attach_unless_empty(module: &mut Module, name: &str, role: Role, bytes: Vec<u8>) {
    if !bytes.is_empty() {
        module.attach(name, role, bytes);
    }
}
