//! Takes debug information, source text and paths out of a Slang module.

use std::collections::BTreeSet;

use super::container::Tag;
use super::debug::DebugChunks;
use super::debug_insts::DebugInsts;
use super::opcodes::table::{DEBUG_SOURCE, STRING_LIT};
use super::skeleton::{Part, Skeleton};
use super::{SKELETON, export, traces};
use crate::ir::Role;
use crate::{Builder, Error, ErrorKind, Escaped, InstId, Module, Result, Source};

/// The chunk with the digest and all source paths, up to Slang 2025.6.
const HEADER: Tag = *b"Smhd";

/// A chunk with one source path, in later releases.
const PATH: Tag = *b"str ";

/// [`HEADER`] starts with a digest of this size, and the length of the paths that follow.
const DIGEST_BYTES: usize = 20;

/// The result is searched a few times for each path and source text.
const MAX_SOURCES: usize = 4096;

/// The module without its debug instructions, locations, source text and source paths.
///
/// Names stay, as the compiler needs those in the AST to import the module.
///
/// # Errors
///
/// Fails rather than leave something behind: if the opcodes are unknown, if code depends on a debug
/// instruction, or if a path or source text is also in the AST, in a string of the program or in
/// embedded code.
pub fn strip(module: &Module) -> Result<Module> {
    super::require_instructions(module)?;
    let DebugInsts { opcodes, marks } = DebugInsts::of(module)?.ok_or_else(|| {
        refusal("it is from a release of Slang whose debug instructions are not known")
    })?;
    let mut stripped = copy_without(module, &marks)?;
    let attachments = module.attachments.iter();
    for (name, (role, bytes)) in attachments.filter(|(_, (role, _))| *role == Role::Content) {
        stripped.attach(name, *role, &bytes[..]);
    }

    let debug = DebugChunks::of(module)?;
    let mut private = debug.paths()?;
    let sources = module
        .insts()
        .filter(|inst| opcodes.is(inst.op(), DEBUG_SOURCE));
    let literals: BTreeSet<_> = sources.flat_map(|source| source.references()).collect();
    let literals = literals.into_iter().map(|id| module.at(id));
    let strings = literals.filter(|inst| opcodes.is(inst.op(), STRING_LIT));
    private.extend(strings.filter_map(|inst| inst.operand(0)?.bytes()));

    // A part extracted from a module has no container.
    if module.attachment(SKELETON)?.is_none() {
        check_absent(&stripped.tables.pools.string_bytes, private)?;
        return Ok(stripped);
    }
    let skeleton = strip_container(Skeleton::of(module)?, &mut private);
    stripped.attach(SKELETON, Role::Encoding, skeleton);
    check_absent(&export(&stripped)?, private)?;
    Ok(stripped)
}

/// The other instructions, with no locations and attachments.
fn copy_without(module: &Module, doomed: &[bool]) -> Result<Module> {
    let mut builder = Builder::new(module.dialect().clone());
    let mut handles = vec![None, Some(Builder::ROOT)];
    handles.extend(
        doomed[2..]
            .iter()
            .map(|&doomed| (!doomed).then(|| builder.declare())),
    );
    for inst in module.insts() {
        let Some(handle) = handles[inst.id().index()] else {
            continue;
        };
        if let Some(target) = inst.references().find(|target| doomed[target.index()]) {
            let (id, op) = (inst.id(), inst.op().0);
            return Err(refusal(&format!(
                "{id} (opcode {op}) uses the debug instruction {target}"
            )));
        }
        let kept = |id: InstId| handles[id.index()].expect("no target is doomed");
        builder.copy_operation(handle, inst, kept);
        // Each gets its opcode and operands in its own turn, which comes later.
        for child in inst.children().filter_map(|child| handles[child.index()]) {
            builder.define(child, handle, inst.op(), None, &[]);
        }
    }
    builder.finish()
}

/// The encoded skeleton without the debug chunk and without paths, which are added to `paths`.
fn strip_container<'a>(skeleton: Skeleton<'a>, paths: &mut Vec<&'a [u8]>) -> Vec<u8> {
    let digest_only = |part: &Part<'_>| match part {
        Part::Data(HEADER, data) => Some([data.get(..DIGEST_BYTES)?, &[0; 4]].concat()),
        _ => None,
    };
    let headers: Vec<_> = skeleton.parts.iter().map(digest_only).collect();
    let mut parts = Vec::new();
    for (mut part, header) in skeleton.parts.into_iter().zip(&headers) {
        match (&mut part, header) {
            (Part::Debug, _) => continue,
            (Part::Data(PATH, path), _) => {
                paths.push(path);
                continue;
            }
            (Part::Data(tag, data), Some(header)) => {
                paths.extend(
                    data.get(header.len()..)
                        .unwrap_or_default()
                        .split(|&byte| byte == b'\n'),
                );
                parts.push(Part::Data(*tag, header));
                continue;
            }
            (Part::Fossil(header), _) => header.loc_cells = false,
            _ => {}
        }
        parts.push(part);
    }
    Skeleton {
        padding: skeleton.padding,
        parts,
    }
    .encode()
}

fn check_absent(bytes: &[u8], mut private: Vec<&[u8]>) -> Result<()> {
    // A bare word, such as the path "core", is also a name and tells nothing.
    private.retain(|text| text.iter().any(|byte| b"./\\\n;".contains(byte)) && text.len() > 3);
    private.sort_unstable();
    private.dedup();
    if private.len() > MAX_SOURCES {
        return Err(refusal(&format!(
            "it has more than {MAX_SOURCES} source files and paths"
        )));
    }
    match private.iter().find(|text| traces::remain(bytes, text)) {
        Some(text) => Err(refusal(&format!(
            "the path or source text \"{}\" is also in its AST, its strings or embedded code",
            Escaped(&text[..text.len().min(80)])
        ))),
        None => Ok(()),
    }
}

fn refusal(cause: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("the module cannot be stripped: {cause}"),
    )
}
