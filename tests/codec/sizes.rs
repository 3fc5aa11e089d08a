//! Keeps files as small as the docs say.

use std::collections::BTreeMap;
use std::path::Path;

use irpack::{Artifact, Codec, Options, Reader, Source};

use crate::common::{self, read};

/// The rows of a table with a line of headings.
pub fn rows(path: &str) -> Vec<BTreeMap<String, String>> {
    let text = String::from_utf8(read(common::corpus(path))).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let headings = lines.next().unwrap();
    lines
        .map(|cells| headings.clone().zip(cells).collect())
        .collect()
}

fn stored(path: impl AsRef<Path>, options: Options) -> f64 {
    irpack::encode(&read(path), &options).unwrap().len() as f64
}

#[test]
#[ignore = "needs the corpus"]
fn spirv_is_smaller_than_with_any_peer() {
    let options = Options::default();
    for row in rows("spirv/peers.tsv") {
        let group = &row["group"];
        let share = |options, peer: &str| {
            let files = common::corpus_files(&format!("spirv/{group}"), "spv");
            files.iter().map(|path| stored(path, options)).sum::<f64>()
                / row[peer].parse::<f64>().unwrap()
        };
        let best = share(options.level(19), "best_per_file");
        let most = match &**group {
            "libclc" => 0.65,
            "debug" => 0.80,
            _ => 0.70,
        };
        assert!(best <= most, "{group}: {best}");
        assert!(share(options, "smolv_zstd3") <= 1.0, "{group}");
        assert!(
            group == "debug" || share(options.codec(Codec::Lz4), "zstd19") <= 1.0,
            "{group}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn slang_is_smaller_than_with_zstd() {
    let mut folders = BTreeMap::<String, [f64; 2]>::new();
    for row in rows("slang/expected.tsv") {
        let [ours, peer] = folders
            .entry(row["path"].split('/').next().unwrap().into())
            .or_default();
        *ours += stored(
            common::corpus("slang").join(&row["path"]),
            Options::default().level(19),
        );
        *peer += row["file_zstd19"].parse::<f64>().unwrap();
    }
    assert!(
        folders.values().all(|[ours, peer]| ours <= peer),
        "{folders:?}"
    );
    let sum = |side: usize| folders.values().map(|sizes| sizes[side]).sum::<f64>();
    assert!(sum(0) <= 0.9 * sum(1), "{folders:?}");
}

#[test]
#[ignore = "needs the tools"]
fn the_ir_of_core_modules_takes_half_of_what_zstd_needs() {
    // The IR chunks of each under `zstd -19`, and our share of that.
    let cores = [
        ("2025.6.3", 840_492, 0.45),
        ("2025.11.1", 878_830, 0.40),
        ("2026.14.1", 1_046_866, 0.50),
    ];
    for (release, peer, most) in cores {
        let mut module = Artifact::open(common::slang_core(release))
            .unwrap()
            .into_module()
            .unwrap();
        let names: Vec<_> = module
            .attachments()
            .unwrap()
            .iter()
            .map(|it| it.name.to_owned())
            .collect();
        for name in names.iter().filter(|&name| name != "slang.ir") {
            module.detach(name);
        }
        let irm = irpack::to_vec(&module, &Options::default().level(19)).unwrap();
        assert!(
            Reader::new(&irm)
                .unwrap()
                .chunks()
                .any(|chunk| chunk.tag == *b"ssym")
        );
        let share = irm.len() as f64 / f64::from(peer);
        println!("{release}: {share:.3}");
        assert!(share <= most, "{release}: {share}");
    }
}
