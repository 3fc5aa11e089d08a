//! The shared tier: checks what the store sends, and leaves a failing store alone for a while.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use zerocopy::IntoBytes;

use super::config::Warn;
use super::frame::{FOLDER, Frame};
use super::local::Local;
use super::s3::Client;
use super::{Entry, Event, Key, Origin, Remote};
use crate::{Error, ErrorKind};

/// How long a store that failed is left alone.
const PAUSE: Duration = Duration::from_secs(60);

/// Why a request came to nothing.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "s3"), expect(dead_code, reason = "no request is made"))]
pub(super) enum Failure {
    /// The store answered, and may grant another request.
    Refused(String),
    /// The store is down, slow or of no use.
    Outage(String),
}

#[derive(Clone, Debug)]
struct Outage {
    since: SystemTime,
    cause: String,
}

impl Outage {
    fn lasts(&self) -> bool {
        self.since.elapsed().is_ok_and(|elapsed| elapsed < PAUSE)
    }
}

#[derive(Debug)]
pub(super) struct Shared {
    remote: Remote,
    local: Arc<Local>,
    client: OnceLock<Result<Client, Error>>,
    outage: Mutex<Option<Outage>>,
    warn: Warn,
    warned: AtomicBool,
}

impl Shared {
    pub fn new(remote: Remote, local: Arc<Local>, warn: Warn) -> Self {
        Self {
            remote,
            local,
            client: OnceLock::new(),
            outage: Mutex::new(None),
            warn,
            warned: AtomicBool::new(false),
        }
    }

    /// The entry of `key`, which is also stored locally, or the cause of the miss.
    pub fn get(&self, key: &Key) -> Result<Entry, Event> {
        let limits = &self.local.limits;
        let max_len = limits.max_bytes.saturating_add(Frame::SIZE as u64);
        let object = self.request(|client| client.get(&self.object(key), max_len));
        let object = object.ok_or(Event::RemoteUnavailable)?;
        let object = object.ok_or(Event::Absent)?;
        let entry = Frame::read(key, &object).and_then(|frame| {
            let irm = &object[Frame::SIZE..];
            frame.check_rest(irm)?;
            let entry = Entry::new(frame, irm.to_vec(), Origin::Remote, limits)?;
            // A failure is counted, and the hit is good without it.
            _ = self.local.put(&frame, irm);
            Ok(entry)
        });
        entry.map_err(|error| match error.kind() {
            ErrorKind::Unsupported | ErrorKind::Limit => Event::Unsupported,
            _ => Event::RemoteDamaged,
        })
    }

    pub fn put(&self, frame: &Frame, irm: &[u8]) {
        if !self.remote.read_only {
            let name = self.object(&frame.key());
            let sent = self.request(|client| client.put(&name, [frame.as_bytes(), irm].concat()));
            let event = sent.map_or(Event::UploadFailed, |()| Event::Uploaded);
            self.local.tally.add(event);
        }
    }

    /// Why the store is not being asked, if it is not.
    pub fn problem(&self) -> Option<String> {
        match Client::check(&self.remote) {
            Ok(()) => self.outage().map(|outage| outage.cause),
            Err(error) => Some(error.to_string()),
        }
    }

    fn object(&self, key: &Key) -> String {
        format!("{}/{FOLDER}/{key}", self.remote.prefix)
    }

    fn request<T>(&self, send: impl FnOnce(&Client) -> Result<T, Failure>) -> Option<T> {
        if self.outage().is_some() {
            return None;
        }
        let client = self.client.get_or_init(|| Client::new(&self.remote));
        let client = client.as_ref();
        let client = client.inspect_err(|error| self.report(&self.redact(error.message())));
        match send(client.ok()?) {
            Ok(answer) => return Some(answer),
            Err(Failure::Refused(cause)) => self.report(&self.redact(&cause)),
            Err(Failure::Outage(cause)) => self.begin_outage(self.redact(&cause)),
        }
        None
    }

    /// The outage that this process or another met within the last [`PAUSE`].
    fn outage(&self) -> Option<Outage> {
        let mut known = self.known_outage();
        if !known.as_ref().is_some_and(Outage::lasts) {
            *known = self.noted_outage().filter(Outage::lasts);
        }
        known.clone()
    }

    fn noted_outage(&self) -> Option<Outage> {
        let since = fs::metadata(self.note()).ok()?.modified().ok()?;
        let note = fs::read_to_string(self.note()).ok()?;
        let cause = note
            .strip_prefix(&self.remote.fingerprint())?
            .trim()
            .to_owned();
        Some(Outage { since, cause })
    }

    fn begin_outage(&self, cause: String) {
        let pause = PAUSE.as_secs();
        self.report(&format!("{cause}; going without it for {pause} s"));
        // A build is many short processes, and only one of them should wait.
        let note = format!("{} {cause}\n", self.remote.fingerprint());
        _ = self.local.folder.create();
        _ = fs::write(self.note(), note);
        let since = SystemTime::now();
        *self.known_outage() = Some(Outage { since, cause });
    }

    fn known_outage(&self) -> MutexGuard<'_, Option<Outage>> {
        self.outage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self) -> PathBuf {
        self.local.folder.path().join("outage")
    }

    fn report(&self, cause: &str) {
        if !self.warned.swap(true, Relaxed) {
            let message = format!("remote cache {}: {cause}", self.remote);
            self.warn.0(&Error::new(ErrorKind::Io, message));
        }
    }

    /// A store may quote the request in its answer.
    fn redact(&self, text: &str) -> String {
        let secrets = self.remote.secrets().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}
