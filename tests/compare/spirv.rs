//! Comparing and cutting SPIR-V modules.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use irpack::compare::{self, Options};
use irpack::spirv::{self, ByteOrder, Header, op};
use irpack::{Codec, InstId, Module, Op, Operand, Reader, Source, extract, text};

use crate::common::{corpus, corpus_files, read, tool};
use crate::toy::{self, same};
use crate::tree::{self, Node, Tree};

const ALL: &Options = &Options::DEFAULT;
const CODE: &Options = &Options::IGNORE_DEBUG;

fn import(path: impl AsRef<Path>) -> Module {
    spirv::import(&read(path)).unwrap()
}

fn sample() -> Module {
    import("tests/fixtures/spirv/sample.spv")
}

/// The module as another tool might write it: with other ids, bound, generator and byte order.
fn renumbered(module: &Module, rng: &mut Rng) -> Module {
    let mut tree = Tree::of(module);
    let mut header = Header::of(module).unwrap();
    header.bound += 100;
    header.generator ^= 1;
    header.byte_order = ByteOrder::Big;
    tree.nodes[0].operands = header.operands().collect();
    let mut ids: Vec<_> = (1..header.bound).collect();
    rng.shuffle(&mut ids);
    for id in tree.nodes.iter_mut().filter_map(|node| node.id.as_mut()) {
        *id = ids.pop().unwrap().try_into().unwrap();
    }
    spirv::import(&spirv::export(&tree.build()).unwrap()).unwrap()
}

