//! Where the shared tier is, and how to sign in to it.

use std::fmt;
use std::time::Duration;

use crate::{Error, Result};

/// A prefix in a bucket of an S3-compatible store. Using it needs the `s3` feature.
///
/// Without credentials, requests are not signed. No other source of credentials is ever tried.
///
/// ```
/// let remote = irpack::cache::Remote::new("s3://builds/shaders")?
///     .region("eu-west-1")
///     .read_only(true);
/// assert_eq!(remote.to_string(), "s3://builds/shaders");
/// # Ok::<(), irpack::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Remote {
    pub(super) bucket: String,
    pub(super) prefix: String,
    pub(super) endpoint: Option<Secret>,
    pub(super) region: Option<String>,
    pub(super) credentials: Option<Credentials>,
    pub(super) read_only: bool,
    pub(super) deadline: Duration,
}

#[derive(Clone, Debug)]
pub(super) struct Credentials {
    pub key_id: Secret,
    pub secret_key: Secret,
    pub token: Option<Secret>,
}

/// Text that is never printed.
#[derive(Clone)]
pub(super) struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

impl Remote {
    /// How long the store may keep a request waiting, unless another time is set.
    pub const DEFAULT_DEADLINE: Duration = Duration::from_secs(2);

    /// The store at `s3://BUCKET` or `s3://BUCKET/PREFIX`.
    pub fn new(url: &str) -> Result<Self> {
        let path = url.strip_prefix("s3://").unwrap_or_default();
        let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if bucket.is_empty() || !bucket.bytes().all(allowed) {
            // The text is left out, since it may hold a password.
            return Err(Error::invalid("expected s3://BUCKET or s3://BUCKET/PREFIX"));
        }
        Ok(Self {
            bucket: bucket.to_owned(),
            prefix: prefix.trim_matches('/').to_owned(),
            endpoint: None,
            region: None,
            credentials: None,
            read_only: false,
            deadline: Self::DEFAULT_DEADLINE,
        })
    }

    /// The store that `IRPACK_CACHE_REMOTE` names, if it is set.
    ///
    /// It also reads `IRPACK_CACHE_REMOTE_READ_ONLY`, `IRPACK_CACHE_REMOTE_DEADLINE`,
    /// `AWS_ENDPOINT_URL`, `AWS_REGION`, `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and
    /// `AWS_SESSION_TOKEN`.
    pub fn from_env() -> Result<Option<Self>> {
        let Some(mut remote) = parsed("IRPACK_CACHE_REMOTE", Self::new)? else {
            return Ok(None);
        };
        remote.read_only = parsed("IRPACK_CACHE_REMOTE_READ_ONLY", flag)?.unwrap_or(false);
        remote.deadline =
            parsed("IRPACK_CACHE_REMOTE_DEADLINE", seconds)?.unwrap_or(remote.deadline);
        remote.endpoint =
            first(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"])?.map(Secret);
        remote.region = first(&["AWS_REGION", "AWS_DEFAULT_REGION"])?;
        let token = variable("AWS_SESSION_TOKEN")?;
        match (
            variable("AWS_ACCESS_KEY_ID")?,
            variable("AWS_SECRET_ACCESS_KEY")?,
        ) {
            (Some(id), Some(secret)) => Ok(Some(remote.credentials(id, secret, token))),
            (None, None) => Ok(Some(remote)),
            _ => Err(Error::invalid(
                "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither",
            )),
        }
    }

    /// Sets the `https://` or `http://` address of a store other than Amazon's.
    pub fn endpoint(mut self, url: impl Into<String>) -> Self {
        self.endpoint = Some(Secret(url.into()));
        self
    }

    /// Sets the region. The default is `us-east-1`.
    pub fn region(mut self, region: impl Into<String>) -> Self {
        self.region = Some(region.into());
        self
    }

    /// Sets what requests are signed with.
    pub fn credentials(
        mut self,
        key_id: impl Into<String>,
        secret_key: impl Into<String>,
        session_token: Option<String>,
    ) -> Self {
        self.credentials = Some(Credentials {
            key_id: Secret(key_id.into()),
            secret_key: Secret(secret_key.into()),
            token: session_token.map(Secret),
        });
        self
    }

    /// Sets whether new entries stay on this machine.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.read_only = read_only;
        self
    }

    /// Sets how long the store may keep a request waiting, up to an hour. A transfer gets one
    /// more second for each 256 KiB.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline.min(Duration::from_secs(3600));
        self
    }

    /// The credentials that are set.
    pub(super) fn secrets(&self) -> impl Iterator<Item = &str> {
        let all = self.credentials.iter().flat_map(|credentials| {
            let pair = [&credentials.key_id, &credentials.secret_key];
            pair.into_iter().chain(&credentials.token)
        });
        all.map(|secret| &*secret.0)
    }

    /// A hash of the settings, by which processes tell whether they talk to the same store.
    pub(super) fn fingerprint(&self) -> String {
        let endpoint = self.endpoint.as_ref().map_or("", |endpoint| &endpoint.0);
        let key = super::Key::builder(&self.to_string(), endpoint)
            .options(&self.region)
            .input(self.deadline.as_nanos().to_le_bytes())
            .options(self.secrets());
        format!("{:.8}", key.finish())
    }
}

/// Writes the `s3://` address.
impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.prefix.is_empty() { "" } else { "/" };
        write!(f, "s3://{}{slash}{}", self.bucket, self.prefix)
    }
}

/// An environment variable, unless it is unset or empty.
fn variable(name: &str) -> Result<Option<String>> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    let text = value.map(|value| value.into_string()).transpose();
    text.map_err(|_| Error::invalid(format!("{name} is not UTF-8")))
}

fn first(names: &[&str]) -> Result<Option<String>> {
    let mut set = names.iter().filter_map(|name| variable(name).transpose());
    set.next().transpose()
}

fn parsed<T>(name: &str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let value = variable(name)?.map(|text| parse(&text)).transpose();
    value.map_err(|error| error.context(name))
}

fn flag(text: &str) -> Result<bool> {
    match &*text.to_ascii_lowercase() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(Error::invalid(format!("expected 1 or 0, found '{text}'"))),
    }
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text
        .parse()
        .ok()
        .filter(|&seconds| seconds > 0.0 && seconds <= 3600.0);
    seconds.map(Duration::from_secs_f64).ok_or_else(|| {
        Error::invalid(format!(
            "expected seconds above 0 and up to 3600, found '{text}'"
        ))
    })
}
