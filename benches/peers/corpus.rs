//! The SPIR-V files to measure on: `$IRPACK_CORPUS/spirv/GROUP/**/*.spv`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use irpack::Options;
use walkdir::WalkDir;

use crate::Result;

const UNSEEN: &str = "unseen-";

pub struct Corpus {
    /// There is at least one, and each has a file.
    pub groups: Vec<Group>,
    /// Which priors the options of the groups and files name.
    pub priors: &'static str,
}

pub struct Group {
    pub name: String,
    pub files: Vec<File>,
    /// The default options for a pack of all its files.
    pub options: Options,
    /// Its row of `peers.tsv`, if that describes these files.
    pub peers: BTreeMap<String, usize>,
}

pub struct File {
    /// Its path below the group's folder.
    pub name: String,
    pub bytes: Vec<u8>,
    /// The default options for this file.
    pub options: Options,
    zstd19: OnceLock<Vec<u8>>,
}

impl Corpus {
    pub fn from_env() -> Result<Self> {
        let root = std::env::var_os("IRPACK_CORPUS")
            .ok_or("set IRPACK_CORPUS to a folder that holds spirv/GROUP/*.spv")?;
        Ok(Self {
            groups: groups(Path::new(&root))?,
            priors: "the built-in ones, which may have been trained on these files \
                     (--features train holds them out)",
        })
    }

    /// Adds the groups of `$IRPACK_UNSEEN`, which always get the built-in priors.
    pub fn with_unseen(mut self) -> Result<Self> {
        if let Some(root) = std::env::var_os("IRPACK_UNSEEN") {
            for mut group in groups(Path::new(&root))? {
                group.name.insert_str(0, UNSEEN);
                self.groups.push(group);
            }
        }
        Ok(self)
    }

    /// The files of the corpus itself, with their groups.
    pub fn files(&self) -> impl Iterator<Item = (&Group, &File)> {
        let groups = self.groups.iter().filter(|it| !it.is_unseen());
        groups.flat_map(|group| group.files.iter().map(move |file| (group, file)))
    }

    /// Makes any number of different small modules: the smallest files, with their number as the
    /// generator word.
    pub fn small_modules(&self) -> impl Fn(u32) -> Vec<u8> + Sync {
        let mut files = Vec::from_iter(self.files().map(|(_, file)| file));
        files.sort_by_key(|file| file.bytes.len());
        files.truncate(files.len().div_ceil(16));
        move |number| {
            let mut bytes = files[number as usize % files.len()].bytes.clone();
            bytes[8..12].copy_from_slice(&number.to_le_bytes());
            bytes
        }
    }
}

impl Group {
    fn read(folder: &Path, table: &str) -> Result<Self> {
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "spv") {
                let name = path.strip_prefix(folder)?.to_string_lossy();
                files.push(File {
                    name: name.replace('\\', "/"),
                    bytes: fs::read(&path)?,
                    options: Options::default(),
                    zstd19: OnceLock::new(),
                });
            }
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let mut group = Self {
            peers: row(table, &name),
            name: name.replace(char::is_whitespace, "_"),
            files,
            options: Options::default(),
        };
        if group.peers.get("raw") != Some(&group.size()) {
            group.peers.clear();
        }
        Ok(group)
    }

    /// Whether it is from `$IRPACK_UNSEEN`.
    pub fn is_unseen(&self) -> bool {
        self.name.starts_with(UNSEEN)
    }

    /// The summed size of its files.
    pub fn size(&self) -> usize {
        self.files.iter().map(|file| file.bytes.len()).sum()
    }
}

impl File {
    /// The file as a Zstandard frame of level 19.
    pub fn zstd19(&self) -> &[u8] {
        let compress = || zstd::bulk::compress(&self.bytes, 19).expect("any bytes compress");
        self.zstd19.get_or_init(compress)
    }
}

/// The whole numbers in a group's row, by the names of their columns.
fn row(table: &str, group: &str) -> BTreeMap<String, usize> {
    let mut rows = table.lines().map(|line| line.split('\t'));
    let columns = rows.next().into_iter().flatten();
    let cells = rows.find(|cells| cells.clone().next() == Some(group));
    (columns.zip(cells.into_iter().flatten()))
        .filter_map(|(column, cell)| Some((column.to_owned(), cell.parse().ok()?)))
        .collect()
}

pub fn groups(root: &Path) -> Result<Vec<Group>> {
    let folder = root.join("spirv");
    let table = match fs::read_to_string(folder.join("peers.tsv")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        table => table?,
    };
    let mut groups = Vec::new();
    let entries = WalkDir::new(&folder).min_depth(1).max_depth(1);
    for entry in entries.follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_dir() {
            groups.push(Group::read(entry.path(), &table)?);
        }
    }
    groups.retain(|group| !group.files.is_empty());
    if groups.is_empty() {
        return Err(format!("no folder in {} has .spv files", folder.display()).into());
    }
    Ok(groups)
}
