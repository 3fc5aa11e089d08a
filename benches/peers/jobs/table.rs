//! Every job, as a call and as a command, with its peers.

use irpack::cache::Key;
use irpack::{Artifact, Module, Options, Reader, Source, compare, pack, text};

use super::input::Input;
use super::{checks, peers};
use crate::Result;

/// What a call made.
pub enum Made {
    Bytes(Vec<u8>),
    /// A value that is turned into bytes, or dropped, outside the timed part.
    Later(Box<dyn FnOnce() -> Result<Vec<u8>>>),
    /// The file or folder `out`, if anything.
    Out,
}

pub type Call = fn(&Input) -> Result<Made>;

/// Commands between `;`. One that starts with `!` must end with the status 1. The result is the
/// file or folder `out`, or else what the last one prints.
pub type Script = &'static str;

/// In `calls` and `scripts` irpack comes first. Peers with `spirv` in their name get only SPIR-V.
pub struct Job {
    pub name: &'static str,
    pub calls: &'static [(&'static str, Call)],
    pub scripts: &'static [(&'static str, Script)],
    pub check: fn(&Input, &[u8]) -> Result<bool>,
}

/// The jobs that the library spreads over the cores.
pub const PARALLEL: [&str; 4] = ["encode", "decode", "pack", "unpack"];

const COMPARE: &compare::Options = &compare::Options::DEFAULT;

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    Job {
        name: "encode",
        calls: &[
            ("irpack", |it| bytes(irpack::encode(it.bytes("in"), &Options::default())?)),
            ("zstd", |it| bytes(peers::compress(it)?)),
        ],
        scripts: &[
            ("irpack", "irpack encode in -o out"),
            ("zstd_command", "zstd -q -T0 in -o out"),
        ],
        check: checks::encoded,
    },
    Job {
        name: "decode",
        calls: &[
            ("irpack", |it| bytes(irpack::decode(it.bytes("in.irm"))?)),
            ("zstd", |it| bytes(peers::decompress(it.bytes("in.zst"))?)),
        ],
        scripts: &[
            ("irpack", "irpack decode in.irm -o out"),
            ("zstd_command", "zstd -q -d in.zst -o out"),
        ],
        check: checks::original,
    },
    Job {
        name: "open",
        calls: &[("irpack", |it| bytes(open(it)?.top_level().len().to_string()))],
        scripts: &[("irpack", "irpack info --json in.irm")],
        check: checks::counted,
    },
    Job {
        name: "load",
        calls: &[
            ("irpack", |it| module(open(it)?.load()?)),
            ("rspirv", |it| later(peers::load(it)?, |module| Ok(peers::assemble(&module)))),
        ],
        scripts: &[],
        check: checks::loaded,
    },
    Job {
        name: "verify",
        calls: &[],
        scripts: &[
            ("irpack", "irpack verify -q in.irm"),
            ("spirv_val", "zstd -q -f -d in.zst -o whole; spirv-val whole"),
        ],
        check: checks::silent,
    },
    Job {
        name: "symbol",
        calls: &[("irpack", dump_symbol)],
        scripts: &[
            ("irpack", "irpack dump in.irm --symbol SYMBOL"),
            ("spirv_dis", "zstd -q -f -d in.zst -o whole; spirv-dis whole"),
        ],
        check: checks::symbol_text,
    },
    Job {
        name: "closure",
        calls: &[
            ("irpack", closure),
            ("rspirv", |it| later(peers::load(it)?, |module| Ok(peers::assemble(&module)))),
        ],
        scripts: &[],
        check: checks::has_symbol,
    },
    Job {
        name: "equal",
        calls: &[("irpack", equal)],
        scripts: &[
            ("irpack", "irpack diff -q in in.irm"),
            ("spirv_diff", "spirv-diff in in"),
            ("spirv_dis", "spirv-dis in -o old; spirv-dis in -o new; cmp old new"),
        ],
        check: checks::same,
    },
    Job {
        name: "hash",
        calls: &[("irpack", |it| bytes(compare::hash(&load(it, "in")?, COMPARE)?.to_string()))],
        scripts: &[("irpack", "irpack hash in")],
        check: checks::hash,
    },
    Job {
        name: "hash_symbols",
        calls: &[("irpack", hash_symbols)],
        scripts: &[("irpack", "irpack hash --symbols in.irm")],
        check: checks::symbol_hashes,
    },
    Job {
        name: "diff",
        calls: &[("irpack", diff)],
        scripts: &[
            ("irpack", "! irpack diff in changed"),
            ("spirv_diff", "spirv-diff in changed"),
            ("spirv_dis", "spirv-dis in -o old; spirv-dis changed -o new; ! diff -u old new"),
        ],
        check: checks::different,
    },
    Job {
        name: "dump",
        calls: &[("irpack", dump), ("rspirv", |it| bytes(peers::dump(it)?))],
        scripts: &[("irpack", "irpack dump in"), ("spirv_dis", "spirv-dis in")],
        check: checks::text,
    },
    Job {
        name: "strip",
        calls: &[
            ("irpack", |it| bytes(load(it, "in")?.strip(&Default::default())?.export()?)),
            ("rspirv", |it| bytes(peers::strip(it)?)),
        ],
        scripts: &[
            ("irpack", "irpack strip in -o out"),
            ("spirv_opt", "spirv-opt --strip-debug in -o out"),
            ("spirv_opt_unchecked", "spirv-opt --strip-debug --skip-validation in -o out"),
        ],
        check: checks::stripped,
    },
    Job {
        name: "extract",
        calls: &[
            ("irpack", |it| module(Artifact::open(it.path("in.irm"))?.extract([&it.symbol])?)),
            ("rspirv", |it| bytes(peers::assemble(&peers::load(it)?))),
        ],
        scripts: &[
            ("irpack", "irpack extract in.irm SYMBOL -o out"),
            ("spirv_opt", "irpack decode in.irm -o whole; spirv-opt whole -o out"),
            ("spirv_opt_unchecked", "irpack decode in.irm -o whole; spirv-opt --skip-validation whole -o out"),
        ],
        check: checks::has_symbol,
    },
    Job {
        name: "pack",
        calls: &[
            ("irpack", |it| out(pack::pack_folder(it.path("folder"), it.path("out"), &Options::default(), drop)?)),
            ("tar_zstd", |it| peers::tar(&it.path("folder"), &it.path("out")).map(|()| Made::Out)),
        ],
        scripts: &[
            ("irpack", "irpack pack -q folder -o out"),
            ("tar_zstd", "tar --zstd -cf out -C folder ."),
        ],
        check: checks::packed,
    },
    Job {
        name: "unpack",
        calls: &[
            ("irpack", |it| out(pack::Pack::open(it.path("folder.irpk"))?.unpack(it.path("out"), &[], drop)?)),
            ("tar_zstd", |it| peers::untar(&it.path("folder.tar.zst"), &it.path("out")).map(|()| Made::Out)),
        ],
        scripts: &[
            ("irpack", "irpack unpack -q folder.irpk -o out"),
            ("tar_zstd", "tar --zstd -xmf folder.tar.zst --one-top-level=out"),
        ],
        check: checks::unpacked,
    },
    Job {
        name: "cache_put",
        calls: &[
            ("irpack", |it| Ok(it.cache().put_file(&Key::from_text(it.key()), it.bytes("in")).map(|()| Made::Out)?)),
            ("cacache", |it| peers::put(it).map(|()| Made::Out)),
        ],
        scripts: &[("irpack", "irpack cache put KEY in --dir cache")],
        check: checks::cached,
    },
    Job {
        name: "cache_hit",
        calls: &[("irpack", |it| get(it, "present")), ("cacache", |it| bytes(peers::get(it, "present")?))],
        scripts: &[("irpack", "irpack cache get present -o out --dir cache")],
        check: checks::original,
    },
    Job {
        name: "cache_miss",
        calls: &[("irpack", |it| get(it, "absent")), ("cacache", |it| bytes(peers::get(it, "absent")?))],
        scripts: &[("irpack", "! irpack cache get absent -o out --dir cache")],
        check: checks::silent,
    },
];

