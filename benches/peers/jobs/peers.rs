//! The jobs as other libraries do them.

use std::cell::RefCell;
use std::fs::File;
use std::path::Path;

use cacache::Algorithm;
use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr::Module;
use zerocopy::IntoBytes;
use zstd::bulk::{Compressor, Decompressor};

use super::input::Input;
use crate::Result;

// irpack keeps its contexts too.
thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// At the default level, 3.
pub fn compress(input: &Input) -> Result<Vec<u8>> {
    Ok(COMPRESSOR.with_borrow_mut(|it| it.compress(input.bytes("in")))?)
}

pub fn decompress(frame: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame);
    let size = size.ok().flatten().ok_or("a frame without a size")?;
    Ok(DECOMPRESSOR.with_borrow_mut(|it| it.decompress(frame, size as usize))?)
}

pub fn parse(spirv: &[u8]) -> Result<Module> {
    // rspirv refuses some files by a panic.
    let module = std::panic::catch_unwind(|| rspirv::dr::load_bytes(spirv));
    Ok((module.map_err(|_| "rspirv panics")?).map_err(|error| error.to_string())?)
}

pub fn load(input: &Input) -> Result<Module> {
    parse(&decompress(&std::fs::read(input.path("in.zst"))?)?)
}

pub fn assemble(module: &Module) -> Vec<u8> {
    module.assemble().as_bytes().to_vec()
}

pub fn dump(input: &Input) -> Result<Vec<u8>> {
    Ok(parse(input.bytes("in"))?.disassemble().into())
}

/// Drops the debug sections, which is less than irpack does.
pub fn strip(input: &Input) -> Result<Vec<u8>> {
    let mut module = parse(input.bytes("in"))?;
    module.debug_string_source.clear();
    module.debug_names.clear();
    module.debug_module_processed.clear();
    Ok(assemble(&module))
}

pub fn tar(folder: &Path, out: &Path) -> Result {
    let mut archive = tar::Builder::new(zstd::Encoder::new(File::create(out)?, 3)?);
    archive.append_dir_all(".", folder)?;
    archive.into_inner()?.finish()?;
    Ok(())
}

pub fn untar(archive: &Path, out: &Path) -> Result {
    let mut archive = tar::Archive::new(zstd::Decoder::new(File::open(archive)?)?);
    archive.set_preserve_mtime(false);
    Ok(archive.unpack(out)?)
}

pub fn put(input: &Input) -> Result {
    let (folder, frame) = (input.path("cacache"), compress(input)?);
    cacache::write_sync_with_algo(Algorithm::Xxh3, folder, input.key(), frame)?;
    Ok(())
}

/// The module under `key`, or no bytes.
pub fn get(input: &Input, key: &str) -> Result<Vec<u8>> {
    match cacache::read_sync(input.path("cacache"), key) {
        Err(cacache::Error::EntryNotFound(..)) => Ok(Vec::new()),
        frame => decompress(&frame?),
    }
}
