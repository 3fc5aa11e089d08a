use irpack::compare::{self, Options};
use irpack::custom::Description;
use irpack::{ErrorKind, InstId, Source, extract};

use crate::{calc, function, sample};

#[test]
fn a_reference_into_a_body_brings_its_whole_function() {
    let module = sample();
    let [main, peek] = ["main", "peek"].map(|name| function(&module, name));
    let int = module.at(main).ty().unwrap();
    assert_eq!(
        extract::dependencies(&module, &[peek]).unwrap(),
        [int, main, peek]
    );
}

#[test]
fn a_part_keeps_its_meaning_its_locations_and_its_description() {
    let mut builder = irpack::Builder::copy_of(&sample()).unwrap();
    let unknown = sample()
        .at(function(&sample(), "odd"))
        .children()
        .next()
        .unwrap();
    builder.set_operands(irpack::ir::Handle::of_copied(unknown), &[]);
    let module = builder.finish().unwrap();
    let part = extract::closure(&module, &[function(&module, "peek")]).unwrap();

    let hashes = |module| {
        let all = compare::symbol_hashes(module, &Options::DEFAULT)
            .unwrap()
            .into_iter();
        Vec::from_iter(all.map(|it| (it.symbol.name, it.hash)))
    };
    assert_eq!(hashes(&part), hashes(&module)[1..]);
    assert_eq!(Description::of(&part).unwrap(), calc());
    let attached = Vec::from_iter(part.attachments().unwrap().iter().map(|it| it.name));
    assert_eq!(attached, [Description::ATTACHMENT, "map"]);
}

#[test]
fn unknown_operands_and_missing_instructions_are_refused() {
    let module = sample();
    let error = extract::closure(&module, &[function(&module, "odd")]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(
        error.message().contains("%6 (opcode 77) needs: operand 2"),
        "{error}"
    );
    let error = extract::closure(&module, &[InstId::new(99).unwrap()]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
}
