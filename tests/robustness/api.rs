//! Promises about the public types that the compiler checks.

use std::error::Error as StdError;

use irpack::{cache, compare, pack, spirv};

fn shared<T: Send + Sync>() {}

fn error<T: StdError + Send + Sync + 'static>() {}

#[test]
fn threads_can_send_and_share_the_public_types() {
    shared::<irpack::Artifact<'_>>();
    shared::<irpack::Builder>();
    shared::<irpack::Definition<'_>>();
    shared::<irpack::Inst<'_>>();
    shared::<irpack::Insts<'_>>();
    shared::<irpack::Module>();
    shared::<irpack::Reader<'_>>();
    shared::<cache::Cache>();
    shared::<cache::Config>();
    shared::<cache::Entry>();
    shared::<compare::Diff<'_>>();
    shared::<pack::Pack<'_>>();
    shared::<pack::Writer>();
    shared::<spirv::View<'_>>();
    shared::<spirv::build::Builder>();
    shared::<spirv::edit::Editor<'_>>();
}

#[test]
fn the_error_can_be_boxed_and_is_one_pointer_wide() {
    error::<irpack::Error>();
    assert_eq!(size_of::<irpack::Result<()>>(), size_of::<usize>());
}
