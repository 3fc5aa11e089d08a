//! Types, constants and decorations.

use irpack::spirv::enums::Decoration;
use irpack::spirv::view::{Constant, TypeId};
use irpack::spirv::{self, View, op};
use irpack::{ErrorKind, InstId};

use crate::binary;

fn id(view: &View<'_>, number: u32) -> InstId {
    let mut globals = view.globals();
    globals
        .find(|inst| inst.original_id().map(u32::from) == Some(number))
        .unwrap()
        .id()
}

fn ty(view: &View<'_>, number: u32) -> TypeId {
    view.type_id(id(view, number)).unwrap()
}

#[test]
fn types_and_values_are_told_apart() {
    let bytes = binary(&[(op::TYPE_FLOAT, &[1, 16]), (op::CONSTANT, &[1, 2, 0xbe00])]);
    let module = spirv::import(&bytes).unwrap();
    let view = View::new(&module).unwrap();
    let error = view.type_id(id(&view, 2)).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Invalid, "%2 (OpConstant) is not a type")
    );
    assert!(view.value_id(id(&view, 1)).is_err());
    let constant = view.constant_id(id(&view, 2)).unwrap();
    assert_eq!(view.type_of(constant).unwrap(), ty(&view, 1));
    assert!(matches!(view.constant(constant), Constant::Number(n) if n.to_f64() == Some(-1.5)));
    assert_eq!(view.integer(constant), None);
}

#[test]
fn sizes_and_built_in_blocks_pass_through_nesting() {
    let module = spirv::import(&binary(&[
        (op::MEMBER_DECORATE, &[4, 1, 11, 0]),
        (op::TYPE_INT, &[1, 32, 0]),
        (op::CONSTANT, &[1, 2, u32::MAX]),
        (op::TYPE_VECTOR, &[3, 1, 3]),
        (op::TYPE_STRUCT, &[4, 1, 3]),
        (op::TYPE_ARRAY, &[5, 4, 2]),
        (op::TYPE_POINTER, &[6, 3, 5]),
        (op::TYPE_ARRAY, &[7, 5, 2]),
        (op::TYPE_STRUCT, &[8, 8]),
        (op::TYPE_RUNTIME_ARRAY, &[9, 1]),
    ]))
    .unwrap();
    let view = View::new(&module).unwrap();
    let types = [3, 4, 5, 6, 7, 8, 9].map(|number| ty(&view, number));
    let many = Some(4 * u64::from(u32::MAX));
    assert_eq!(
        types.map(|ty| view.components(ty)),
        [Some(3), Some(4), many, Some(1), None, None, Some(0)]
    );
    assert_eq!(
        types.map(|ty| view.is_built_in_block(ty)),
        [false, true, true, true, true, false, false]
    );
}

#[test]
fn groups_decorate_ids_and_members() {
    let module = spirv::import(&binary(&[
        (op::DECORATE, &[1, Decoration::LOCATION.0, 5]),
        (op::DECORATION_GROUP, &[1]),
        (op::GROUP_DECORATE, &[1, 2]),
        (op::GROUP_MEMBER_DECORATE, &[1, 3, 1]),
        (op::DECORATE, &[3, Decoration::BLOCK.0]),
        (op::TYPE_BOOL, &[2]),
        (op::TYPE_STRUCT, &[3, 2, 2]),
    ]))
    .unwrap();
    let view = View::new(&module).unwrap();
    let (block, location) = (ty(&view, 3), Decoration::LOCATION);
    assert_eq!(
        view.decoration(id(&view, 2), location).unwrap().literal(),
        Some(5)
    );
    assert_eq!(
        view.member_decoration(block, 1, location)
            .unwrap()
            .literal(),
        Some(5)
    );
    assert!(view.member_decoration(block, 0, location).is_none());
    assert!(view.decoration(block, location).is_none());
    let all = view
        .decorations(block)
        .map(|found| (found.decoration, found.member, found.parameters().len()));
    assert!(all.eq([(Decoration::BLOCK, None, 0), (location, Some(1), 1)]));
}
