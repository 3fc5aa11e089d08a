//! Whether what a contender made is right.

use irpack::cache::Key;
use irpack::compare::{self, Options};
use irpack::pack::Pack;
use irpack::spirv::op;
use irpack::{Artifact, Format, Module, Op, Source};

use super::input::Input;
use super::peers;
use crate::Result;

pub fn original(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(made == input.bytes("in"))
}

pub fn encoded(input: &Input, made: &[u8]) -> Result<bool> {
    match Format::of(made) {
        Some(_) => original(input, &irpack::decode(made)?),
        None => original(input, &peers::decompress(made)?),
    }
}

pub fn counted(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(has(made, input.module().top_level().len().to_string()))
}

pub fn loaded(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(module(made)?.ids() == input.module().ids())
}

/// For a job whose answer is its exit status, or an error.
pub fn silent(_: &Input, made: &[u8]) -> Result<bool> {
    Ok(made.is_empty())
}

pub fn same(_: &Input, made: &[u8]) -> Result<bool> {
    Ok(!has(made, "\n+") && !has(made, "\n-"))
}

pub fn different(input: &Input, made: &[u8]) -> Result<bool> {
    let mut lines = made.split(|&byte| byte == b'\n');
    Ok(lines.any(|line| line.starts_with(b"+") && has(line, input.change())))
}

pub fn hash(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(has(
        made,
        compare::hash(input.module(), &Options::DEFAULT)?.to_string(),
    ))
}

pub fn symbol_hashes(input: &Input, made: &[u8]) -> Result<bool> {
    let hashes = compare::symbol_hashes(input.module(), &Options::DEFAULT)?;
    let expected = hashes.iter().map(|symbol| symbol.hash.to_string());
    let found = (str::from_utf8(made)?.lines()).filter_map(|line| line.split(' ').next());
    let set = std::collections::BTreeSet::<String>::from_iter;
    Ok(set(Vec::from_iter(expected)) == set(found.map(String::from).collect()))
}

/// A line for each instruction, and in SPIR-V, all labels.
pub fn text(input: &Input, made: &[u8]) -> Result<bool> {
    let labels = memchr::memmem::find_iter(made, "= OpLabel").count();
    let has_labels = !input.is_spirv() || labels == count(input.module(), op::LABEL);
    Ok(has_labels && lines(made) >= input.module().ids().len() - 1)
}

pub fn symbol_text(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(lines(made) >= symbol_size(input, input.module())?)
}

pub fn has_symbol(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(symbol_size(input, &module(made)?)? == symbol_size(input, input.module())?)
}

pub fn stripped(input: &Input, made: &[u8]) -> Result<bool> {
    let (old, new) = (input.module(), module(made)?);
    Ok(match input.is_spirv() {
        true => count(&new, op::NAME) == 0 && count(&new, op::LABEL) == count(old, op::LABEL),
        false => {
            let is_bare = new.ids().all(|id| matches!(new.loc(id), Ok(None)));
            is_bare && new.symbols()?.len() == old.symbols()?.len()
        }
    })
}

pub fn packed(input: &Input, made: &[u8]) -> Result<bool> {
    let back = input.path("back");
    match Format::of(made) {
        Some(_) => drop(Pack::new(made)?.unpack(&back, &[], drop)?),
        None => peers::untar(&input.path("out"), &back)?,
    }
    let content = input.content("back")?;
    std::fs::remove_dir_all(back)?;
    unpacked(input, &content)
}

pub fn unpacked(input: &Input, made: &[u8]) -> Result<bool> {
    Ok(made == input.content("folder")?)
}

pub fn cached(input: &Input, _: &[u8]) -> Result<bool> {
    match input.cache().get_file(&Key::from_text(input.key()))? {
        Some(file) => original(input, &file),
        None => original(input, &peers::get(input, &input.key())?),
    }
}

fn module(file: &[u8]) -> Result<Module> {
    Ok(Artifact::new(file)?.into_module()?)
}

fn symbol_size(input: &Input, module: &Module) -> Result<usize> {
    let found = module.find(&input.symbol)?;
    let sizes = found
        .iter()
        .map(|it| Ok(1 + module.body(it.inst().id())?.len()));
    sizes.sum()
}

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|inst| inst.op() == op).count()
}

fn lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

fn has(text: &[u8], part: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(text, part.as_ref()).is_some()
}
