//! No result depends on the number of threads.

#![cfg(feature = "threads")]

use irpack::ir::Role;
use irpack::{Codec, Module, Options, Reader};

use crate::{each_codec, generate};

/// The result of `work`, which must be the same on one thread and on several.
fn on_any_threads<T: PartialEq + Send>(work: impl Fn() -> T + Sync) -> T {
    let [alone, shared] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.build().unwrap().install(&work)
    });
    assert!(alone == shared);
    alone
}

/// Makes a module large enough for threads.
fn padded(mut module: Module) -> Module {
    module.attach("padding", Role::Debug, vec![0; 2 << 20]);
    module
}

#[test]
fn a_large_module_is_written_and_loaded_alike() {
    for (seed, options) in (0..).zip(each_codec()) {
        let module = padded(generate::module(seed, 3000));
        let options = options.page_size(20);
        let bytes = on_any_threads(|| irpack::to_vec(&module, &options).unwrap());
        let reader = Reader::new(&bytes).unwrap();
        assert!(reader.pages() > 50);
        assert!(on_any_threads(|| reader.load().unwrap()) == module);
    }
}

#[test]
fn pages_too_large_for_a_thread_to_keep_are_written_alike() {
    use irpack::{Builder, Dialect, Op, Operand};

    let (mut builder, mut last) = (Builder::new(Dialect::new("blobs", 1)), Builder::ROOT);
    for len in [3 << 20, 5, 300, 3 << 20, 0, 300, 7] {
        let blob = vec![1; len];
        let operands = [last.into(), Operand::Blob(&blob)];
        last = builder.add(Builder::ROOT, Op(1), None, &operands);
    }
    let module = builder.finish().unwrap();
    let options = Options::default().codec(Codec::Lz4).page_size(1);
    let bytes = on_any_threads(|| irpack::to_vec(&module, &options).unwrap());
    assert!(Reader::new(&bytes).unwrap().load().unwrap() == module);
}

#[test]
fn the_first_damaged_page_is_the_one_reported() {
    let options = Options::default().codec(Codec::Lz4).page_size(20);
    let mut bytes = irpack::to_vec(&padded(generate::module(1, 3000)), &options).unwrap();
    let start = bytes.windows(4).position(|tag| tag == b"sLin").unwrap();
    for at in (2000..8000).step_by(200) {
        bytes[start + at] ^= 1;
    }
    let reader = Reader::new(&bytes).unwrap();
    let message = on_any_threads(|| reader.load().unwrap_err().to_string());
    assert!(message.contains("instruction page"), "{message}");
}

#[test]
#[cfg(feature = "spirv")]
fn large_spirv_is_exported_alike() {
    let spirv = crate::common::read("tests/fixtures/spirv/sample-debug.spv");
    let module = padded(irpack::spirv::import(&spirv).unwrap());
    for page_size in [1, 30, 200] {
        let bytes = irpack::to_vec(&module, &Options::default().page_size(page_size)).unwrap();
        assert!(on_any_threads(|| irpack::decode(&bytes).unwrap()) == spirv);
    }
}

#[test]
#[cfg(feature = "compare")]
fn the_symbols_of_a_large_module_hash_alike() {
    use irpack::{Builder, Op, Operand, SymbolKind, compare, custom::Description};

    let chain = Description::new("chain", 1).symbol(Op(1), SymbolKind::Export, 0);
    let (mut builder, mut last) = (chain.builder().unwrap(), Builder::ROOT);
    for number in 0..500 {
        let name = format!("link{number}");
        let link = builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(name.as_bytes())]);
        for _ in 0..300 {
            builder.add(link, Op(2), None, &[last.into(), Builder::ROOT.into()]);
        }
        last = link;
    }
    let module = builder.finish().unwrap();
    let options = compare::Options::default();
    let hashes = on_any_threads(|| compare::symbol_hashes(&module, &options).unwrap());
    assert_eq!(hashes.len(), 500);
}
