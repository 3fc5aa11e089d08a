use irpack::Operand::{Str, U32, Word};
use irpack::spirv::enums::{
    Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, StorageClass,
};
use irpack::spirv::ext::debug_printf::DEBUG_PRINTF;
use irpack::spirv::trim::{Ids, extract, strip};
use irpack::spirv::{Header, View, op};
use irpack::{ErrorKind, Op, Options, Reader};

use crate::support::{Program, count, find, fixture, has_text, try_find};

#[test]
fn strip_leaves_no_debug_information() {
    let module = fixture("sample-debug");
    let stripped = strip(&module, Ids::Keep).unwrap();
    for text in [
        "sample.comp",
        "scene",
        "NonSemantic",
        "SPV_KHR_non_semantic_info",
    ] {
        assert!(
            has_text(&module, text) && !has_text(&stripped, text),
            "{text}"
        );
    }
    assert!(count(&stripped, op::CONSTANT) < count(&module, op::CONSTANT));
    assert_eq!(count(&stripped, op::STORE), count(&module, op::STORE));
    assert_eq!(Header::of(&stripped).unwrap(), Header::of(&module).unwrap());
    assert_eq!(strip(&stripped, Ids::Keep).unwrap(), stripped);
}

#[test]
fn renumbering_counts_from_one() {
    let module = fixture("sample-debug");
    let [kept, dense] = [Ids::Keep, Ids::Renumber].map(|ids| strip(&module, ids).unwrap());
    let ids = dense.stream().filter_map(|inst| inst.original_id());
    assert!(ids.map(u32::from).eq(1..Header::of(&dense).unwrap().bound));
    let mut pairs = kept.insts().zip(dense.insts()).skip(1);
    assert!(pairs.all(|(a, b)| a.ty() == b.ty() && a.operands().eq(b.operands())));
}

#[test]
fn printf_survives_and_reflection_does_not() {
    let mut p = Program::shader();
    p.b.extension("SPV_KHR_non_semantic_info");
    p.b.extension("SPV_GOOGLE_hlsl_functionality1");
    let (format, secret, seven) = (
        p.b.string("x = %u"),
        p.b.string("secret"),
        p.b.constant_u32(7),
    );
    p.ext(
        "NonSemantic.DebugPrintf",
        DEBUG_PRINTF,
        p.void,
        &[format, seven],
    );
    let note = p.ext("NonSemantic.Notes", 1, p.void, &[secret, format, seven]);
    p.b.decorate(note, Decoration::RELAXED_PRECISION, &[]);
    let semantic = [
        seven.into(),
        U32(Decoration::USER_SEMANTIC.0),
        Str(b"COLOR0"),
    ];
    p.b.global_void(op::DECORATE_STRING, &semantic);
    let stripped = strip(&p.finish(), Ids::Renumber).unwrap();
    let texts = [
        "x = %u",
        "DebugPrintf",
        "non_semantic_info",
        "secret",
        "Notes",
        "COLOR0",
        "hlsl",
    ];
    let found = texts.map(|text| has_text(&stripped, text));
    assert_eq!(found, [true, true, true, false, false, false, false]);
    assert_eq!(
        [op::EXT_INST, op::CONSTANT, op::DECORATE].map(|op| count(&stripped, op)),
        [1, 1, 0]
    );
}

