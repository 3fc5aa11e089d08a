//! All ways to read a pack agree.

use irpack::pack::{self, Entry, EntryKind, Pack};
use irpack::{Source, fuzzing};

use super::{accepted, assert_plain};

/// The checksums are repaired first.
pub fn pack(file: &[u8]) -> bool {
    let mut file = file.to_vec();
    fuzzing::reseal_pack(&mut file);
    let Some(pack) = accepted(Pack::new(&file)) else {
        return false;
    };
    pack.chunks().for_each(|chunk| _ = accepted(chunk));
    accepted(pack.entry("no/such/name"));
    let lost = accepted(pack.verify(|_| {})).map(|outcome| outcome.lost);
    for lost in lost.iter().flatten() {
        assert_plain(&lost.error);
    }
    let is_sound = lost.is_some_and(|lost| lost.is_empty());
    let Some(entries) = accepted(pack.entries()) else {
        assert!(!is_sound, "a verified pack cannot be listed");
        return false;
    };
    assert!(entries.is_sorted_by(|a, b| a.name() < b.name()));

    let sample: Vec<_> = entries.iter().step_by(entries.len() / 8 + 1).collect();
    unpack(&pack, &sample);
    for &entry in &sample {
        let name = entry.name();
        assert_eq!(&pack.entry(name).unwrap(), entry);
        let (read, mut copy) = (accepted(pack.read(name)), Vec::new());
        let copied = accepted(pack.copy(name, &mut copy)).map(|_| copy);
        assert!(read == copied, "reading and copying differ");
        let module = accepted(pack.module(name));
        let Some(read) = read else {
            assert!(!is_sound, "an entry of a verified pack cannot be read");
            continue;
        };
        assert_eq!(read.len() as u64, entry.size());
        if matches!(entry.kind(), EntryKind::Spirv | EntryKind::Slang) {
            let module = module.unwrap();
            assert!(module.export().unwrap() == read, "{}", module.dialect());
        }
    }
    if is_sound {
        assert_eq!(entries.len() as u64, pack.len());
        for entry in &entries {
            let mut parts = entry.name().split(|&byte| byte == b'/');
            assert!(parts.all(|part| !matches!(part, b"" | b"." | b"..")));
        }
        assert!(pack::diff(&pack, &pack).unwrap().is_empty());
    }
    is_sound
}

/// What is not lost is written as it reads, and nothing appears beside the folder.
fn unpack(pack: &Pack<'_>, entries: &[&Entry]) {
    let scratch = tempfile::tempdir().unwrap();
    let parent = scratch.path().join("a/b/c");
    let folder = parent.join("out");
    let names: Vec<_> = entries.iter().map(|entry| entry.name()).collect();
    let outcome = accepted(pack.unpack(&folder, &names, |_| {}));
    for place in parent.ancestors().take(4).filter(|place| place.exists()) {
        assert_eq!(place.read_dir().unwrap().count(), 1, "{}", place.display());
    }
    let Some(outcome) = outcome else { return };
    outcome
        .lost
        .iter()
        .for_each(|lost| assert_plain(&lost.error));
    for entry in entries {
        // A name that ends in a slash asks for a folder, and not for its entry.
        let is_plain = entry.name().is_ascii() && !entry.name().ends_with(b"/");
        let is_short = entry.name().len() < 200;
        if is_plain && is_short && outcome.lost.iter().all(|lost| lost.name != entry.name()) {
            let path = folder.join(str::from_utf8(entry.name()).unwrap());
            match entry.kind() {
                EntryKind::Folder => assert!(path.is_dir()),
                _ => assert!(std::fs::read(path).unwrap() == pack.read(entry.name()).unwrap()),
            }
        }
    }
}
