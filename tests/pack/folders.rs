//! Packs folders, and unpacks into them.

use std::fs;
use std::path::{Path, PathBuf};

use irpack::pack::{Pack, Report, pack_folder};
use irpack::{ErrorKind, Options};
use tempfile::TempDir;

use crate::{Files, assortment, lost_names, pack, read_folder, write_folder};

/// A folder to pack, a place for its pack, and a place to unpack to.
struct Site {
    root: TempDir,
    input: PathBuf,
    pack: PathBuf,
    output: PathBuf,
}

impl Site {
    fn new(files: &Files) -> Self {
        let root = TempDir::new().unwrap();
        let [input, pack, output] = ["in", "all.irpk", "out"].map(|name| root.path().join(name));
        fs::create_dir(&input).unwrap();
        write_folder(&input, files);
        Self {
            root,
            input,
            pack,
            output,
        }
    }

    fn pack(&self) -> irpack::Result<Report> {
        pack_folder(&self.input, &self.pack, &Options::default(), |_| {})
    }

    fn unpack(&self, names: &[&[u8]]) -> irpack::Result<irpack::pack::Outcome> {
        Pack::open(&self.pack)?.unpack(&self.output, names, |_| {})
    }
}

fn files<const N: usize>(names: [&str; N]) -> Files {
    names.map(|name| (name.into(), name.into())).into()
}

#[test]
fn a_folder_unpacks_identical() {
    let files = assortment();
    let site = Site::new(&files);
    let report = site.pack().unwrap();
    assert_eq!((report.files, report.modules), (files.len() as u64, 28));
    assert!(fs::read(&site.pack).unwrap() == pack(&files, &Options::default()));
    let outcome = site.unpack(&[]).unwrap();
    assert_eq!(
        (outcome.files, outcome.bytes),
        (report.files, report.content_size)
    );
    assert!(read_folder(&site.output) == files);
}

#[test]
fn empty_folders_are_kept() {
    let site = Site::new(&files(["a/file"]));
    fs::create_dir_all(site.input.join("a/b/c")).unwrap();
    assert_eq!(site.pack().unwrap().files, 1);
    assert_eq!(Pack::open(&site.pack).unwrap().len(), 2);
    assert_eq!(site.unpack(&[]).unwrap().files, 1);
    assert!(site.output.join("a/b/c").is_dir());
}

#[test]
fn names_select_files_and_folders() {
    let site = Site::new(&files(["a", "b.txt", "b/1", "b/2/3", "b0", "c"]));
    site.pack().unwrap();
    let error = site.unpack(&[b"a", b"missing"]).unwrap_err();
    assert!(error.kind() == ErrorKind::NotFound && error.message().contains("'missing'"));
    assert!(!site.output.exists());
    assert_eq!(site.unpack(&[b"c", b"b/", b"b/1"]).unwrap().files, 3);
    assert_eq!(read_folder(&site.output), files(["b/1", "b/2/3", "c"]));
}

#[test]
fn a_pack_inside_its_folder_is_left_out() {
    let mut site = Site::new(&files(["a", "sub/all.irpk"]));
    site.pack = site.input.join("sub/../all.irpk");
    site.pack().unwrap();
    let first = fs::read(&site.pack).unwrap();
    assert_eq!(site.pack().unwrap().files, 2);
    assert_eq!(fs::read(&site.pack).unwrap(), first);
}

#[test]
fn wrong_paths_are_named() {
    let site = Site::new(&files(["a"]));
    let [file, missing] = ["a", "missing/x"].map(|name| site.input.join(name));
    for (input, out, at_fault) in [
        (&file, &site.pack, &file),
        (&missing, &site.pack, &missing),
        (&site.input, &missing, &missing),
        (&site.input, &site.input, &site.input),
    ] {
        let error = pack_folder(input, out, &Options::default(), |_| {}).unwrap_err();
        assert_eq!(error.path(), Some(Path::new(at_fault)));
    }
    assert_eq!(read_folder(site.root.path()).len(), 1);
}

#[test]
fn unpacking_replaces_files_and_reports_what_is_in_the_way() {
    let site = Site::new(&files(["a", "b", "c/d"]));
    site.pack().unwrap();
    write_folder(&site.output, &files(["b/kept", "c"]));
    fs::write(site.output.join("a"), "something longer").unwrap();
    assert_eq!(lost_names(&site.unpack(&[]).unwrap()), ["b", "c/d"]);
    assert_eq!(read_folder(&site.output), files(["a", "b/kept", "c"]));
}

