use irpack::custom::Description;
use irpack::ir::Role;
use irpack::{Dialect, ErrorKind, Op, Source};

use crate::{calc, sample};

#[test]
fn it_travels_in_the_module() {
    assert_eq!(Description::of(&sample()).unwrap(), calc());
}

#[test]
fn its_bytes_are_the_specified_ones() {
    let description =
        Description::new("x", 1)
            .op(Op(2), "fn")
            .symbol(Op(2), irpack::SymbolKind::Export, 0);
    let module = description
        .debug(Op(0x100))
        .builder()
        .unwrap()
        .finish()
        .unwrap();
    let bytes = module.attachment(Description::ATTACHMENT).unwrap().unwrap();
    assert_eq!(bytes, b"\x02\0\0\x02\0\x02fn\0\x01\x01\0\0\0");
}

#[test]
fn another_dialect_or_version_is_a_distinct_error() {
    let module = sample();
    module.dialect().require(calc().dialect()).unwrap();
    for other in [Dialect::new("calc", 4), Dialect::new("calx", 3)] {
        let error = module.dialect().require(&other).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongDialect);
    }
}

#[test]
fn bad_names_are_refused() {
    let ops = ["", "two words", "\x1b", &"x".repeat(65)].map(|name| calc().op(Op(9), name));
    for description in ops.into_iter().chain([Description::new("spirv", 1)]) {
        assert_eq!(
            description.builder().unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
}

#[test]
fn damage_is_named() {
    for (bytes, cause) in [
        (
            &b"\x01\0\0"[..],
            "byte 0 of the dialect's description is cut short",
        ),
        (b"\x01\0\0\0\0\x02a", "is cut short"),
        (b"\x01\0\0\0\0\x01\x1b", "a name that is not allowed"),
        (b"\x01\0\x02\0\0\0", "unknown flags"),
        (b"\x01\0\0\x05\0\0", "unknown kind"),
        (
            b"\x01\0\0\0\0\0\x01\0\0\0\0\0",
            "byte 6 of the dialect's description is out of order",
        ),
    ] {
        let mut module = sample();
        module.attach(Description::ATTACHMENT, Role::Content, bytes);
        let error = Description::of(&module).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Malformed);
        assert!(error.message().contains(cause), "{error}");
    }
}
