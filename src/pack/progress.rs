//! Tells a caller how far long work has come.

use std::sync::{Mutex, PoisonError};

/// How far a stage of work has come. Calls come from any thread, but one at a time and in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// The bytes that the stage has dealt with.
    pub done: u64,
    /// The bytes that it has to deal with.
    pub total: u64,
}

/// A stage of work on a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Files are read and coded: the first stage of packing.
    Reading,
    /// Blocks are compressed and written: the second stage of packing.
    Compressing,
    /// Entries are decoded, to be unpacked or verified.
    Decoding,
}

pub(super) type Callback<'a> = &'a (dyn Fn(Progress) + Sync);

/// Counts the work of one stage.
pub(super) struct Meter<'a> {
    state: Mutex<Progress>,
    callback: Callback<'a>,
}

impl<'a> Meter<'a> {
    pub fn start(stage: Stage, total: u64, callback: Callback<'a>) -> Self {
        let done = 0;
        let state = Progress { stage, done, total };
        callback(state);
        Self {
            state: Mutex::new(state),
            callback,
        }
    }

    pub fn advance(&self, bytes: u64) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.done = state.done.saturating_add(bytes).min(state.total);
        (self.callback)(*state);
    }
}
