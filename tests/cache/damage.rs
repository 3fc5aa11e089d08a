//! Damage costs misses, and heals.

use std::fs::{self, File};

use irpack::cache::{Config, Event, Origin};
use irpack::custom::Description;
use irpack::{Builder, Error, ErrorKind, Limits, Op, Operand, Source, SymbolKind};
use tempfile::tempdir;

use crate::support::*;

#[test]
fn any_damage_to_a_small_entry_is_a_miss() {
    let dir = tempdir().unwrap();
    let (cache, path) = (open(&dir), entry_path(&dir, &key(1)));
    cache.put(&key(1), &module(1, 8)).unwrap();
    cache.put(&key(2), &module(2, 8)).unwrap();
    let good = fs::read(&path).unwrap();

    let of_another_key = fs::read(entry_path(&dir, &key(2))).unwrap();
    let mut bad = vec![
        of_another_key,
        vec![0; good.len()],
        [&good[..], b"x"].concat(),
    ];
    for at in 0..good.len() {
        let mut flipped = good.clone();
        flipped[at] ^= 1 << (at % 8);
        bad.extend([flipped, good[..at].to_vec()]);
    }
    for bytes in &bad {
        fs::write(&path, bytes).unwrap();
        assert!(cache.get(&key(1)).is_none());
        assert!(!path.exists());
    }
    assert_eq!(
        cache.stats().unwrap().count(Event::Damaged),
        bad.len() as u64
    );
}

#[test]
fn a_large_entry_is_tied_to_its_key() {
    let dir = tempdir().unwrap();
    let cache = open(&dir);
    let [own, other] = [1, 2].map(|number| {
        cache.put(&key(number), &module(number, LARGE)).unwrap();
        fs::read(entry_path(&dir, &key(number))).unwrap()
    });
    let mut spliced = [&own[..52], &other[52..]].concat();
    spliced.resize(own.len(), 0);
    for bytes in [&spliced[..], &own[..own.len() - 1]] {
        fs::write(entry_path(&dir, &key(1)), bytes).unwrap();
        assert!(cache.get(&key(1)).is_none());
    }
}

#[test]
fn a_page_that_turns_out_damaged_removes_its_entry() {
    let dir = tempdir().unwrap();
    let (cache, path) = (open(&dir), entry_path(&dir, &key(1)));
    cache.put(&key(1), &module(1, LARGE)).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&path, bytes).unwrap();

    let entry = cache.get(&key(1)).unwrap();
    let error = entry.ids().find_map(|id| entry.inst(id).err()).unwrap();
    assert_eq!(error.kind(), ErrorKind::Checksum);
    assert!(cache.get(&key(1)).is_none());
    assert!(entry.to_irm().is_err());
    assert_eq!(cache.stats().unwrap().count(Event::DamagedLater), 1);
}

#[test]
fn damage_met_through_a_symbol_removes_its_entry() {
    let described = Description::new("test", 1).symbol(Op(1), SymbolKind::Export, 0);
    let mut builder = described.builder().unwrap();
    let main = builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..LARGE {
        builder.add(main, Op(2), None, &[Operand::I64(random.i64(..))]);
    }
    let dir = tempdir().unwrap();
    let (cache, path) = (open(&dir), entry_path(&dir, &key(1)));
    cache.put(&key(1), &builder.finish().unwrap()).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&path, bytes).unwrap();

    let entry = cache.get(&key(1)).unwrap();
    let mut children = entry.symbol("main").unwrap().children();
    assert!(children.any(|child| child.is_err()));
    assert!(cache.get(&key(1)).is_none());
}

#[test]
fn a_lost_index_costs_no_entry_and_keeps_the_bound() {
    let dir = tempdir().unwrap();
    let index = dir.path().join("irpack-v1/index");
    let cache = bounded(&dir, 5 * BLOCK);
    let mut numbers = 0..;
    let mut put = || {
        let number = numbers.next().unwrap();
        cache.put(&key(number), &module(number, 1)).unwrap();
        number
    };
    (0..5).for_each(|_| _ = put());
    for bytes in [
        None,
        Some(vec![]),
        Some(vec![0; 9000]),
        Some(vec![0xff; 100]),
    ] {
        match bytes {
            Some(bytes) => fs::write(&index, bytes).unwrap(),
            None => fs::remove_file(&index).unwrap(),
        }
        let last = put();
        assert_eq!(cache.stats().unwrap().usage.entries, 5);
        assert!((last - 4..=last).all(|number| cache.get(&key(number)).is_some()));
    }
    assert_eq!(cache.stats().unwrap().count(Event::IndexRebuilt), 1);
}

#[test]
fn an_entry_beyond_one_readers_limits_stays_for_others() {
    let dir = tempdir().unwrap();
    open(&dir).put(&key(1), &module(1, 100)).unwrap();
    let mut limits = Limits::default();
    limits.max_instructions = 10;
    let strict = Config::new(&dir).limits(limits).open().unwrap();
    assert!(strict.get(&key(1)).is_none());
    assert_eq!(strict.stats().unwrap().count(Event::Unsupported), 1);
    assert!(open(&dir).get(&key(1)).is_some());
}

#[test]
fn a_held_lock_stops_neither_hits_nor_builds() {
    let dir = tempdir().unwrap();
    let cache = open(&dir);
    cache.put(&key(1), &module(1, 1)).unwrap();
    let holder = File::open(dir.path().join("irpack-v1/index")).unwrap();
    holder.lock().unwrap();

    assert!(cache.get(&key(1)).is_some());
    for _ in 0..100 {
        let built = cache.get_or_insert_with(&key(2), || Ok::<_, Error>(module(2, 1)));
        assert_eq!(built.unwrap().origin(), Origin::Built);
    }
    assert_eq!(cache.stats().unwrap().count(Event::StoreFailed), 100);
    holder.unlock().unwrap();
    cache.put(&key(2), &module(2, 1)).unwrap();
}
