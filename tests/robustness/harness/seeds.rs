//! Sound inputs for each property, made from the fixtures.

use std::io::Cursor;

use arbitrary::Unstructured;
use irpack::pack::Writer;
use irpack::{Artifact, Codec, Module, Options, StripOptions, fuzzing};

macro_rules! fixtures {
    ($($path:literal),*) => {
        vec![$(include_bytes!(concat!("../../fixtures/", $path)).to_vec()),*]
    };
}

/// Both byte orders, with and without debug information.
pub fn spirv() -> Vec<Vec<u8>> {
    let mut files = fixtures![
        "spirv/varyings.spv",
        "spirv/sample.spv",
        "spirv/sample-debug.spv"
    ];
    let swapped = files[0].chunks(4).flat_map(|word| word.iter().rev());
    files.push(swapped.copied().collect());
    files.push(stripped(files[0].clone()).export().unwrap());
    files
}

/// Lite, table and fossil IR, and files with a second IR module.
pub fn slang() -> Vec<Vec<u8>> {
    fixtures![
        "slang/2025.6.3/scale.slang-module",
        "slang/2025.11.1/scale.slang-module",
        "slang/2026.14.1/scale.slang-module",
        "slang/2025.11.1/embedded.slang-module",
        "slang/2026.14.1/embedded.slang-module"
    ]
}

/// Every dialect, plain and coded, on one page and on several. Few are compressed.
pub fn irm() -> Vec<Vec<u8>> {
    let foreign = spirv()
        .into_iter()
        .take(3)
        .chain(slang().into_iter().take(3));
    let mut modules: Vec<_> = foreign.map(import).collect();
    modules.extend(generated());
    let [plain, lz4, zstd] = codecs();
    let coded = fuzzing::uncompressed(lz4);
    let write = |module, options| irpack::to_vec(module, &options).unwrap();
    let mut files = vec![write(&modules[0], lz4), write(&modules[0], zstd)];
    let max = Options::default().codec(Codec::Max);
    let flat = fuzzing::uncompressed(max);
    for module in [&modules[0], &modules[modules.len() - 1]] {
        files.extend([max, flat, flat.page_size(24)].map(|options| write(module, options)));
    }
    for module in &modules {
        let all = [coded, coded.page_size(24), plain.page_size(60)];
        files.extend(all.map(|options| write(module, options)));
    }
    files
}

/// For each quick codec, a pack of every kind of entry and one whose index has several pages.
/// For `max`, two modules in one block.
pub fn pack() -> Vec<Vec<u8>> {
    let shader = stripped(spirv().remove(0));
    let mixed = |writer: &Writer| {
        writer.add("a/empty", b"").unwrap();
        writer
            .add("a/shader.spv", &shader.export().unwrap())
            .unwrap();
        writer.add("b/same.txt", b"some text").unwrap();
        writer.add("b/text.txt", b"some text").unwrap();
        writer.add("scale.slang-module", &slang()[0]).unwrap();
        writer.add_module("shader.irm", &shader).unwrap();
    };
    let many = |writer: &Writer| {
        for number in 0..600_u32 {
            writer
                .add(
                    format!("{:08x}/file", number.reverse_bits()),
                    &[number as u8 % 4],
                )
                .unwrap();
        }
    };
    let pair = |writer: &Writer| {
        writer.add_module("a.irm", &shader).unwrap();
        writer
            .add_module("b.irm", &generated().next().unwrap())
            .unwrap();
    };
    let write = |options: Options, fill: &dyn Fn(&Writer)| {
        let (writer, mut file) = (Writer::new(&options).unwrap(), Cursor::new(Vec::new()));
        fill(&writer);
        writer.finish(&mut file).unwrap();
        file.into_inner()
    };
    let mut files = Vec::new();
    for options in codecs() {
        files.extend([write(options, &mixed), write(options, &many)]);
    }
    files.push(write(Options::default().codec(Codec::Max), &pair));
    files
}

/// Noise.
pub fn structured() -> Vec<Vec<u8>> {
    (0..48).map(noise).collect()
}

fn noise(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 64 << (seed % 6)];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn generated() -> impl Iterator<Item = Module> {
    let generate = |seed| Unstructured::new(&noise(seed)).arbitrary().unwrap();
    let is_small = |module: &Module| (500..6000).contains(&module.size_in_bytes());
    (0..).map(generate).filter(is_small).take(10)
}

fn import(file: Vec<u8>) -> Module {
    Artifact::new(file).unwrap().into_module().unwrap()
}

fn stripped(file: Vec<u8>) -> Module {
    import(file).strip(&StripOptions::default()).unwrap()
}

fn codecs() -> [Options; 3] {
    [Codec::None, Codec::Lz4, Codec::Zstd].map(|codec| Options::default().codec(codec))
}
