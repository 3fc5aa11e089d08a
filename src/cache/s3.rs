//! A blocking S3 client, each of whose calls has a deadline.

use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder, AwsCredential};
use object_store::path::Path;
use object_store::{ClientOptions, ObjectStoreExt, RetryConfig, StaticCredentialProvider};
use tokio::runtime::{self, Runtime};
use tokio::time::{Instant, timeout_at};

use super::Remote;
use super::shared::Failure;
use crate::{Error, Result};

/// The slowest transfer that is worth waiting for, in bytes a second.
const LEAST_SPEED: f64 = (256 << 10) as f64;

#[derive(Debug)]
pub(super) struct Client {
    store: Store,
    deadline: Duration,
    /// Requests run on its thread, so that the caller may itself be inside a runtime.
    runtime: Option<Runtime>,
}

/// Keeps the credentials inside out of `Debug` output.
struct Store(AmazonS3);

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Store").finish_non_exhaustive()
    }
}

impl Client {
    /// Refuses settings from which no request can be made. The signer would panic on them.
    pub fn check(remote: &Remote) -> Result<()> {
        let mut texts = remote.secrets().chain(remote.region.as_deref());
        if !texts.all(|text| text.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::invalid(
                "a credential or the region holds a space or a character outside printable ASCII",
            ));
        }
        let region = remote.region.as_deref().unwrap_or_default();
        if !region
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Err(Error::invalid("the region is not a name such as us-east-1"));
        }
        if remote
            .endpoint
            .as_ref()
            .is_some_and(|url| !is_endpoint(&url.0))
        {
            return Err(Error::invalid(
                "the endpoint is not of the form https://HOST[:PORT] or http://HOST[:PORT]",
            ));
        }
        Ok(())
    }

    pub fn new(remote: &Remote) -> Result<Self> {
        Self::check(remote)?;
        let endpoint = remote.endpoint.as_ref().map(|endpoint| &endpoint.0);
        let plain = endpoint.is_some_and(|url| url.starts_with("http://"));
        let options = ClientOptions::new()
            .with_allow_http(plain)
            .with_no_system_certificates(plain)
            .with_timeout_disabled()
            .with_connect_timeout(remote.deadline);
        let signer = remote.credentials.clone();
        let credential = AwsCredential {
            key_id: signer
                .as_ref()
                .map(|it| it.key_id.0.clone())
                .unwrap_or_default(),
            secret_key: signer
                .as_ref()
                .map(|it| it.secret_key.0.clone())
                .unwrap_or_default(),
            token: signer.and_then(|it| Some(it.token?.0)),
        };
        // A builder that has no provider falls back on the instance metadata service, so even
        // unsigned requests get one.
        let mut builder = AmazonS3Builder::new()
            .with_credentials(Arc::new(StaticCredentialProvider::new(credential)))
            .with_skip_signature(remote.credentials.is_none())
            .with_bucket_name(&remote.bucket)
            .with_client_options(options)
            .with_retry(RetryConfig {
                max_retries: 1,
                retry_timeout: remote.deadline,
                ..RetryConfig::default()
            });
        if let Some(endpoint) = endpoint {
            builder = builder.with_endpoint(endpoint);
        }
        if let Some(region) = &remote.region {
            builder = builder.with_region(region);
        }
        let store = builder
            .build()
            .map_err(|error| Error::invalid(cause(&error)))?;
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("irpack-s3")
            .enable_all()
            .build()?;
        Ok(Self {
            store: Store(store),
            deadline: remote.deadline,
            runtime: Some(runtime),
        })
    }

    /// The object called `name`, if there is one. It may have up to `max_len` bytes.
    pub fn get(&self, name: &str, max_len: u64) -> Result<Option<Vec<u8>>, Failure> {
        let (store, path, deadline) = (self.store.0.clone(), Path::from(name), self.deadline);
        self.run(async move {
            let start = Instant::now();
            let answer = match until(start + deadline, deadline, store.get(&path)).await? {
                Err(object_store::Error::NotFound { source, .. })
                    if !source.to_string().contains("NoSuchBucket") =>
                {
                    return Ok(None);
                }
                answer => answer.map_err(failure)?,
            };
            let (mut body, mut object) = (answer.into_stream(), Vec::new());
            loop {
                // Time and memory are granted for what has arrived, not for what is announced.
                let due = start + deadline + transfer_time(object.len());
                let due = due.min(Instant::now() + deadline);
                let next = poll_fn(|context| body.as_mut().poll_next(context));
                let Some(piece) = until(due, deadline, next).await? else {
                    return Ok(Some(object));
                };
                object.extend_from_slice(&piece.map_err(failure)?);
                if object.len() as u64 > max_len {
                    let cause = format!("an object exceeds the limit of {max_len} bytes");
                    return Err(Failure::Refused(cause));
                }
            }
        })
    }

    pub fn put(&self, name: &str, object: Vec<u8>) -> Result<(), Failure> {
        let (store, path) = (self.store.0.clone(), Path::from(name));
        let deadline = self.deadline + transfer_time(object.len());
        self.run(async move {
            let request = store.put(&path, object.into());
            let answer = until(Instant::now() + deadline, deadline, request).await?;
            answer.map(drop).map_err(failure)
        })
    }

    fn run<T: Send + 'static>(
        &self,
        request: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<T, Failure> {
        let (sender, receiver) = mpsc::channel();
        if let Some(runtime) = &self.runtime {
            runtime.spawn(async move { _ = sender.send(request.await) });
        }
        let lost = |_| Err(Failure::Outage("the request could not be made".into()));
        receiver.recv().unwrap_or_else(lost)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // A plain drop waits for name lookups, and panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Whether `url` has a scheme, a host, perhaps a port and a path, and nothing else.
fn is_endpoint(url: &str) -> bool {
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:/[]".contains(&byte);
    let Some(rest) = rest.filter(|rest| rest.bytes().all(plain)) else {
        return false;
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => host,
        _ => authority,
    };
    match host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
    {
        Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
        None if host.bytes().all(|byte| b"0123456789.".contains(&byte)) => {
            host.parse::<std::net::Ipv4Addr>().is_ok()
        }
        None => !host.contains([':', '[', ']']),
    }
}

fn transfer_time(bytes: usize) -> Duration {
    Duration::from_secs_f64(bytes as f64 / LEAST_SPEED)
}

async fn until<T>(
    due: Instant,
    deadline: Duration,
    work: impl Future<Output = T>,
) -> Result<T, Failure> {
    let late = |_| Failure::Outage(format!("no answer within {deadline:.1?}"));
    timeout_at(due, work).await.map_err(late)
}

fn failure(error: object_store::Error) -> Failure {
    match error {
        // Without the right to list a bucket, this is also the answer for a missing object.
        object_store::Error::PermissionDenied { .. } => Failure::Refused(cause(&error)),
        _ => Failure::Outage(cause(&error)),
    }
}

/// The innermost cause. Of an answer's body, which may quote the request, only the code is kept.
fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    let text = chain.last().unwrap_or(error).to_string();
    let (lead, body) = text.split_once('<').unwrap_or((&text, ""));
    let code = body
        .split_once("<Code>")
        .and_then(|(_, rest)| rest.split_once('<'));
    let cause = format!("{lead:.160}{:.40}", code.map_or("", |(code, _)| code));
    cause.trim_end_matches([':', ' ', '\n']).to_owned()
}