#[test]
fn no_entry_replaces_the_pack_itself() {
    // A small pack is read at once, and a large one by need.
    for size in [1, 100_000] {
        let mut files = files(["a", "sub/all.irpk"]);
        files.insert("z".into(), crate::noise(1, size));
        let mut site = Site::new(&files);
        fs::create_dir_all(site.output.join("sub")).unwrap();
        site.pack = site.output.join("sub/../sub/all.irpk");
        site.pack().unwrap();
        files.insert("sub/all.irpk".into(), fs::read(&site.pack).unwrap());
        let outcome = site.unpack(&[]).unwrap();
        assert_eq!(lost_names(&outcome), ["sub/all.irpk"]);
        assert!(outcome.lost[0].error.message().contains("the pack itself"));
        assert!(read_folder(&site.output) == files);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn an_unreadable_file_fails_by_name_and_keeps_the_old_pack() {
        for target in ["nowhere", "."] {
            let site = Site::new(&files(["a"]));
            let link = site.input.join("link");
            symlink(target, &link).unwrap();
            assert_eq!(site.pack().unwrap_err().path(), Some(&*link));
            assert_eq!(fs::read_dir(site.root.path()).unwrap().count(), 1);
            fs::write(&site.pack, "old").unwrap();
            site.pack().unwrap_err();
            assert_eq!(fs::read(&site.pack).unwrap(), b"old");
        }
    }

    #[test]
    fn links_are_followed_and_special_files_skipped() {
        let site = Site::new(&files(["a"]));
        symlink("a", site.input.join("link")).unwrap();
        let pipe = site.input.join("pipe");
        crate::common::run(std::process::Command::new("mkfifo").arg(&pipe));
        assert_eq!(site.pack().unwrap().skipped, [pipe]);
        assert_eq!(Pack::open(&site.pack).unwrap().read("link").unwrap(), b"a");
    }

    #[test]
    fn the_executable_bit_is_kept() {
        let site = Site::new(&files(["data", "run"]));
        fs::set_permissions(site.input.join("run"), PermissionsExt::from_mode(0o4755)).unwrap();
        site.pack().unwrap();
        assert_eq!(site.unpack(&[]).unwrap().files, 2);
        let mode = |name| mode(&site.output.join(name));
        assert_eq!([mode("data") & 0o7100, mode("run") & 0o7100], [0, 0o100]);
    }

    fn set_mode(path: &Path, mode: u32) {
        fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
    }

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o7777
    }

    #[test]
    fn a_replaced_file_keeps_its_permissions_but_for_the_executable_bit() {
        let site = Site::new(&files(["data", "run"]));
        set_mode(&site.input.join("run"), 0o755);
        site.pack().unwrap();
        write_folder(&site.output, &files(["data", "run"]));
        let paths = ["data", "run"].map(|name| site.output.join(name));
        for (old, expected) in [
            (0o600, [0o600, 0o700]),
            (0o440, [0o440, 0o550]),
            (0o666, [0o666, 0o777]),
            (0o4744, [0o644, 0o744]),
        ] {
            paths.iter().for_each(|path| set_mode(path, old));
            assert_eq!(site.unpack(&[]).unwrap().files, 2);
            assert_eq!(paths.each_ref().map(|path| mode(path)), expected);
        }
    }

    #[test]
    fn a_replaced_pack_keeps_its_permissions() {
        let site = Site::new(&files(["a"]));
        site.pack().unwrap();
        for old in [0o600, 0o666] {
            set_mode(&site.pack, old);
            site.pack().unwrap();
            assert_eq!(mode(&site.pack), old);
            let writer = irpack::pack::Writer::new(&Options::default()).unwrap();
            writer.save(&site.pack).unwrap();
            assert_eq!(mode(&site.pack), old);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn names_need_not_be_utf8() {
        let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff\\\n");
        let site = Site::new(&Files::new());
        fs::write(site.input.join(name), "x").unwrap();
        site.pack().unwrap();
        assert_eq!(site.unpack(&[b"\xff\\\n"]).unwrap().files, 1);
        assert_eq!(fs::read(site.output.join(name)).unwrap(), b"x");
    }

    #[test]
    fn links_in_the_folder_lead_nothing_out_of_it() {
        let site = Site::new(&files(["absolute/x", "file", "hard", "relative/new/x"]));
        site.pack().unwrap();
        let outside = site.root.path().join("outside");
        write_folder(&outside, &files(["kept"]));
        fs::create_dir(&site.output).unwrap();
        symlink(&outside, site.output.join("absolute")).unwrap();
        symlink("../outside", site.output.join("relative")).unwrap();
        symlink("../outside/kept", site.output.join("file")).unwrap();
        fs::hard_link(outside.join("kept"), site.output.join("hard")).unwrap();

        let outcome = site.unpack(&[]).unwrap();
        assert_eq!(lost_names(&outcome), ["absolute/x", "relative/new/x"]);
        for lost in outcome.lost {
            assert!(
                lost.error
                    .message()
                    .contains("a link leads outside the folder")
            );
        }
        assert_eq!(read_folder(&site.output), files(["file", "hard"]));
        assert_eq!(read_folder(&outside), files(["kept"]));
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    }
}
