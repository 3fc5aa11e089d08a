use irpack::ir::Role;
use irpack::{ErrorKind, Module, custom};
use serde_json::json;

use crate::sample;

#[test]
fn a_module_comes_back_from_each_format() {
    let module = sample();
    let json = serde_json::to_string(&module).unwrap();
    assert_eq!(serde_json::from_str::<Module>(&json).unwrap(), module);
    let bytes = postcard::to_stdvec(&module).unwrap();
    assert_eq!(postcard::from_bytes::<Module>(&bytes).unwrap(), module);
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&module, config).unwrap();
    assert_eq!(
        bincode::serde::decode_from_slice(&bytes, config).unwrap(),
        (module, bytes.len())
    );
}

#[test]
fn an_unknown_chunk_is_kept() {
    let mut json = serde_json::to_value(sample()).unwrap();
    json["unknown_chunks"] = json!([[b"note", [1, 2, 3]]]);
    let module: Module = serde_json::from_value(json.clone()).unwrap();
    assert_eq!(serde_json::to_value(module).unwrap(), json);
}

#[test]
fn an_invalid_module_is_refused() {
    for (pointer, value, cause) in [
        ("/insts", json!([]), "no root"),
        ("/unknown_chunks", json!([[b"SLin", []]]), "a reserved tag"),
        (
            "/insts/0/parent",
            json!(2),
            "instruction 1: all but the first must have a parent",
        ),
        (
            "/insts/1/parent",
            json!(0),
            "instruction 2: all but the first must have a parent",
        ),
        ("/insts/3/parent", json!(8), "a cycle of parents"),
        (
            "/insts/1/ty",
            json!(10),
            "instruction 2: there is no instruction 10",
        ),
        (
            "/insts/8/operands/0/Ref",
            json!(u32::MAX),
            "there is no instruction 4294967295",
        ),
    ] {
        let mut json = serde_json::to_value(sample()).unwrap();
        *json.pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<Module>(json).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn damaged_bytes_give_a_valid_module_or_an_error() {
    let bytes = postcard::to_stdvec(&sample()).unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut accepted = 0;
    for _ in 0..5000 {
        let mut bytes = bytes.clone();
        *rng.choice(&mut bytes).unwrap() = rng.u8(..);
        if let Ok(module) = postcard::from_bytes::<Module>(&bytes) {
            let copy = irpack::Builder::copy_of(&module).unwrap();
            assert_eq!(copy.finish().unwrap(), module);
            accepted += 1;
        }
    }
    assert!((100..4900).contains(&accepted), "{accepted}");
}

#[test]
fn values_are_attached_and_read_back() {
    let mut module = sample();
    module
        .attach_value("flags", Role::Content, &("-O2", [1.5, 2.0]))
        .unwrap();
    let file = irpack::to_vec(&module, &irpack::Options::default()).unwrap();
    let source = &irpack::Reader::new(file).unwrap();
    assert_eq!(
        custom::attached_value(source, "flags").unwrap(),
        Some(("-O2", [1.5, 2.0]))
    );
    assert_eq!(
        custom::attached_value::<u8>(source, "absent").unwrap(),
        None
    );
    let error = custom::attached_value::<&str>(source, "flags").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Malformed);
}
