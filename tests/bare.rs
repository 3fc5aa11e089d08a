//! What the library does without any feature, and how it refuses the rest.
//!
//! `scripts/check-features` runs this with `--no-default-features`.

use irpack::{Builder, Codec, Dialect, Module, Op, Operand, Options, Reader};

fn module() -> Module {
    let mut builder = Builder::new(Dialect::new("calc", 1));
    let main = builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
    for value in 0..1000 {
        builder.add(main, Op(2), None, &[Operand::I64(value % 3), main.into()]);
    }
    builder.finish().unwrap()
}

#[test]
fn none_and_lz4_are_written_and_read() {
    let module = module();
    let [plain, lz4] = [Codec::None, Codec::Lz4].map(|codec| {
        let file = irpack::to_vec(&module, &Options::default().codec(codec)).unwrap();
        let reader = Reader::new(&file).unwrap();
        assert_eq!(reader.codec(), codec);
        assert_eq!(reader.verify().unwrap(), module);
        file.len()
    });
    assert!(lz4 < plain / 10, "{lz4} of {plain}");
}

#[cfg(not(any(
    feature = "zstd",
    feature = "max",
    feature = "spirv",
    feature = "slang"
)))]
mod missing {
    use irpack::{Codec, ErrorKind, Options, Reader, Result};

    #[track_caller]
    fn assert_names<T: std::fmt::Debug>(result: Result<T>, feature: &str) {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(
            error.message().contains(&format!("`{feature}` feature")),
            "{error}"
        );
    }

    #[test]
    fn the_default_codec_is_lz4() {
        let file = irpack::to_vec(&super::module(), &Options::default()).unwrap();
        assert_eq!(Reader::new(&file).unwrap().codec(), Codec::Lz4);
    }

    #[test]
    fn writing_any_other_codec_names_its_feature() {
        for &codec in &Codec::ALL[2..] {
            let options = Options::default().codec(codec);
            assert_names(irpack::to_vec(&super::module(), &options), codec.name());
        }
    }

    #[test]
    fn reading_any_other_codec_names_its_feature() {
        for codec in &Codec::ALL[2..] {
            let path = format!("spec/vectors/valid/written-spirv-{codec}.irm");
            assert_names(
                Reader::open(path).and_then(|reader| reader.load()),
                codec.name(),
            );
        }
    }

    #[test]
    fn a_foreign_file_names_the_feature_of_its_dialect() {
        for (path, feature) in [
            ("tests/fixtures/spirv/sample.spv", "spirv"),
            ("tests/fixtures/slang/2026.14.1/scale.slang-module", "slang"),
        ] {
            let file = std::fs::read(path).unwrap();
            assert_names(irpack::encode(&file, &Options::default()), feature);
        }
    }
}