#[test]
fn what_is_unknown_is_refused_by_name_where_it_matters() {
    type Unknown = fn(&mut Program, u32);
    let cases: [(Unknown, &str); 3] = [
        (
            |p, word| p.b.push_void(p.entry, Op(65000), &[Word(word)]),
            "opcode 65000",
        ),
        (
            |p, word| p.b.decorate(p.void, Decoration(99_999), &[word]),
            "Decoration 99999",
        ),
        (
            |p, word| {
                let set = p.b.import("Example.set");
                p.b.push(
                    p.entry,
                    op::EXT_INST,
                    p.void,
                    &[set.into(), U32(5), Word(word)],
                );
            },
            "instruction 5 of the set 'Example.set'",
        ),
    ];
    for (add, name) in cases {
        let [harmless, risky] = [1000, 0].map(|offset| {
            let mut p = Program::shader();
            let string = p.b.string("file");
            add(&mut p, string.get() + offset);
            p.finish()
        });
        assert!(!has_text(&strip(&harmless, Ids::Keep).unwrap(), "file"));
        let main = harmless.symbol("main").unwrap().inst().id();
        let refusals = [
            strip(&risky, Ids::Keep),
            strip(&harmless, Ids::Renumber),
            extract(&harmless, &[main]),
        ];
        for error in refusals.map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.message().contains(name), "{error}");
        }
    }
}

#[test]
fn extract_takes_what_is_needed_and_no_more() {
    let mut p = Program::shader();
    p.b.capability(Capability::FLOAT64);
    let (float, double) = (p.b.type_float(32), p.b.type_float(64));
    let [mine, theirs] = [float, double].map(|ty| p.b.variable(StorageClass::PRIVATE, ty));
    let group = p.b.global(op::DECORATION_GROUP, None, &[]);
    p.b.global_void(
        op::GROUP_DECORATE,
        &[group.into(), theirs.into(), mine.into()],
    );
    p.b.decorate(group, Decoration::RELAXED_PRECISION, &[]);
    let [helper, other] = [(mine, float), (theirs, double)].map(|(variable, ty)| {
        let function = p.b.function(p.void, &[], FunctionControl::NONE);
        let block = p.b.block(&function);
        let load = p.b.push(block, op::LOAD, ty, &[variable.into()]);
        p.b.name(load, "value");
        p.b.push_void(block, op::RETURN, &[]);
        function.id()
    });
    p.b.entry_point(ExecutionModel::GL_COMPUTE, other, "other", &[]);
    p.b.execution_mode(other, ExecutionMode::LOCAL_SIZE, &[2, 2, 2]);
    p.push(op::FUNCTION_CALL, p.void, &[helper]);
    let main = p.main.id();
    let module = p.finish();

    let part = extract(&module, &[find(&module, main)]).unwrap();
    let kept = [helper, mine, other, theirs, double.into()].map(|id| try_find(&part, id).is_some());
    assert_eq!(kept, [true, true, false, false, false]);
    let singles = [
        op::CAPABILITY,
        op::ENTRY_POINT,
        op::EXECUTION_MODE,
        op::NAME,
    ];
    assert_eq!(singles.map(|op| count(&part, op)), [1; 4]);
    let view = View::new(&part).unwrap();
    assert!(
        view.decoration(find(&part, mine), Decoration::RELAXED_PRECISION)
            .is_some()
    );

    let declares = |id, capability| {
        let part = extract(&module, &[find(&module, id)]).unwrap();
        View::new(&part).unwrap().declares(capability)
    };
    assert!(declares(other, Capability::FLOAT64) && !declares(other, Capability::LINKAGE));
    assert!(declares(helper, Capability::LINKAGE));
}

#[test]
fn extract_reads_few_pages_of_a_lazy_module() {
    let mut p = Program::shader();
    let uint = p.b.type_uint(32);
    let functions = [(); 200].map(|()| {
        let function = p.b.function(p.void, &[], FunctionControl::NONE);
        let block = p.b.block(&function);
        (0..50).for_each(|_| _ = p.b.push(block, op::UNDEF, uint, &[]));
        p.b.push_void(block, op::RETURN, &[]);
        function.id()
    });
    let module = p.finish();
    let irm = irpack::to_vec(&module, &Options::default().page_size(256)).unwrap();
    let (reader, wanted) = (Reader::new(irm).unwrap(), [find(&module, functions[120])]);
    assert_eq!(
        extract(&reader, &wanted).unwrap(),
        extract(&module, &wanted).unwrap()
    );
    assert!(
        reader.pages() > 30 && reader.pages_read() <= 3,
        "{}",
        reader.pages_read()
    );
}
