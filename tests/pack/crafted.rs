//! Packs that are assembled from `spec/pack.md`, with valid checksums over what no writer makes.

use irpack::pack::Pack;
use irpack::{Codec, ErrorKind, Limits, Options};
use tempfile::TempDir;

use crate::{Files, assortment, lost_names, pack, read_folder, shader};

fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// The checksum of the frame of the chunk at `offset`.
fn seal(salt: &[u8], offset: u64, frame: &[u8]) -> [u8; 4] {
    crc32fast::hash(&[salt, &offset.to_le_bytes(), frame].concat()).to_le_bytes()
}

fn names(names: &[&str]) -> Vec<u8> {
    let mut page = Vec::new();
    varint(&mut page, names.len() as u64);
    page.extend(names.iter().map(|_| 0));
    page.extend(names.iter().flat_map(|name| name.bytes().chain([0])));
    page
}

/// A pack under the codec `none`.
struct Draft {
    bytes: Vec<u8>,
    entries: u64,
    content_size: u64,
}

impl Draft {
    fn new() -> Self {
        Self {
            bytes: vec![0; 64],
            entries: 0,
            content_size: 0,
        }
    }

    fn frame(&mut self, tag: &[u8; 4], decoded: u64, data: &[u8]) -> u64 {
        let offset = self.bytes.len() as u64;
        let mut frame = vec![0];
        varint(&mut frame, decoded);
        frame.extend(data);
        frame.extend(seal(&[0; 4], offset, &frame));
        self.bytes
            .extend([tag, &(frame.len() as u32).to_le_bytes(), &frame[..]].concat());
        self.bytes.resize(self.bytes.len().next_multiple_of(2), 0);
        offset
    }

    fn block(&mut self, item: &[u8]) -> u64 {
        let mut block = vec![1, 1];
        varint(&mut block, item.len() as u64);
        block.extend(item);
        self.frame(b"blck", block.len() as u64, &block)
    }

    /// A leaf whose names are all files of `size` bytes, in the first slot of `block`.
    fn leaf(&mut self, of: &[&str], block: u64, size: u64) -> u64 {
        let mut page = names(of);
        for value in [0, block / 2, 0, size] {
            of.iter().for_each(|_| varint(&mut page, value));
        }
        self.entries += of.len() as u64;
        self.content_size += of.len() as u64 * size;
        self.frame(b"name", page.len() as u64, &page)
    }

    /// A branch whose names all lead to one child.
    fn branch(&mut self, of: &[&str], child: u64) -> u64 {
        let mut page = names(of);
        varint(&mut page, child / 2);
        page.extend(of[1..].iter().map(|_| 0));
        self.frame(b"name", page.len() as u64, &page)
    }

    fn finish(mut self, root: u64, height: u8) -> Vec<u8> {
        let len = self.bytes.len() as u64;
        let mut head = [
            b"head",
            &44_u32.to_le_bytes(),
            &[1, 0, 0, height],
            &[0; 4][..],
        ]
        .concat();
        head.extend(
            [len, root, self.entries, self.content_size]
                .map(u64::to_le_bytes)
                .concat(),
        );
        head.extend(crc32fast::hash(&head).to_le_bytes());
        let start = [b"RIFF", &(len as u32 - 8).to_le_bytes(), b"IRPK", &head[..]].concat();
        self.bytes[..64].copy_from_slice(&start);
        self.bytes
    }
}

/// A pack in which all `names` have one content, and claim `size` for it.
fn with_names(names: &[&str], item: &[u8], size: u64) -> Vec<u8> {
    let mut draft = Draft::new();
    let block = draft.block(item);
    let root = draft.leaf(names, block, size);
    draft.finish(root, 0)
}

#[test]
fn names_that_leave_the_folder_or_collide_are_lost() {
    let root = TempDir::new().unwrap();
    let absolute = root.path().join("absolute");
    let bad = [
        "../up",
        absolute.to_str().unwrap(),
        "a/../../up",
        "both",
        "dot/.",
        "x//y",
    ];
    let mut names = [&bad[..], &["both/file", "good"]].concat();
    names.sort();
    let pack = Pack::new(with_names(&names, b"x", 1)).unwrap();

    let outcome = pack.unpack(root.path().join("out"), &[], |_| {}).unwrap();
    assert!(
        outcome.lost.len() == bad.len()
            && lost_names(&outcome).iter().all(|name| bad.contains(name))
    );
    assert!(
        read_folder(root.path())
            .keys()
            .eq(["out/both/file", "out/good"])
    );
    assert_eq!(
        lost_names(&pack.verify(|_| {}).unwrap()),
        lost_names(&outcome)
    );
}

#[test]
fn control_characters_in_names_stay_out_of_messages() {
    let pack = Pack::new(with_names(&["\x1b[2J/.."], b"x", 1)).unwrap();
    let message = pack.verify(|_| {}).unwrap().lost[0].error.to_string();
    assert!(message.contains(r"\u{1b}[2J") && !message.contains('\x1b'));
}

