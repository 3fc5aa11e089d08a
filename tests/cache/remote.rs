//! The shared tier. Every client runs with an empty environment, so that no variable of the
//! machine sends it through a proxy or lends it credentials.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use irpack::cache::{Cache, Config, Event, Origin, Remote};
use tempfile::tempdir;

use crate::common::{self, run};
use crate::servers::{KEY_ID, Mock, SECRET, Seaweed};
use crate::support::*;

/// Runs `test`, which is called `name`, in a process of its own.
fn isolated(name: &str, test: fn()) {
    if std::env::var_os("ISOLATED").is_some() {
        return test();
    }
    let mut command = rerun(&format!("remote::{name}"));
    command.envs(std::env::var_os("IRPACK_TOOLS").map(|tools| ("IRPACK_TOOLS", tools)));
    let report = String::from_utf8(run(command.env("ISOLATED", "1"))).unwrap();
    assert!(report.contains(" 1 passed"), "{report}");
}

fn remote(address: SocketAddr) -> Remote {
    Remote::new("s3://builds/team/a")
        .unwrap()
        .endpoint(format!("http://{address}"))
        .credentials(KEY_ID, SECRET, None)
        .deadline(Duration::from_secs(30))
}

/// A cache, and the warnings that it gives.
fn connect(dir: impl AsRef<Path>, remote: Remote) -> (Cache, Arc<Mutex<Vec<String>>>) {
    let warnings = Arc::<Mutex<Vec<_>>>::default();
    let log = Arc::clone(&warnings);
    let config = Config::new(dir).remote(remote);
    let config = config.on_warning(move |error| log.lock().unwrap().push(error.to_string()));
    (config.open().unwrap(), warnings)
}

fn count(cache: &Cache, event: Event) -> u64 {
    cache.stats().unwrap().count(event)
}

/// The command, with the store at `address`.
fn client(dir: impl AsRef<Path>, address: SocketAddr, args: &[&str]) -> Command {
    let mut command = irpack(dir, args);
    command.env("IRPACK_CACHE_REMOTE", "s3://builds/team/a");
    command.env("AWS_ENDPOINT_URL", format!("http://{address}"));
    command.env("AWS_ACCESS_KEY_ID", KEY_ID);
    command.env("AWS_SECRET_ACCESS_KEY", SECRET);
    command.env("IRPACK_CACHE_REMOTE_DEADLINE", "30");
    command
}

const GET: &[&str] = &["get", "1", "-o", "-"];

#[test]
#[ignore = "needs the tools"]
fn seaweedfs() {
    isolated("seaweedfs", || {
        let server = Seaweed::start();
        let dirs: [_; 6] = std::array::from_fn(|_| tempdir().unwrap());
        let (first, warnings) = connect(&dirs[0], remote(server.s3));
        assert!(first.get(&key(1)).is_none());
        first.put_file(&key(1), &spirv(1)).unwrap();
        first.put(&key(2), &module(2, LARGE)).unwrap();
        assert_eq!(*warnings.lock().unwrap(), [""; 0]);
        assert_eq!(
            [Event::Absent, Event::Uploaded].map(|event| count(&first, event)),
            [1, 2]
        );

        // An empty cache hits what the first stored, and keeps it.
        let (second, _) = connect(&dirs[1], remote(server.s3).read_only(true));
        for origin in [Origin::Remote, Origin::Local] {
            let entry = second.get(&key(2)).unwrap();
            assert_eq!(
                (entry.origin(), entry.load().unwrap()),
                (origin, module(2, LARGE))
            );
        }
        assert_eq!(run(&mut client(&dirs[2], server.s3, GET)), spirv(1));
        second.put(&key(3), &module(3, 1)).unwrap();
        assert!(first.get(&key(3)).is_none());

        // Damaged objects are misses, until the next put.
        let (third, _) = connect(&dirs[3], remote(server.s3));
        let [other, good] = [1, 2].map(|number| common::read(entry_path(&dirs[0], &key(number))));
        let mut flipped = good.clone();
        flipped[good.len() - 9] ^= 1;
        for bytes in [&flipped[..], &good[..good.len() / 2], &other, b""] {
            assert!(server.write(&format!("team/a/irpack-v1/{}", key(2)), bytes));
            assert!(third.get(&key(2)).is_none());
        }
        assert_eq!(count(&third, Event::RemoteDamaged), 4);
        first.put(&key(2), &module(2, 1)).unwrap();
        assert_eq!(third.get(&key(2)).unwrap().load().unwrap(), module(2, 1));

        let mut wrong = client(&dirs[4], server.s3, GET);
        let (code, _, errors) = outcome(wrong.env("AWS_SECRET_ACCESS_KEY", "wrong"));
        assert!(
            code == 1 && errors.contains("SignatureDoesNotMatch"),
            "{errors}"
        );

        // Only one lookup waits for a stopped server: each wait would renew the note.
        server.freeze();
        let hasty = remote(server.s3).deadline(Duration::from_millis(300));
        let (last, warnings) = connect(&dirs[5], hasty);
        let noted = || {
            fs::metadata(dirs[5].path().join("irpack-v1/outage"))
                .unwrap()
                .modified()
                .unwrap()
        };
        assert!(last.get(&key(0)).is_none());
        let first_noted = noted();
        assert!((1..100).all(|number| last.get(&key(number)).is_none()));
        assert_eq!(noted(), first_noted);
        assert_eq!(count(&last, Event::RemoteUnavailable), 100);
        assert_eq!(warnings.lock().unwrap().len(), 1);
    });
}

