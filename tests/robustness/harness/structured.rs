//! Any module comes back under any options, and comparisons of similar modules agree.

use arbitrary::{Arbitrary, Result, Unstructured};
use irpack::{Artifact, Dialect, Module, Options, Reader, fuzzing};

use super::{irm, tools};

pub fn structured(input: &[u8]) -> bool {
    check(&mut Unstructured::new(input)).is_ok()
}

fn check(input: &mut Unstructured<'_>) -> Result<()> {
    let (options, dialect, (place, change)): (Options, u8, (u16, u8)) = input.arbitrary()?;
    let generate = |bytes: &[u8]| {
        let input = &mut Unstructured::new(bytes);
        match dialect % 4 {
            0 => fuzzing::module_of(irpack::spirv::dialect(), input),
            1 => fuzzing::module_of(Dialect::new(Dialect::SLANG, (dialect / 4).into()), input),
            _ => Module::arbitrary(input),
        }
    };
    let mut bytes = input.bytes(input.len())?.to_vec();
    let module = generate(&bytes)?;

    let file = irpack::to_vec(&module, &options).unwrap();
    let reader = Reader::new(&file).unwrap();
    let loaded = reader.verify().unwrap();
    assert_eq!(loaded, module);
    assert_eq!(
        fuzzing::scalar(Reader::new(&file).unwrap()).load().unwrap(),
        module
    );
    assert!(
        irpack::to_vec(&loaded, &options).unwrap() == file,
        "writing again differs"
    );
    assert!(
        reader.export().ok() == module.export().ok(),
        "the fast export differs"
    );
    irm::reads_as(&reader, &module);
    tools::run(&Artifact::new(&file).unwrap(), &module);

    // One changed byte tends to give a module that is nearly the same.
    if let Some(place) = usize::from(place).checked_rem(bytes.len()) {
        bytes[place] ^= change;
    }
    let other = generate(&bytes)?;
    tools::comparisons_agree(&module, &other);
    let other_file = irpack::to_vec(&other, &Options::default()).unwrap();
    let is_same = reader.exact_eq(&Reader::new(&other_file).unwrap()).unwrap();
    assert_eq!(is_same, module == other);
    Ok(())
}
