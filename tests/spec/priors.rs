//! The files of the priors, which are part of the format.

use crate::common;

#[test]
fn the_files_are_those_that_the_format_states() {
    let page = include_str!("../../spec/format.md").replace(',', "");
    let mut files = 0;
    for entry in std::fs::read_dir("src/codec/priors").unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            let bytes = common::read(&path);
            let (len, sum) = (bytes.len(), crc32fast::hash(&bytes));
            let row = format!("priors/{name}) | {len} | `{sum:08x}` |");
            assert!(page.contains(&row), "format.md lacks: {row}");
            files += 1;
        }
    }
    assert_eq!(files, page.matches("| [`1.").count());
}
