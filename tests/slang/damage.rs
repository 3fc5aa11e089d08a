//! Damaged, odd and unknown files.

use irpack::ir::Role;
use irpack::{Builder, ErrorKind, Limits, Op, Operand, Source, slang};

use crate::{EMBEDDED, SCALE, find, fixture, imports_exactly, mutate, with_factor};

/// A fixture with a word replaced, `distance` bytes after `landmark`.
fn with_word(name: &str, landmark: &[u8], distance: usize, word: u32) -> Vec<u8> {
    let mut file = fixture(name);
    let at = find(&file, landmark).unwrap() + distance;
    file[at..at + 4].copy_from_slice(&word.to_le_bytes());
    file
}

#[test]
fn each_fault_has_its_cause_and_offset() {
    for (landmark, distance, word, cause) in [
        (b"SLin", 4, 1 << 30, "claims 1073741824 bytes"),
        (b"SLin", 8, u32::MAX, "claims 4294967295 entries"),
        (b"SLin", 44, 10 << 16, "unknown payload type 10"),
        (b"SLin", 48, 99_999, "instruction 99999 is used"),
        (b"SLcr", 12, 2, "a cycle"),
        (b"SLcr", 28, 2, "two parents"),
        (b"Sdsr", 20, 99_999, "a run of 99999"),
    ] {
        let file = with_word(SCALE[1], landmark, distance, word);
        let error = slang::import(&file).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        let from_landmark = error.offset().unwrap() as usize - find(&file, landmark).unwrap();
        assert!(from_landmark <= distance, "{error}");
    }
}

#[test]
fn odd_bytes_are_kept_until_an_edit() {
    let unused_payload = with_word(SCALE[1], b"SLin", 36, 0xdead_beef);
    let total_size = with_word(SCALE[2], b"\xabfossil", 16, 0xdead_beef);
    let trailing = [fixture(SCALE[0]), 0xdead_beef_u32.to_le_bytes().to_vec()].concat();
    for file in [unused_payload, total_size, trailing] {
        let module = slang::import(&file).unwrap();
        assert!(module.attachment("slang.patch").unwrap().unwrap().len() < 32);
        assert!(slang::export(&module).unwrap() == file);
        let edited = slang::export(&with_factor(&module, 3, true)).unwrap();
        assert_eq!(find(&edited, 0xdead_beef_u32.to_le_bytes()), None);
    }
}

#[test]
fn an_unknown_layout_is_kept_whole_and_named() {
    let later = slang::import(&with_word(SCALE[2], b"\xabfossil", 40, 2)).unwrap();
    assert_eq!(slang::opaque_version(&later).unwrap().unwrap(), "2026.14.1");

    let mut file = with_word(SCALE[2], b"\xabfossil", 40, 0);
    let blob = find(&file, b"\xabfossil").unwrap();
    let error = slang::import(&file).unwrap_err();
    assert_eq!(error.offset(), Some(blob as u64 + 40), "{error}");

    let release = blob + find(&file[blob..], "2026.14.1").unwrap();
    file[release + 2] = b'9';
    let module = slang::import(&file).unwrap();
    assert!(slang::export(&module).unwrap() == file);
    assert_eq!(
        slang::opaque_version(&module).unwrap().unwrap(),
        "2096.14.1"
    );
    let error = slang::strip(&module).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.message().contains("2096.14.1"), "{error}");
}

#[test]
fn limits_hold_for_counts_and_shared_strings() {
    let mut limits = Limits::default();
    limits.max_instructions = 10;
    for name in SCALE {
        assert_eq!(
            slang::import_with(&fixture(name), &limits)
                .unwrap_err()
                .kind(),
            ErrorKind::Limit
        );
    }
    let mut builder = Builder::copy_of(&slang::import(&fixture(SCALE[1])).unwrap()).unwrap();
    for _ in 0..200 {
        builder.add(Builder::ROOT, Op(149), None, &[Operand::Str(&[0; 10_000])]);
    }
    let file = slang::export(&builder.finish().unwrap()).unwrap();
    let mut limits = Limits::default();
    (limits.free_bytes, limits.max_expansion) = (0, 10);
    assert_eq!(
        slang::import_with(&file, &limits).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn every_truncation_is_refused() {
    for file in SCALE.map(fixture) {
        assert!((0..file.len()).all(|len| !imports_exactly(&file[..len])));
    }
}

#[test]
fn mutated_files_are_refused_or_come_back_exactly() {
    let mut rng = fastrand::Rng::with_seed(1);
    for file in SCALE.into_iter().chain(EMBEDDED).map(fixture) {
        let imported = (0..400)
            .filter(|_| imports_exactly(&mutate(&mut rng, &file)))
            .count();
        assert!((1..400).contains(&imported));
    }
}

#[test]
fn mutated_attachments_cause_no_panic() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(2), 0);
    for mut file in SCALE.into_iter().chain(EMBEDDED).map(fixture) {
        file.extend(b"for a patch");
        let module = slang::import(&file).unwrap();
        for attachment in module.attachments().unwrap() {
            let bytes = module.attachment(attachment.name).unwrap().unwrap();
            for _ in 0..60 {
                let mut damaged = module.clone();
                damaged.attach(attachment.name, Role::Content, mutate(&mut rng, bytes));
                let _ = (slang::lines(&damaged), slang::strip(&damaged));
                refused += usize::from(slang::export(&damaged).is_err());
            }
        }
    }
    assert!(refused > 0);
}