#[test]
fn a_stalled_store_is_asked_once_even_inside_a_runtime() {
    isolated(
        "a_stalled_store_is_asked_once_even_inside_a_runtime",
        || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .build()
                .unwrap();
            for answer in [
                "",
                "HTTP/1.1 200 OK\r\nContent-Length: 999999999999\r\n\r\nIRPC",
            ] {
                let (dir, server) = (tempdir().unwrap(), Mock::start(answer.into()));
                runtime.block_on(async {
                    let hasty = remote(server.address).deadline(Duration::from_secs(1));
                    let (cache, warnings) = connect(&dir, hasty);
                    assert!((0..100).all(|number| cache.get(&key(number)).is_none()));
                    cache.put(&key(1), &module(1, 1)).unwrap();
                    assert!(cache.get(&key(1)).is_some());
                    assert_eq!(count(&cache, Event::RemoteUnavailable), 100);
                    assert_eq!(count(&cache, Event::UploadFailed), 1);
                    let warnings = warnings.lock().unwrap();
                    assert!(
                        matches!(&warnings[..], [one] if one.contains("no answer")),
                        "{warnings:?}"
                    );
                    assert!(!format!("{cache:?}").contains(SECRET));
                });
                assert_eq!(server.requests().len(), 1);
            }
        },
    );
}

#[test]
fn processes_share_the_knowledge_of_an_outage() {
    let (dir, server) = (tempdir().unwrap(), Mock::answering("503 Slow Down", ""));
    let (code, _, errors) = outcome(&mut client(&dir, server.address, GET));
    assert!(
        code == 1 && errors.contains("warning") && errors.contains("503"),
        "{errors}"
    );
    let asked = server.requests().len();
    let (code, _, errors) = outcome(&mut client(&dir, server.address, GET));
    assert!(code == 1 && !errors.contains("warning"), "{errors}");
    assert_eq!(server.requests().len(), asked);
    let counted = stats(&mut client(&dir, server.address, &["stats"]));
    assert!(counted["remote_problem"].as_str().unwrap().contains("503"));
    assert_eq!(counted["misses_by_cause"]["remote_unavailable"], 2);

    // The pause ends.
    let note = fs::File::open(dir.path().join("irpack-v1/outage")).unwrap();
    note.set_modified(std::time::SystemTime::now() - Duration::from_secs(61))
        .unwrap();
    outcome(&mut client(&dir, server.address, GET));
    assert!(server.requests().len() > asked);
}

#[test]
fn no_credentials_means_one_unsigned_request() {
    let (dir, server) = (tempdir().unwrap(), Mock::answering("404 Not Found", ""));
    let metadata = Mock::answering("404 Not Found", "");
    let mut command = client(&dir, server.address, GET);
    command
        .env_remove("AWS_ACCESS_KEY_ID")
        .env_remove("AWS_SECRET_ACCESS_KEY");
    // A request for any host but loopback would reach this mock, as the proxy.
    let proxy = format!("http://{}", metadata.address);
    command
        .env("ALL_PROXY", &proxy)
        .env("NO_PROXY", "127.0.0.1");
    assert_eq!(outcome(command.env("AWS_METADATA_ENDPOINT", &proxy)).0, 1);
    let [request] = &server.requests()[..] else {
        panic!("{:?}", server.requests());
    };
    assert!(request.starts_with(&format!("GET /builds/team/a/irpack-v1/{} ", key(1))));
    assert!(!request.to_lowercase().contains("authorization"));
    assert_eq!(metadata.requests(), [""; 0]);
}

#[test]
fn credentials_reach_no_message_and_no_file() {
    let token = "test-session-token";
    let quoting = format!("{token} <Error><Code>Nope</Code><Id>{KEY_ID}</Id>{SECRET}</Error>");
    for status in ["403 Forbidden", "400 Bad Request"] {
        let (dir, server) = (tempdir().unwrap(), Mock::answering(status, &quoting));
        let mut command = client(&dir, server.address, GET);
        let (_, _, mut said) = outcome(command.env("AWS_SESSION_TOKEN", token));
        assert!(
            said.contains("Nope") && server.requests()[0].contains(token),
            "{said}"
        );
        for (path, _) in files(&dir) {
            said += &String::from_utf8_lossy(&common::read(path));
        }
        assert!(
            [KEY_ID, SECRET, token]
                .iter()
                .all(|secret| !said.contains(secret)),
            "{said}"
        );
    }
}

#[test]
fn bad_settings_are_named_and_send_nothing() {
    let server = Mock::answering("404 Not Found", "");
    let with_password = format!("http://me:hunter2@{}", server.address);
    for (name, value, code, expected) in [
        ("IRPACK_CACHE_REMOTE", "builds", 2, "s3://BUCKET"),
        (
            "IRPACK_CACHE_REMOTE",
            "s3://me:hunter2@builds",
            2,
            "s3://BUCKET",
        ),
        ("IRPACK_CACHE_REMOTE_READ_ONLY", "maybe", 2, "1 or 0"),
        ("IRPACK_CACHE_REMOTE_DEADLINE", "NaN", 2, "seconds"),
        ("AWS_ACCESS_KEY_ID", "", 2, "or neither"),
        ("AWS_SESSION_TOKEN", "hunter2\n", 1, "credential"),
        ("AWS_REGION", "a/b", 1, "region"),
        (
            "AWS_ENDPOINT_URL",
            &server.address.to_string(),
            1,
            "endpoint",
        ),
        ("AWS_ENDPOINT_URL", &with_password, 1, "endpoint"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:99999", 1, "endpoint"),
    ] {
        let dir = tempdir().unwrap();
        let mut command = client(&dir, server.address, GET);
        let (ended, _, errors) = outcome(command.env(name, value));
        assert!(
            ended == code && errors.contains(expected),
            "{name}={value}: {errors}"
        );
        assert!(!errors.contains("hunter2"), "{errors}");
    }
    assert_eq!(server.requests(), [""; 0]);
}
