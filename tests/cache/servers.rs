//! Stores on loopback: a real one, and ones that misbehave.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::common;
use crate::support::Running;

pub const KEY_ID: &str = "TESTKEYID";
pub const SECRET: &str = "test-secret-key";

/// A server that gives every request the same answer, and then falls silent.
pub struct Mock {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    pub fn start(answer: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&requests);
        std::thread::spawn(move || {
            let mut open = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                log.lock().unwrap().push(head.join("\n"));
                _ = stream.write_all(answer.as_bytes());
                open.push(stream);
            }
        });
        Self { address, requests }
    }

    pub fn answering(status: &str, body: &str) -> Self {
        let len = body.len();
        Self::start(format!(
            "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {len}\r\n\r\n{body}"
        ))
    }

    /// The head of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// SeaweedFS, with the bucket `builds`.
pub struct Seaweed {
    pub s3: SocketAddr,
    filer: SocketAddr,
    process: Running,
    dir: TempDir,
}

impl Seaweed {
    pub fn start() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let identities = serde_json::json!({"identities": [{
            "name": "builder",
            "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
            "actions": ["Admin", "Read", "Write", "List"],
        }]});
        fs::write(dir.path().join("s3.json"), identities.to_string()).unwrap();
        let log = File::create(dir.path().join("log")).unwrap();
        let mut command = common::tool("weed");
        command
            .env_clear()
            .env("HOME", dir.path())
            .env("TMPDIR", dir.path());
        command
            .current_dir(&dir)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        command.args([
            "server",
            "-s3",
            "-ip=127.0.0.1",
            "-master.telemetry=false",
            "-dir=.",
        ]);
        command.args([
            "-s3.config=s3.json",
            "-s3.port.iceberg=0",
            "-volume.minFreeSpace=0",
        ]);
        command.args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]);
        command.args(["-master.volumeSizeLimitMB=16", "-volume.max=100"]);
        command.args(["-master.peers=none"]);

        // The listeners stay open until all ports are known, so that no two are the same.
        let listeners = ["s3", "filer", "master", "volume"].map(|service| {
            ["port", "port.grpc"].map(|flag| {
                let listener = TcpListener::bind("127.0.0.1:0").unwrap();
                let port = listener.local_addr().unwrap().port();
                command.arg(format!("-{service}.{flag}={port}"));
                listener
            })
        });
        let [s3, filer, ..] = listeners.map(|[http, _]| http.local_addr().unwrap());
        let process = Running::start(&mut command);
        let mut server = Self {
            s3,
            filer,
            process,
            dir,
        };

        let start = Instant::now();
        while TcpStream::connect(s3).is_err() || !server.write("ready", b"yes") {
            let alive = server.process.0.try_wait().unwrap().is_none();
            if !alive || start.elapsed() > Duration::from_secs(120) {
                let log = fs::read_to_string(server.dir.path().join("log")).unwrap();
                panic!("weed did not start:\n{log}");
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }

    /// Writes an object behind the back of the S3 service, and tells whether that worked.
    pub fn write(&self, name: &str, bytes: &[u8]) -> bool {
        let len = bytes.len();
        let head = format!("PUT /buckets/builds/{name} HTTP/1.0\r\nContent-Length: {len}\r\n\r\n");
        let mut answer = String::new();
        let sent = TcpStream::connect(self.filer).and_then(|mut stream| {
            stream.write_all(&[head.as_bytes(), bytes].concat())?;
            stream.read_to_string(&mut answer)
        });
        sent.is_ok() && answer.starts_with("HTTP/1.0 201")
    }

    /// Freezes the server: it still holds its ports, and answers nothing.
    pub fn freeze(&self) {
        let stop = format!("kill -STOP {}", self.process.0.id());
        common::run(std::process::Command::new("/bin/sh").args(["-c", &stop]));
    }
}
