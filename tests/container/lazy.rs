use std::io::Write;

use irpack::ir::{Handle, Loc, RawLoc, Role};
use irpack::{Builder, ErrorKind, InstId, Module, Op, Options, Reader, Source};

use crate::{each_codec, generate};

pub fn assert_agrees(reader: &Reader<'_>, module: &Module) {
    assert_eq!(
        (reader.ids(), reader.top_level()),
        (module.ids(), module.top_level())
    );
    assert_eq!(reader.dialect(), module.dialect());
    for id in module.ids().rev() {
        assert_eq!(reader.inst(id).unwrap(), module.at(id));
        assert_eq!(
            reader.parent(id).unwrap(),
            module.parent(id).unwrap(),
            "{id}"
        );
        assert_eq!(reader.owner(id).unwrap(), module.owner(id).unwrap(), "{id}");
        assert_eq!(reader.body(id).unwrap(), module.body(id).unwrap(), "{id}");
        assert_eq!(reader.loc(id).unwrap(), module.loc(id).unwrap(), "{id}");
        assert_eq!(
            reader.raw_loc(id).unwrap(),
            module.raw_loc(id).unwrap(),
            "{id}"
        );
    }
    assert_eq!(reader.attachments().unwrap(), module.attachments().unwrap());
    for attachment in module.attachments().unwrap() {
        assert_eq!(
            reader.attachment(attachment.name).unwrap(),
            module.attachment(attachment.name).unwrap()
        );
    }
    let past = InstId::new(module.ids().len() as u32 + 1).unwrap();
    assert_eq!(reader.inst(past).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(reader.loc(past).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn lazy_reading_agrees_with_the_module() {
    for seed in 0..60 {
        let module = generate::module(seed, [0, 3, 40, 200][seed as usize % 4]);
        for options in each_codec() {
            for options in [options, options.page_size(1), options.page_size(5)] {
                assert_agrees(
                    &Reader::new(irpack::to_vec(&module, &options).unwrap()).unwrap(),
                    &module,
                );
            }
        }
    }
}

fn on_disk(module: &Module, options: &Options) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let len = irpack::write(module, &mut file, options).unwrap();
    file.flush().unwrap();
    assert_eq!(len, file.as_file().metadata().unwrap().len());
    file
}

#[test]
fn threads_share_a_reader_of_a_file() {
    let module = generate::module(7, 4000);
    for options in each_codec() {
        let file = on_disk(&module, &options.page_size(100));
        let reader = Reader::open(file.path()).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| assert_agrees(&reader, &module));
            scope.spawn(|| assert_agrees(&reader, &module));
        });
        assert!(
            std::thread::spawn(move || reader.load())
                .join()
                .unwrap()
                .unwrap()
                == module
        );
    }
}

#[test]
fn only_the_page_of_an_instruction_is_decoded() {
    let module = generate::module(3, 1000);
    for options in each_codec() {
        let reader = Reader::new(irpack::to_vec(&module, &options.page_size(20)).unwrap()).unwrap();
        assert!(reader.pages() > 40);
        assert_eq!(reader.pages_read(), 0);
        let id = InstId::new(700).unwrap();
        assert_eq!(reader.inst(id).unwrap(), module.at(id));
        assert_eq!(reader.loc(id).unwrap(), module.loc(id).unwrap());
        assert_eq!(reader.pages_read(), 1);
    }
}

#[test]
fn a_file_that_is_cut_short_or_rewritten_while_open_gives_errors() {
    let module = generate::module(7, 4000);
    for options in each_codec() {
        let file = on_disk(&module, &options.page_size(100));
        let reader = Reader::open(file.path()).unwrap();
        std::fs::write(file.path(), vec![7; reader.file_size() as usize]).unwrap();
        assert_eq!(reader.load().unwrap_err().kind(), ErrorKind::Checksum);

        file.as_file().set_len(1000).unwrap();
        let error = reader.load().unwrap_err();
        assert!(
            error.message().contains("cut short while it was open"),
            "{error}"
        );
        assert_eq!(error.path(), Some(file.path()));
    }
}

#[test]
fn readers_compare_exactly_whatever_their_codecs_and_pages() {
    let module = generate::module(11, 500);
    let open = |module: &Module, options: Options| {
        Reader::new(irpack::to_vec(module, &options).unwrap()).unwrap()
    };
    let last = Handle::of_copied(module.ids().next_back().unwrap());
    let changes: [&dyn Fn(&mut Builder); 5] = [
        &|builder| builder.set(last, Op(9), None, &[]),
        &|builder| builder.set_original_id(last, 77.try_into().ok()),
        &|builder| builder.set_loc(last, Some(Loc(12345))),
        &|builder| builder.set_raw_loc(last, RawLoc(12345)),
        &|builder| builder.attach("more", Role::Encoding, []),
    ];
    for options in each_codec() {
        let reader = open(&module, Options::default().page_size(13));
        assert!(
            reader
                .exact_eq(&open(&module, options.page_size(50)))
                .unwrap()
        );
        for change in changes {
            let mut builder = Builder::copy_of(&module).unwrap();
            change(&mut builder);
            assert!(
                !reader
                    .exact_eq(&open(&builder.finish().unwrap(), options))
                    .unwrap()
            );
        }
    }

    let mut builder = Builder::copy_of(&module).unwrap();
    builder.set(Builder::ROOT, Op(4321), None, &[]);
    let options = Options::default().page_size(10);
    let (a, b) = (
        open(&module, options),
        open(&builder.finish().unwrap(), options),
    );
    assert!(!a.exact_eq(&b).unwrap());
    assert_eq!((a.pages_read(), b.pages_read()), (1, 1));
}
