//! A file that is read by need gives what the loaded module gives.

use irpack::{Builder, Codec, Module, Operand, Options, Reader, Source, compare, text};

use crate::{CALL, CONST, FUNC, calc, sample};

fn stored(module: &Module, codec: Codec, page_size: u32) -> Reader<'static> {
    let options = Options::default().codec(codec).page_size(page_size);
    Reader::new(irpack::to_vec(module, &options).unwrap()).unwrap()
}

#[test]
fn hashes_and_text_are_the_same_in_every_codec_and_page_size() {
    let shown = |source: &dyn Source| {
        let (options, mut text) = (&compare::Options::DEFAULT, Vec::new());
        text::dump(source, &mut text, &text::Options::default()).unwrap();
        let symbols = compare::symbol_hashes(source, options).unwrap();
        (
            compare::hash(source, options).unwrap(),
            format!("{symbols:?}"),
            text,
        )
    };
    let module = sample();
    for codec in [Codec::None, Codec::Lz4, Codec::default()] {
        for page_size in [2, 1000] {
            let reader = stored(&module, codec, page_size);
            assert_eq!(shown(&reader), shown(&module));
            assert!(compare::equal(&reader, &module, &compare::Options::DEFAULT).unwrap());
        }
    }
}

#[test]
fn a_closure_and_its_text_read_only_their_pages() {
    let mut builder = calc().builder().unwrap();
    let mut functions = Vec::new();
    for number in 0..200 {
        let name = format!("f{number}");
        let function = builder.add(Builder::ROOT, FUNC, None, &[Operand::Str(name.as_bytes())]);
        for value in 0..100 {
            builder.add(function, CONST, None, &[Operand::I64(value)]);
        }
        functions.push(function);
    }
    builder.add(functions[150], CALL, None, &[functions[20].into()]);
    let module = builder.finish().unwrap();

    let reader = stored(&module, Codec::Lz4, 200);
    let wanted = reader.symbol("f150").unwrap();
    let part = wanted.closure().unwrap();
    text::dump_insts(
        &reader,
        &[wanted.inst().id()],
        std::io::sink(),
        &<_>::default(),
    )
    .unwrap();
    assert_eq!(part, module.symbol("f150").unwrap().closure().unwrap());
    assert_eq!(part.top_level().len(), 2);
    assert!(
        reader.pages() >= 100 && reader.pages_read() <= 5,
        "{}",
        reader.pages_read()
    );
}
