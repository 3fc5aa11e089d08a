//! Keys, hits and eviction.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use irpack::cache::{Event, Key, Origin};
use irpack::{Codec, Error, ErrorKind, Options, Source};
use tempfile::tempdir;

use crate::support::*;

#[test]
fn fields_of_a_key_cannot_be_confused() {
    let start = || Key::builder("cc", "1");
    let keys = [
        start().finish(),
        Key::builder("c", "c1").finish(),
        Key::builder("cc", "2").finish(),
        start().option("").finish(),
        start().input("").finish(),
        start().option("ab").finish(),
        start().input("ab").finish(),
        start().options(["a", "b"]).finish(),
        start().options(["b", "a"]).finish(),
        start().option("a").input("b").finish(),
        Key::from_text("cc1"),
    ];
    assert_eq!(HashSet::from(keys).len(), keys.len());
}

#[test]
fn keys_are_those_of_the_specification() {
    let fields =
        b"P\x02\0\0\0\0\0\0\0ccV\x01\0\0\0\0\0\0\x001O\x02\0\0\0\0\0\0\0-gI\0\0\0\0\0\0\0\0";
    let hash = blake3::Hash::from(blake3::derive_key("irpack cache key 1", fields));
    let key = Key::builder("cc", "1").option("-g").input("").finish();
    assert_eq!(key.to_string(), hash.to_string());
}

#[test]
fn builds_once_and_counts_across_handles() {
    let dir = tempdir().unwrap();
    let build = || Ok::<_, Error>(module(1, 50));
    let origin = || {
        open(&dir)
            .get_or_insert_with(&key(1), build)
            .unwrap()
            .origin()
    };
    assert_eq!(
        [origin(), origin(), origin()],
        [Origin::Built, Origin::Local, Origin::Local]
    );

    let cache = open(&dir);
    assert_eq!(cache.get(&key(1)).unwrap().load().unwrap(), module(1, 50));
    let fail = || Err(Error::new(ErrorKind::Invalid, "syntax error"));
    let error = cache.get_or_insert_with(&key(2), fail).unwrap_err();
    assert_eq!(error.message(), "syntax error");
    let stats = cache.stats().unwrap();
    assert_eq!(
        [stats.hits(), stats.misses(), stats.count(Event::Absent)],
        [3, 2, 2]
    );
    assert_eq!([stats.usage.entries, stats.usage.bytes], [1, BLOCK]);
}

#[test]
fn files_come_back_as_they_were_put() {
    let dir = tempdir().unwrap();
    let cache = open(&dir);
    let irm = irpack::encode(&spirv(7), &Options::default().codec(Codec::None)).unwrap();
    for file in [spirv(7), irm] {
        cache.put_file(&key(1), &file).unwrap();
        let entry = cache.get(&key(1)).unwrap();
        assert_eq!(entry.original().unwrap(), file);
        assert_eq!(entry.export().unwrap(), spirv(7));
    }
    let error = cache.put_file(&key(2), b"void main() {}").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unrecognized);
}

#[test]
#[cfg(feature = "max")]
fn entries_are_written_with_the_configured_codec() {
    let dir = tempdir().unwrap();
    let config = irpack::cache::Config::new(dir.path());
    let cache = config.options(Options::default().codec(Codec::Max)).open();
    cache.unwrap().put_file(&key(1), &spirv(7)).unwrap();
    let entry = open(&dir).get(&key(1)).unwrap();
    let irm = irpack::encode(&spirv(7), &Options::default().codec(Codec::Max)).unwrap();
    let stored = std::fs::read(entry_path(&dir, &key(1))).unwrap();
    assert!(memchr::memmem::find(&stored, &irm).is_some());
    assert_eq!(entry.original().unwrap(), spirv(7));
}

#[test]
fn a_large_hit_is_lazy_and_outlives_its_entry() {
    let dir = tempdir().unwrap();
    let (cache, large) = (open(&dir), module(1, LARGE));
    cache.put(&key(1), &large).unwrap();
    let entry = cache.get(&key(1)).unwrap();
    assert!(entry.pages() > 2);
    assert_eq!(entry.pages_read(), 0);

    cache.put(&key(1), &module(2, 10)).unwrap();
    assert_eq!(cache.get(&key(1)).unwrap().load().unwrap(), module(2, 10));
    cache.clear().unwrap();
    entry.inst(entry.top_level().next().unwrap()).unwrap();
    assert_eq!(entry.pages_read(), 1);
    assert_eq!(entry.load().unwrap(), large);
}

#[test]
fn eviction_follows_the_order_of_use_across_handles() {
    let dir = tempdir().unwrap();
    let (mut random, mut order) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..600 {
        let (cache, number) = (bounded(&dir, 20 * BLOCK), random.u64(..40));
        let at = order.iter().position(|&other| other == number);
        assert_eq!(cache.get(&key(number)).is_some(), at.is_some());
        if at.is_none() || random.bool() {
            cache.put(&key(number), &module(number, 3)).unwrap();
        }
        order.retain(|&other| other != number);
        order.insert(0, number);
        order.truncate(20);
    }
}

