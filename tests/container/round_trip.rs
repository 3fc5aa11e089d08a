use irpack::ir::Role;
use irpack::{Builder, Codec, Dialect, ErrorKind, Limits, Op, Operand, Options, Reader, Source};

use crate::{each_codec, generate};

#[test]
fn any_module_comes_back_with_any_codec_and_page_size() {
    for seed in 0..150 {
        let module = generate::module(seed, [0, 1, 5, 40, 300][seed as usize % 5]);
        for options in each_codec() {
            for options in [options, options.page_size(1), options.page_size(7)] {
                let bytes = irpack::to_vec(&module, &options).unwrap();
                let loaded = Reader::new(&bytes).unwrap().verify().unwrap();
                assert!(loaded == module, "seed {seed}, {options:?}");
                assert!(
                    irpack::to_vec(&loaded, &options).unwrap() == bytes,
                    "seed {seed}, {options:?}"
                );
            }
        }
    }
}

#[test]
fn a_page_with_many_shapes_and_values_comes_back() {
    let module = generate::module(1, 70_000);
    let bytes = irpack::to_vec(&module, &Options::default().page_size(u32::MAX)).unwrap();
    let reader = Reader::new(&bytes).unwrap();
    assert_eq!(reader.pages(), 1);
    assert!(reader.load().unwrap() == module);
}

#[test]
fn large_attachments_come_back_and_are_read_alone() {
    let mut module = generate::module(2, 10);
    let large: Vec<u8> = (0..300_000_u32).map(|at| (at % 251) as u8).collect();
    module.attach("large", Role::Content, large.clone());
    module.attach("larger", Role::Debug, large.repeat(2));
    for options in each_codec() {
        let mut bytes = irpack::to_vec(&module, &options).unwrap();
        assert!(Reader::new(&bytes).unwrap().load().unwrap() == module);

        let last = bytes.len() - 3;
        bytes[last] ^= 1;
        let reader = Reader::new(&bytes).unwrap();
        assert!(reader.attachment("large").unwrap() == Some(&large));
        assert_eq!(reader.attachment("absent").unwrap(), None);
        assert_eq!(
            reader.attachment("larger").unwrap_err().kind(),
            ErrorKind::Checksum
        );
    }
}

#[test]
fn what_compresses_too_well_for_the_limits_is_padded_until_it_opens() {
    let mut builder = Builder::new(Dialect::new("zeros", 1));
    builder.add(
        Builder::ROOT,
        Op(1),
        None,
        &[Operand::Blob(&vec![0; 40 << 20])],
    );
    let module = builder.finish().unwrap();
    let bytes = irpack::to_vec(&module, &Options::default()).unwrap();
    assert!(bytes.len() < 200_000);
    assert!(Reader::new(&bytes).unwrap().load().unwrap() == module);

    let mut strict = Limits::default();
    strict.max_expansion = 100;
    assert_eq!(
        Reader::new_with(&bytes, &strict).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn a_level_out_of_range_is_refused() {
    let module = generate::module(0, 1);
    for level in [0, 23] {
        let error = irpack::to_vec(&module, &Options::default().level(level)).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("level {level} is not between 1 and 22")
        );
    }
}

#[test]
fn plain_strings_are_used_in_place() {
    let mut builder = Builder::new(Dialect::new("plain", 1));
    builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"in place")]);
    let bytes = irpack::to_vec(
        &builder.finish().unwrap(),
        &Options::default().codec(Codec::None),
    )
    .unwrap();
    let reader = Reader::new(&bytes).unwrap();
    let inst = reader.inst(reader.top_level().next().unwrap()).unwrap();
    let text = inst.operand(0).unwrap().bytes().unwrap();
    assert_eq!(text, b"in place");
    assert!(bytes.as_ptr_range().contains(&text.as_ptr()));
}
