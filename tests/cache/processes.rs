//! Many processes at once, killed at random moments.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use irpack::cache::{Config, Event};
use irpack::{Codec, Options};
use tempfile::tempdir;

use crate::support::*;

const NAME: &str = "processes::eight_processes_survive_200_kills";
const MAX_SIZE: u64 = 600 << 10;
const KEYS: u64 = 48;

/// The `.irm` file that belongs to a key. One in 16 is read lazily.
fn content(number: u64) -> Vec<u8> {
    let mut module = module(number, 10);
    let len = if number.is_multiple_of(16) {
        270_000
    } else {
        600 * number
    };
    let mut filler = vec![0; len as usize];
    fastrand::Rng::with_seed(number).fill(&mut filler);
    module.attach("filler", irpack::ir::Role::Content, filler);
    irpack::to_vec(&module, &Options::default().codec(Codec::None)).unwrap()
}

fn work(dir: &Path, seed: u64) -> ! {
    let cache = Config::new(dir).max_size(MAX_SIZE).open().unwrap();
    let contents: Vec<_> = (0..KEYS).map(content).collect();
    let mut random = fastrand::Rng::with_seed(seed);
    eprintln!("working");
    loop {
        let number = random.u64(..KEYS);
        let (key, content) = (key(number), &contents[number as usize]);
        let written = match random.u8(..200) {
            0 => cache.gc(Some(MAX_SIZE / 2)).map(drop),
            1..80 => cache.put_file(&key, content),
            _ => {
                let hit = cache.get(&key).map(|entry| entry.original().unwrap());
                assert!(hit.is_none_or(|hit| hit == *content));
                Ok(())
            }
        };
        // On a busy machine a writer may give up waiting.
        if let Err(error) = written {
            assert_eq!(
                error.io_kind(),
                Some(std::io::ErrorKind::TimedOut),
                "{error}"
            );
        }
    }
}

#[test]
#[ignore = "runs for some seconds on every core"]
fn eight_processes_survive_200_kills() {
    if let Some(dir) = std::env::var_os("WORKER_DIR") {
        work(
            dir.as_ref(),
            std::env::var("WORKER_SEED").unwrap().parse().unwrap(),
        );
    }
    let dir = tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    let start = |seed: u64| {
        let mut command = rerun(NAME);
        command
            .env("WORKER_DIR", dir.path())
            .env("WORKER_SEED", seed.to_string());
        let mut worker = Running::start(command.stdout(Stdio::null()).stderr(Stdio::piped()));
        let mut said = BufReader::new(worker.0.stderr.take().unwrap()).lines();
        assert_eq!(said.next().unwrap().unwrap(), "working");
        (worker, said)
    };
    let mut workers: Vec<_> = (0..8).map(start).collect();
    for kill in 0..208 {
        std::thread::sleep(Duration::from_micros(random.u64(..10_000)));
        let (mut worker, said) = workers.swap_remove(random.usize(..workers.len()));
        worker.0.kill().unwrap();
        let status = worker.0.wait().unwrap();
        let said: Vec<_> = said.map(Result::unwrap).collect();
        assert!(
            status.signal() == Some(9) && said.is_empty(),
            "{status}: {said:?}"
        );
        if kill < 200 {
            workers.push(start(8 + kill));
        }
    }

    let cache = open(&dir);
    let stats = cache.stats().unwrap();
    assert!(stats.usage.bytes <= MAX_SIZE, "{stats:?}");
    for event in [
        Event::LocalHit,
        Event::Absent,
        Event::Stored,
        Event::Evicted,
    ] {
        assert!(stats.count(event) > 100, "{event:?} in {stats:?}");
    }
    for event in [Event::Damaged, Event::DamagedLater, Event::Unreadable] {
        assert_eq!(stats.count(event), 0, "{event:?}");
    }
    for number in 0..KEYS {
        cache.put_file(&key(number), &content(number)).unwrap();
        assert_eq!(
            cache.get(&key(number)).unwrap().original().unwrap(),
            content(number)
        );
    }
    let on_disk: u64 = files(&dir).iter().map(|(_, len)| len).sum();
    assert!(
        on_disk <= MAX_SIZE + 2 * BLOCK,
        "{on_disk} bytes with the index"
    );
    cache.clear().unwrap();
    assert_eq!(files(&dir).len(), 1, "only the index is left");
}
