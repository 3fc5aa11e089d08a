use irpack::compare::{self, Options};

use crate::toy::parse;

/// The text of the diff, without the first difference.
fn diff(old: &str, new: &str) -> String {
    let (old, new) = (parse(old), parse(new));
    let text = compare::diff(&old, &new, &Options::DEFAULT)
        .unwrap()
        .to_string();
    text.split_once('\n').unwrap().1.into()
}

#[test]
fn symbols_are_removed_added_and_moved() {
    assert_eq!(
        diff(
            "func 'a; func 'b; func 'c; func 'd; func 'e",
            "func 'e; func 'b; func 'c; func 'x; func 'd"
        ),
        "removed: a\nadded: x\nmoved: e\n"
    );
}

#[test]
fn an_insertion_does_not_renumber_its_neighbours() {
    let with = |extra| {
        format!(
            "func 'f {{ a=const 1; {extra} b=add a a; c=add b b; d=add c c; e=add d d; call e }}
             func 'g {{ x=const 1; add x x }}"
        )
    };
    assert_eq!(
        diff(&with(""), &with("sub a a;")),
        r#"changed: f
@@ -1,5 +1,6 @@
 %2 = func "f"
   %4 = const 1
+  %5_new = sub %4, %4
   %5 = add %4, %4
   %6 = add %5, %5
   %7 = add %6, %6
"#
    );
}

#[test]
fn a_changed_constant_shows_in_its_users() {
    assert_eq!(
        diff(
            "c=const 1; func 'f { call c }",
            "c=const 2; func 'f { call c }"
        ),
        r#"changed: f
@@ -1,2 +1,2 @@
 %3 = func "f"
-  %4 = call %2(1)
+  %4 = call %2_new(2)
changed outside symbols:
@@ -1,2 +1,2 @@
 %1 = op0
-%2 = const 1
+%2_new = const 2
"#
    );
}

#[test]
fn an_edit_of_an_unnamed_function_leaves_its_callers_alone() {
    let with = |value| format!("g=func {{ const {value} }} func 'f {{ call g }}");
    assert_eq!(
        diff(&with(1), &with(2)),
        "changed outside symbols:\n@@ -1,3 +1,3 @@\n %1 = op0\n %2 = func\n-  %4 = const 1\n+  %4 = const 2\n"
    );
}

#[test]
fn control_characters_are_escaped() {
    let (old, new) = (
        parse("func '\x1b[2J { text 'a }"),
        parse("func '\x1b[2J { text '\x07 }"),
    );
    let text = compare::diff(&old, &new, &Options::DEFAULT)
        .unwrap()
        .to_string();
    assert!(
        text.contains(r"changed: \u{1b}[2J") && text.contains(r#""\u{7}""#),
        "{text}"
    );
    assert!(!text.contains(['\x1b', '\x07']));
}
