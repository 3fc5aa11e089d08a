use std::io::Cursor;

use irpack::{Codec, ErrorKind, Options, Reader};

use crate::{each_codec, generate};

/// The tag, content offset and size of each chunk, as the `riff` crate sees them.
fn walk(bytes: &[u8]) -> Vec<([u8; 4], u64, u64)> {
    let mut file = Cursor::new(bytes);
    let root = riff::Chunk::read(&mut file, 0).unwrap();
    assert_eq!(root.id(), riff::RIFF_ID);
    assert_eq!(root.read_type(&mut file).unwrap().value, *b"IRPM");
    assert_eq!(root.len() as usize + 8, bytes.len());
    let chunks = root.iter(&mut file).map(Result::unwrap);
    chunks
        .map(|chunk| (chunk.id().value, chunk.offset() + 8, chunk.len().into()))
        .collect()
}

#[test]
fn another_riff_reader_sees_the_same_chunks() {
    for options in each_codec() {
        let mut tags = Vec::new();
        for seed in 0..20 {
            let bytes = irpack::to_vec(&generate::module(seed, 60), &options).unwrap();
            let reader = Reader::new(&bytes).unwrap();
            let ours: Vec<_> = reader
                .chunks()
                .map(|chunk| (chunk.tag, chunk.offset, chunk.stored))
                .collect();
            assert_eq!(walk(&bytes), ours);
            tags.extend(ours.iter().map(|chunk| chunk.0));
        }
        for mut tag in [*b"SLin", *b"SLcr", *b"SLeo", *b"Srs4", *b"Sdsr"] {
            if options != Options::default().codec(Codec::None) {
                tag[0] = b's';
            }
            assert!(tags.contains(&tag), "{}", tag.escape_ascii());
        }
    }
}

/// Adds a chunk as a later minor version would.
fn with_chunk(mut bytes: Vec<u8>, tag: &[u8; 4], content: &[u8]) -> Vec<u8> {
    bytes.extend(tag);
    bytes.extend((content.len() as u32 + 4).to_le_bytes());
    bytes.extend(content);
    bytes.extend(crc32fast::hash(content).to_le_bytes());
    bytes.resize(bytes.len().next_multiple_of(2), 0);
    let size = bytes.len() as u32 - 8;
    bytes[4..8].copy_from_slice(&size.to_le_bytes());
    bytes[21] = 1;

    let chunks = walk(&bytes);
    let sum_at = (chunks[0].1 + chunks[0].2) as usize - 4;
    let mut covered = bytes[20..sum_at].to_vec();
    covered.extend(
        chunks
            .iter()
            .flat_map(|&(_, at, _)| &bytes[at as usize - 8..at as usize]),
    );
    bytes[sum_at..][..4].copy_from_slice(&crc32fast::hash(&covered).to_le_bytes());
    bytes
}

#[test]
fn an_unknown_chunk_is_checked_and_kept() {
    let plain = irpack::to_vec(&generate::module(4, 20), &Options::default()).unwrap();
    let mut bytes = with_chunk(plain, b"news", b"from a later release.");
    let module = Reader::new(&bytes).unwrap().load().unwrap();
    for options in each_codec() {
        let again = irpack::to_vec(&module, &options).unwrap();
        let &(tag, at, _) = walk(&again).last().unwrap();
        assert_eq!(tag, *b"news");
        assert!(again[at as usize..].starts_with(b"from a later release."));
        assert!(
            Reader::new(&again)
                .unwrap()
                .exact_eq(&Reader::new(&bytes).unwrap())
                .unwrap()
        );
    }

    let inside = bytes.len() - 10;
    bytes[inside] ^= 1;
    assert_eq!(
        Reader::new(&bytes).unwrap().load().unwrap_err().kind(),
        ErrorKind::Checksum
    );
}

#[test]
fn no_file_is_written_with_more_chunks_than_a_reader_takes() {
    let lz4 = Options::default().codec(Codec::Lz4);
    let mut bytes = irpack::to_vec(&generate::module(4, 20), &lz4).unwrap();
    // The checksum of nothing is 0.
    let empty = b"news\x04\0\0\0\0\0\0\0";
    bytes.extend(empty.repeat(1023 - walk(&bytes).len()));
    let module = Reader::new(with_chunk(bytes, b"news", b""))
        .unwrap()
        .load()
        .unwrap();
    assert_eq!(walk(&irpack::to_vec(&module, &lz4).unwrap()).len(), 1024);
    let error = irpack::to_vec(&module, &lz4.codec(Codec::None)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}