#[test]
fn a_crowded_shard_loses_its_oldest() {
    let dir = tempdir().unwrap();
    let (cache, small) = (bounded(&dir, 100 * BLOCK), module(1, 1));
    let crowd = (0..)
        .map(key)
        .filter(|key| key.to_string().starts_with("00"));
    let keys: Vec<_> = crowd.take(150).collect();
    for key in &keys {
        cache.put(key, &small).unwrap();
        assert!(cache.get(&keys[0]).is_some());
    }
    assert!((96..=100).contains(&cache.stats().unwrap().usage.entries));
    assert!(keys[1..51].iter().all(|key| cache.get(key).is_none()));
    assert!(keys[55..].iter().all(|key| cache.get(key).is_some()));
}

#[test]
fn a_bound_that_no_entry_fits_is_not_remembered() {
    let dir = tempfile::tempdir().unwrap();
    let error = bounded(&dir, 500).put(&key(1), &module(1, 1)).unwrap_err();
    assert!(error.message().contains("max-size of 500 bytes"), "{error}");
    open(&dir).put(&key(1), &module(1, 1)).unwrap();
    assert_eq!(open(&dir).stats().unwrap().max_size, 1 << 30);
}

#[test]
fn the_folder_remembers_its_bound() {
    let dir = tempdir().unwrap();
    bounded(&dir, 3 * BLOCK)
        .put(&key(0), &module(0, 1))
        .unwrap();
    let cache = open(&dir);
    for number in 1..10 {
        cache.put(&key(number), &module(number, 1)).unwrap();
    }
    let stats = cache.stats().unwrap();
    assert_eq!([stats.usage.entries, stats.count(Event::Evicted)], [3, 7]);

    // What cannot be stored must not leave its predecessor behind.
    let error = cache.put(&key(9), &module(9, 5000)).unwrap_err();
    assert!(error.message().contains("exceeds"), "{error}");
    assert!(cache.get(&key(9)).is_none() && cache.get(&key(8)).is_some());
}

#[test]
fn gc_keeps_the_most_recently_used() {
    let dir = tempdir().unwrap();
    let cache = open(&dir);
    for number in 0..30 {
        cache.put(&key(number), &module(number, 1)).unwrap();
    }
    cache.get(&key(4)).unwrap();
    assert_eq!(cache.gc(None).unwrap().entries, 0);
    assert_eq!(cache.gc(Some(3 * BLOCK + 1)).unwrap().entries, 27);
    assert!(
        [4, 28, 29]
            .iter()
            .all(|&number| cache.get(&key(number)).is_some())
    );
}

#[test]
fn clear_leaves_other_files_and_other_versions() {
    let (dir, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let entry = entry_path(&dir, &key(1));
    let ours = dir.path().join("irpack-v1");
    let foreign = [
        dir.path().join("notes.txt"),
        dir.path().join("index"),
        dir.path().join(entry.strip_prefix(&ours).unwrap()),
        dir.path()
            .join("irpack-v2")
            .join(entry.strip_prefix(&ours).unwrap()),
        ours.join("notes.txt"),
        entry.with_extension("bak"),
        entry.with_file_name(key(2).to_string()),
        elsewhere.path().join(key(3).to_string()),
    ];
    for path in &foreign {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "mine").unwrap();
    }
    symlink(&elsewhere, entry_path(&dir, &key(3)).parent().unwrap()).unwrap();

    let cache = open(&dir);
    cache.put(&key(1), &module(1, 1)).unwrap();
    assert_eq!(cache.clear().unwrap().entries, 1);
    assert!(!entry.exists());
    assert!(
        foreign
            .iter()
            .all(|path| fs::read(path).unwrap() == b"mine")
    );
    assert_eq!(cache.stats().unwrap().count(Event::Stored), 0);
}

#[test]
fn the_folder_is_made_by_need_and_is_private() {
    let dir = tempdir().unwrap();
    let inner = dir.path().join("cache");
    let cache = open(&inner);
    assert_eq!(cache.stats().unwrap().usage, cache.clear().unwrap());
    assert!(!inner.exists());
    for _ in 0..2 {
        cache.put(&key(1), &module(1, 1)).unwrap();
        let mode = inner
            .join("irpack-v1")
            .metadata()
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(mode & 0o777, 0o700);
        fs::remove_dir_all(&inner).unwrap();
    }
}

#[test]
fn threads_share_a_cache() {
    let dir = tempdir().unwrap();
    let cache = bounded(&dir, 8 * BLOCK);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let cache = &cache;
            scope.spawn(move || {
                for number in (0..100).map(|step| (step * 7 + thread) % 16) {
                    let build = || Ok::<_, Error>(module(number, 5));
                    let entry = cache.get_or_insert_with(&key(number), build).unwrap();
                    assert_eq!(entry.load().unwrap(), module(number, 5));
                }
            });
        }
    });
    let stats = cache.stats().unwrap();
    assert_eq!(
        [stats.hits() + stats.misses(), stats.usage.entries],
        [400, 8]
    );
}