#[test]
fn names_must_ascend() {
    for names in [["b", "a"], ["a", "a"], ["", "a"]] {
        let pack = Pack::new(with_names(&names, b"x", 1)).unwrap();
        assert_eq!(pack.entries().unwrap_err().kind(), ErrorKind::Malformed);
    }
}

#[test]
fn a_stated_size_is_checked_and_not_trusted() {
    for (size, kind) in [
        (0, ErrorKind::Malformed),
        (3, ErrorKind::Malformed),
        (1 << 60, ErrorKind::Limit),
    ] {
        let pack = Pack::new(with_names(&["a"], b"xy", size)).unwrap();
        assert_eq!(pack.read("a").unwrap_err().kind(), kind);
        assert_eq!(pack.copy("a", std::io::sink()).unwrap_err().kind(), kind);
    }
    for (decoded, kind) in [
        (15 << 20, ErrorKind::Limit),
        (u32::MAX.into(), ErrorKind::Malformed),
    ] {
        let mut draft = Draft::new();
        let block = draft.frame(b"blck", decoded, b"x");
        let root = draft.leaf(&["a"], block, 1);
        let pack = Pack::new(draft.finish(root, 0)).unwrap();
        assert_eq!(pack.read("a").unwrap_err().kind(), kind);
    }
}

#[test]
fn many_names_for_one_content_are_refused_before_anything_is_written() {
    let names: Vec<_> = (1000..2000).map(|at| at.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let bytes = with_names(&names, &[0; 10_000], 10_000);
    let mut limits = Limits::default();
    assert_eq!(
        Pack::new_with(&bytes, &limits)
            .unwrap()
            .verify(|_| {})
            .unwrap()
            .files,
        1000
    );

    limits.max_expansion = 10;
    let pack = Pack::new_with(&bytes, &limits).unwrap();
    let root = TempDir::new().unwrap();
    let out = root.path().join("out");
    assert_eq!(
        pack.unpack(&out, &[], |_| {}).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert!(!out.exists());
    assert_eq!(pack.read("1500").unwrap().len(), 10_000);
}

#[test]
fn shared_and_circular_pages_are_not_followed() {
    let mut draft = Draft::new();
    let mut page = draft.leaf(&["a"], 0, 0);
    for _ in 0..32 {
        page = draft.branch(&["a", "b", "c", "d"], page);
    }
    let pack = Pack::new(draft.finish(page, 32)).unwrap();
    assert_eq!(pack.verify(|_| {}).unwrap().lost.len(), 4);

    let mut draft = Draft::new();
    let page = draft.branch(&["a"], 64);
    assert_eq!(page, 64);
    Pack::new(draft.finish(page, 32))
        .unwrap()
        .read("a")
        .unwrap_err();
}

/// Changes bytes inside frames, mends their checksums, and runs all that reads a pack.
pub fn mutate_behind_checksums(files: &Files, rounds: u64) {
    let bytes = pack(files, &Options::default().codec(Codec::None));
    let chunks: Vec<_> = Pack::new(&bytes)
        .unwrap()
        .chunks()
        .map(Result::unwrap)
        .collect();
    let mut sound = 0;
    for seed in 0..rounds {
        let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), bytes.clone());
        let chunk = chunks[rng.usize(1..chunks.len())];
        let frame = chunk.offset as usize..(chunk.offset + chunk.stored) as usize - 4;
        for _ in 0..rng.u8(1..4) {
            // The sizes that steer a reader are at the start.
            let at = rng.usize(..frame.len()) >> rng.u8(..6);
            bytes[frame.start + at] = [rng.u8(..), rng.u8(..4), 0xff][rng.usize(..3)];
        }
        let sum = seal(&bytes[24..28], chunk.offset - 8, &bytes[frame.clone()]);
        bytes[frame.end..][..4].copy_from_slice(&sum);

        let pack = Pack::new(bytes).unwrap();
        let outcome = pack.verify(|_| {});
        for entry in pack.entries().into_iter().flatten() {
            let verified = outcome
                .as_ref()
                .is_ok_and(|outcome| outcome.lost.iter().all(|lost| lost.name != entry.name()));
            let read = pack.read(entry.name());
            assert!(
                !verified || read.unwrap().len() as u64 == entry.size(),
                "seed {seed}"
            );
            _ = pack.module(entry.name()).and_then(|module| module.load());
        }
        sound += u64::from(outcome.is_ok_and(|outcome| outcome.lost.is_empty()));
    }
    assert!(
        (1..rounds).contains(&sound),
        "the checksums were not mended"
    );
}

#[test]
fn changes_behind_the_checksums_never_panic() {
    let files = Files::from([
        ("a.spv".into(), shader(1)),
        ("b/c.irm".into(), assortment()["module.irm"].clone()),
        ("b/d.txt".into(), b"text".into()),
    ]);
    mutate_behind_checksums(&files, 1500);
}
