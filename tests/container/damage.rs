use irpack::{ErrorKind, Module, Reader, Source};

use crate::common::damage::assert_same_or_error;
use crate::{each_codec, generate};

/// Whether `bytes` verify. Whatever can be read of them must be what `module` has.
fn verifies_as(bytes: &[u8], module: &Module) -> bool {
    let reader = match Reader::new(bytes) {
        Ok(reader) => reader,
        Err(error) => {
            assert!(error.offset().is_some(), "{error}");
            return false;
        }
    };
    assert_same_or_error(&reader, module, module.ids());
    match reader.verify() {
        Ok(loaded) => assert!(loaded == *module),
        Err(error) => {
            assert!(error.offset().is_some(), "{error}");
            return false;
        }
    }
    true
}

#[test]
fn every_truncation_and_bit_flip_gives_an_error_or_the_same_module() {
    let has_everything = |module: &Module| {
        module.ids().any(|id| module.loc(id).unwrap().is_some())
            && module.raw_loc(irpack::InstId::ROOT).unwrap().is_some()
            && module.insts().any(|inst| inst.original_id().is_some())
            && !module.attachments().unwrap().is_empty()
    };
    let module = (0..)
        .map(|seed| generate::module(seed, 8))
        .find(has_everything)
        .unwrap();
    for options in each_codec() {
        let mut bytes = irpack::to_vec(&module, &options.page_size(8)).unwrap();
        assert!(verifies_as(&bytes, &module));
        for len in 0..bytes.len() {
            assert!(!verifies_as(&bytes[..len], &module));
        }
        for bit in 0..8 * bytes.len() {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(!verifies_as(&bytes, &module), "bit {bit} is not checked");
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

#[test]
fn a_newer_major_version_is_refused_by_name() {
    let mut bytes = irpack::to_vec(&generate::module(0, 3), &Default::default()).unwrap();
    bytes[20..22].copy_from_slice(&[2, 5]);
    let error = Reader::new(&bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(
        error.to_string(),
        "at byte 20: the file has format version 2.5, and this release reads 1.x"
    );
}

#[test]
fn bytes_after_the_end_are_refused() {
    let mut bytes = irpack::to_vec(&generate::module(0, 3), &Default::default()).unwrap();
    let len = bytes.len() as u64;
    bytes.extend([0, 0]);
    assert_eq!(Reader::new(&bytes).unwrap_err().offset(), Some(len));
}
