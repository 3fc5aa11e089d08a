//! What stands for the S3 client in a build without one.

use super::Remote;
use super::shared::Failure;
use crate::{Error, ErrorKind, Result};

#[derive(Debug)]
pub(super) enum Client {}

impl Client {
    pub fn check(remote: &Remote) -> Result<()> {
        Self::new(remote).map(|client| match client {})
    }

    pub fn new(_: &Remote) -> Result<Self> {
        let message = "it is not used, because irpack was built without its `s3` feature";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    pub fn get(&self, _name: &str, _max_len: u64) -> Result<Option<Vec<u8>>, Failure> {
        match *self {}
    }

    pub fn put(&self, _name: &str, _object: Vec<u8>) -> Result<(), Failure> {
        match *self {}
    }
}