fn bytes(bytes: impl Into<Vec<u8>>) -> Result<Made> {
    Ok(Made::Bytes(bytes.into()))
}

fn later<T: 'static>(value: T, convert: fn(T) -> Result<Vec<u8>>) -> Result<Made> {
    Ok(Made::Later(Box::new(move || convert(value))))
}

fn module(module: Module) -> Result<Made> {
    later(module, |it| Ok(irpack::to_vec(&it, &Options::default())?))
}

fn out<T>(_report: T) -> Result<Made> {
    Ok(Made::Out)
}

fn open(input: &Input) -> Result<Reader<'static>> {
    Ok(Reader::open(input.path("in.irm"))?)
}

fn load(input: &Input, name: &str) -> Result<Module> {
    Ok(Artifact::new(input.bytes(name))?.into_module()?)
}

fn dump(input: &Input) -> Result<Made> {
    let mut out = Vec::new();
    text::dump(&load(input, "in")?, &mut out, &Default::default())?;
    bytes(out)
}

fn dump_symbol(input: &Input) -> Result<Made> {
    let (artifact, mut out) = (Artifact::open(input.path("in.irm"))?, Vec::new());
    let found = artifact.find_all([&input.symbol])?;
    text::dump_insts(artifact.source(), &found, &mut out, &Default::default())?;
    bytes(out)
}

fn closure(input: &Input) -> Result<Made> {
    let reader = open(input)?;
    let found = reader.find(&input.symbol)?;
    let found = Vec::from_iter(found.iter().map(|it| it.inst().id()));
    module(irpack::extract::closure(&reader, &found)?)
}

fn equal(input: &Input) -> Result<Made> {
    match compare::equal(&load(input, "in")?, &load(input, "in.irm")?, COMPARE)? {
        true => Ok(Made::Out),
        false => Err("the module differs from itself".into()),
    }
}

fn hash_symbols(input: &Input) -> Result<Made> {
    let module = load(input, "in.irm")?;
    let symbols = compare::symbol_hashes(&module, COMPARE)?;
    later(Vec::from_iter(symbols.iter().map(|it| it.hash)), |hashes| {
        let lines = hashes.iter().map(|hash| format!("{hash}\n"));
        Ok(String::from_iter(lines).into())
    })
}

fn diff(input: &Input) -> Result<Made> {
    let (old, new) = (load(input, "in")?, load(input, "changed")?);
    bytes(compare::diff(&old, &new, COMPARE)?.to_string())
}

fn get(input: &Input, key: &str) -> Result<Made> {
    let found = input.cache().get_file(&Key::from_text(key))?;
    bytes(found.unwrap_or_default())
}
