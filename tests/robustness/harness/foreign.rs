//! Whatever imports comes back as the same bytes.

use irpack::{Artifact, Codec, Module, Options, Reader, fuzzing};

use super::{accepted, limits, tools};

pub fn spirv(file: &[u8]) -> bool {
    let module = accepted(irpack::spirv::import_with(file, &limits()));
    module.map(|module| comes_back(file, &module)).is_some()
}

pub fn slang(file: &[u8]) -> bool {
    let module = accepted(irpack::slang::import_with(file, &limits()));
    module.map(|module| comes_back(file, &module)).is_some()
}

fn comes_back(file: &[u8], module: &Module) {
    assert!(module.export().unwrap() == file, "the export differs");

    let options = fuzzing::uncompressed(Options::default().codec(Codec::Lz4));
    let options = options.page_size([16, 100, 10_000][file.len() / 4 % 3]);
    let irm = irpack::to_vec(module, &options).unwrap();
    let reader = Reader::new(&irm).unwrap();
    assert!(reader.verify().unwrap() == *module, "the module differs");
    assert!(reader.export().unwrap() == file, "the decoded file differs");

    tools::run(&Artifact::new(&irm).unwrap(), module);
}
