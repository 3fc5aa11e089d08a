//! Line tables, from Slang's debug chunk and of one's own.

use irpack::ir::{Loc, Role};
use irpack::lines::LineTable;
use irpack::{Builder, Dialect, slang};

use crate::{SCALE, fixture, position_of};

#[test]
fn functions_are_where_the_source_has_them() {
    for name in SCALE {
        let module = slang::import(&fixture(name)).unwrap();
        assert_eq!(position_of(&module, "scaled"), "scale.slang:4:12");
        assert_eq!(position_of(&module, "halved"), "scale.slang:14:14");
    }
}

#[test]
fn an_own_table_resolves_and_travels_with_its_module() {
    let mut table = LineTable::new();
    let (a, b) = (table.add_file("a.c"), table.add_file("b\x1b.c"));
    table.add_line(Loc(30)..=Loc(50), a, 2);
    table.add_line(Loc(10)..=Loc(50), a, 1);
    assert_eq!(table.add_position(b, 7, 3).unwrap(), Loc(51));
    let resolve = |loc| table.resolve(Loc(loc)).map(|position| position.to_string());
    assert_eq!([resolve(9), resolve(52)], [None, None]);
    assert_eq!(
        [29, 30, 51].map(|loc| resolve(loc).unwrap()),
        ["a.c:1:20", "a.c:2:1", r"b\u{1b}.c:7:3"]
    );

    let mut module = Builder::new(Dialect::new("calc", 1)).finish().unwrap();
    assert_eq!(LineTable::attached_to(&module).unwrap(), None);
    table.attach_to(&mut module);
    assert_eq!(LineTable::attached_to(&module).unwrap(), Some(table));

    let bytes = module.detach(LineTable::ATTACHMENT).unwrap();
    for len in 0..bytes.len() {
        module.attach(LineTable::ATTACHMENT, Role::Debug, &bytes[..len]);
        assert!(LineTable::attached_to(&module).is_err());
    }
}
