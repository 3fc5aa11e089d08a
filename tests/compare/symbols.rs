use fastrand::Rng;
use irpack::compare::{self, Options};
use irpack::{Source, extract};

use crate::toy::{self, parse};
use crate::tree::{self, Tree};

const ALL: &Options = &Options::DEFAULT;

fn rehashed(old: &str, new: &str) -> String {
    toy::rehashed(&parse(old), &parse(new), ALL).join(" ")
}

#[test]
fn an_edit_reaches_exactly_the_callers_through_cycles() {
    let with = |value| {
        format!(
            "leaf=func 'leaf; even=func 'even {{ call odd; call leaf }}
             odd=func 'odd {{ call even; const {value} }} func 'main {{ call even }}
             func 'other {{ call leaf }}"
        )
    };
    assert_eq!(rehashed(&with(1), &with(2)), "even main odd");
}

#[test]
fn unrelated_additions_and_moves_change_nothing() {
    let old = "a=global; f=func 'f { call g; sub a a } g=func 'g { call f }";
    let new =
        "b=global; func 'h { call b } g=func 'g { call f } f=func 'f { call g; sub a a } a=global";
    assert_eq!(rehashed(old, new), "");
}

#[test]
fn look_alike_globals_are_told_apart_within_and_across_functions() {
    let within = |x| format!("a=global; b=global; func 'f {{ sub a {x} }}");
    assert_eq!(rehashed(&within("a"), &within("b")), "f");
    let across =
        |x| format!("a=global; b=global; func 'f {{ call g; call a }} g=func 'g {{ call {x} }}");
    assert_eq!(rehashed(&across("a"), &across("b")), "f");
}

#[test]
fn debug_edits_change_nothing_when_ignored() {
    let old = parse("func 'f { x=const 1; add x x }");
    let new = parse("t=text 'a; func 'f { note t; x=const 1; add x x }");
    assert_eq!(toy::rehashed(&old, &new, ALL), ["f"]);
    assert!(toy::rehashed(&old, &new, &Options::IGNORE_DEBUG).is_empty());
}

#[test]
fn an_unknown_operand_may_depend_on_anything() {
    assert_eq!(
        rehashed(
            "const 1; func 'f { call ?1 }",
            "const 2; func 'f { call ?1 }"
        ),
        "f"
    );
}

#[test]
fn a_hash_changes_exactly_when_the_closure_is_edited() {
    let mut rng = Rng::with_seed(2);
    let (mut inside, mut outside) = (0, 0);
    for _ in 0..2000 {
        let old = tree::random_module(&mut rng);
        let mut tree = Tree::of(&old);
        let at = rng.choice(old.ids().skip(1)).unwrap();
        tree.nodes[at.index() - 1]
            .operands
            .push(irpack::Operand::U32(7));
        let new = tree.build();
        let rehashed = toy::rehashed(&old, &new, ALL);
        for found in compare::symbol_hashes(&old, ALL).unwrap() {
            let needed = extract::dependencies(&old, &[found.symbol.inst]).unwrap();
            let changed = rehashed
                .iter()
                .any(|name| name.as_bytes() == found.symbol.name);
            assert_eq!(changed, needed.contains(&old.owner(at).unwrap()));
            *(if changed { &mut inside } else { &mut outside }) += 1;
        }
    }
    assert!(inside > 1000 && outside > 1000, "{inside} {outside}");
}

#[test]
fn unrelated_look_alikes_change_nothing() {
    let code = "func 'f { sub a b; call g } g=func 'g { call b }";
    let new = format!("global; b=global; global; a=global; {code}");
    assert_eq!(rehashed(&format!("a=global; b=global; {code}"), &new), "");
}

/// Functions over look-alike globals: two must share a hash exactly if a renaming makes them equal.
#[test]
fn equal_hashes_mean_equal_sharing() {
    let mut rng = Rng::with_seed(6);
    // A ladder that is long enough makes twins be numbered by their order in the module.
    for ladder in [0, 6000] {
        let mut text = String::from("x0=global; x1=global; x2=global; r0=const;");
        for rung in 0..ladder {
            text += &format!("y{rung}=global; r{}=add r{rung} y{rung};", rung + 1);
        }
        let mut patterns = Vec::new();
        for n in 0..100 {
            let uses @ [a, b, c, d] = [(); 4].map(|()| rng.usize(..3));
            text += &format!("g{n}=sub x{a} x{b}; h{n}=add x{c} x{d};");
            text += &format!("func 'f {{ call g{n} h{n} }}");
            patterns.push(uses.map(|x| uses.iter().position(|&first| first == x)));
        }
        let module = parse(&text);
        let hashes = compare::symbol_hashes(&module, ALL).unwrap();
        for (a, b) in (0..100).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let alike = patterns[a] == patterns[b] && ladder == 0;
            assert_eq!(hashes[a].hash == hashes[b].hash, alike);
        }
    }
}