/// The sample, with an edit to the first instruction that `edit` accepts.
fn edited(mut edit: impl FnMut(&mut Node<'_>) -> bool) -> Module {
    let module = sample();
    let mut tree = Tree::of(&module);
    assert!(tree.nodes.iter_mut().any(&mut edit));
    tree.build()
}

/// The sample, with the last operand of the first instruction that starts so set to `value`.
fn with_literal(op: Op, second: Option<u32>, value: u32) -> Module {
    edited(|node| {
        let found = node.op == op && second.is_none_or(|it| node.operands[1] == Operand::U32(it));
        if found {
            *node.operands.last_mut().unwrap() = Operand::U32(value);
        }
        found
    })
}

fn symbol_hashes(module: &Module) -> Vec<compare::Hash> {
    Vec::from_iter(
        compare::symbol_hashes(module, ALL)
            .unwrap()
            .iter()
            .map(|it| it.hash),
    )
}

#[test]
fn ids_generator_and_byte_order_do_not_count() {
    let module = sample();
    let other = renumbered(&module, &mut Rng::with_seed(7));
    assert!(other != module && same(&module, &other, ALL));
    assert_eq!(symbol_hashes(&module), symbol_hashes(&other));
}

#[test]
fn the_version_counts() {
    let newer = edited(|root| {
        root.operands[0] = Operand::U32(0x0001_0700);
        true
    });
    assert!(!same(&sample(), &newer, CODE));
}

#[test]
fn a_symbol_s_hash_covers_what_points_at_its_closure() {
    const BINDING: u32 = 33;
    let rehashed = |new| toy::rehashed(&sample(), &new, ALL);
    let all = sample().symbols().unwrap().len() - 1;
    assert_eq!(rehashed(with_literal(op::CAPABILITY, None, 9)).len(), all);
    assert_eq!(
        rehashed(with_literal(op::EXECUTION_MODE, None, 9)),
        ["main"]
    );
    let rebound = rehashed(with_literal(op::DECORATE, Some(BINDING), 9));
    assert!(rebound.contains(&"main".into()) && !rebound.iter().any(|it| it.starts_with("pull")));
}

#[test]
fn a_diff_is_assembly_that_renumbering_does_not_drown() {
    let new = edited(|node| {
        let found = node.op == op::F_SUB;
        node.op = if found { op::F_ADD } else { node.op };
        found
    });
    let (old, new) = (sample(), renumbered(&new, &mut Rng::with_seed(8)));
    let diff = compare::diff(&old, &new, ALL).unwrap();
    let text = diff.to_string();
    let changed = Vec::from_iter(text.lines().filter(|line| line.starts_with(['-', '+'])));
    assert!(
        matches!(changed[..], [old, new] if old[1..].replace("OpFSub", "OpFAdd") == new[1..]),
        "{text}"
    );
    assert!(matches!(&diff.changed[..], [change] if change.name.starts_with(b"pull(")));
}

#[test]
fn a_closure_has_what_describes_it() {
    let module = sample();
    let symbols = module.symbols().unwrap();
    let ops = |start: &[u8]| {
        let symbol = symbols
            .iter()
            .find(|it| it.name.starts_with(start))
            .unwrap();
        let part = extract::closure(&module, &[symbol.inst]).unwrap();
        Vec::from_iter(part.top_level().map(|id| part.at(id).op()))
    };
    let has = |ops: &[Op], wanted: &[Op]| wanted.iter().all(|op| ops.contains(op));
    assert!(has(
        &ops(b"main"),
        &[op::ENTRY_POINT, op::EXECUTION_MODE, op::MEMBER_DECORATE]
    ));
    let pull = ops(b"pull(");
    assert!(has(&pull, &[op::CAPABILITY, op::MEMORY_MODEL, op::NAME]));
    assert!(!pull.contains(&op::ENTRY_POINT) && !pull.contains(&op::VARIABLE));
}

#[test]
fn a_dump_is_assembly() {
    let (module, mut options) = (sample(), text::Options::default());
    let mut out = Vec::new();
    text::dump(&module, &mut out, &options).unwrap();
    assert!(
        str::from_utf8(&out)
            .unwrap()
            .contains("%main = OpFunction %void None")
    );
    out.clear();
    options.raw_ids = true;
    let main = module.symbol("main").unwrap().inst().id();
    text::dump_insts(&module, &[main], &mut out, &options).unwrap();
    assert!(out.trim_ascii().starts_with(b"%4 = OpFunction %2 None %3"));
}

/// What `spirv-opt` makes of a file, if it accepts it.
fn optimized(path: &Path, passes: &[&str]) -> Option<Module> {
    let mut command = tool("spirv-opt");
    let output = command
        .args(passes)
        .arg("--skip-validation")
        .arg(path)
        .args(["-o", "-"])
        .output()
        .unwrap();
    output
        .status
        .success()
        .then(|| spirv::import(&output.stdout).unwrap())
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn the_corpus_equals_itself_renumbered_and_in_each_codec() {
    let (files, mut rng) = (corpus_files("spirv", "spv"), Rng::with_seed(9));
    let mut compacted = 0;
    for path in &files {
        let module = import(path);
        let hash = compare::hash(&module, ALL).unwrap();
        let check = |other: &dyn Source| {
            assert_eq!(
                compare::first_difference(&module, other, ALL).unwrap(),
                None,
                "{path:?}"
            );
            assert_eq!(compare::hash(other, ALL).unwrap(), hash, "{path:?}");
        };
        let other = renumbered(&module, &mut rng);
        let mut operands = module.insts().flat_map(|inst| inst.operands());
        if operands.any(|operand| matches!(operand, Operand::Word(_))) {
            assert!(!same(&module, &other, ALL));
        } else {
            check(&other);
            assert_eq!(symbol_hashes(&module), symbol_hashes(&other));
        }
        for codec in [Codec::None, Codec::Lz4, Codec::default()] {
            let options = irpack::Options::default().codec(codec);
            check(&Reader::new(irpack::to_vec(&module, &options).unwrap()).unwrap());
        }
        // The tool also moves and drops debug instructions; the judge tells where it did not.
        if let Some(other) = optimized(path, &["--compact-ids"]) {
            let [mut a, mut b] = [&module, &other].map(Tree::of);
            (a.nodes[0].operands, b.nodes[0].operands) = (Vec::new(), Vec::new());
            if a.is_same_program(&b) {
                check(&other);
                compacted += 1;
            } else {
                assert!(!same(&module, &other, ALL));
            }
        }
    }
    assert!(
        compacted > files.len() / 2,
        "{compacted} of {}",
        files.len()
    );
}

#[test]
#[ignore = "needs the corpus and the tools"]
fn what_spirv_opt_strips_is_debug_information() {
    let mut stripped = 0;
    for path in corpus_files("spirv/debug", "spv") {
        let module = import(&path);
        let other = optimized(&path, &["--strip-debug", "--strip-nonsemantic"]).unwrap();
        assert_eq!(
            compare::first_difference(&module, &other, CODE).unwrap(),
            None,
            "{path:?}"
        );
        stripped += usize::from(!same(&module, &other, ALL));
        assert!(same(&module, &other, CODE));
    }
    assert!(stripped > 0);
}

#[test]
#[ignore = "needs the corpus"]
fn an_unknown_operand_makes_ids_count() {
    let module = import(corpus("spirv-odd/unknown-opcode.spv"));
    assert!(!same(
        &module,
        &renumbered(&module, &mut Rng::with_seed(10)),
        ALL
    ));
}

#[test]
#[ignore = "needs the corpus"]
fn verdicts_on_ten_thousand_mutations_agree_with_a_naive_comparison() {
    let mut files = corpus_files("spirv", "spv");
    files.retain(|path| path.metadata().unwrap().len() < 100_000);
    let mut rng = Rng::with_seed(11);
    for path in &files {
        tree::check_mutations(&import(path), 10_000usize.div_ceil(files.len()), &mut rng);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn an_edit_of_a_libclc_function_changes_the_hashes_of_exactly_it_and_its_callers() {
    let module = import(&corpus_files("spirv/libclc", "spv")[0]);
    let owner = |id| module.owner(id).unwrap();
    let calls = module.insts().filter(|inst| inst.op() == op::FUNCTION_CALL);
    let calls: Vec<(InstId, InstId)> = calls
        .map(|call| (owner(call.id()), call.operand(0).unwrap().target().unwrap()))
        .collect();
    let sums = Vec::from_iter(module.insts().filter(|inst| inst.op() == op::F_ADD));
    let old = compare::symbol_hashes(&module, ALL).unwrap();

    let (mut rng, mut callers) = (Rng::with_seed(12), 0);
    for _ in 0..20 {
        let sum = rng.choice(&sums).unwrap().id();
        let mut expected = BTreeSet::from([owner(sum)]);
        while let Some(&(caller, _)) = calls
            .iter()
            .find(|(from, to)| expected.contains(to) && !expected.contains(from))
        {
            expected.insert(caller);
            callers += 1;
        }
        let mut tree = Tree::of(&module);
        tree.nodes[sum.index() - 1].op = op::F_SUB;
        let new = tree.build();
        for (old, new) in old.iter().zip(symbol_hashes(&new)) {
            assert_eq!(old.hash != new, expected.contains(&old.symbol.inst));
        }
        assert_eq!(compare::diff(&module, &new, ALL).unwrap().changed.len(), 1);
    }
    assert!(callers > 0);
}
