//! Turns a page of the model's tables into a flat page, and back.

use foldhash::{HashMap, HashSet};

use super::field::{self, Field, Tag};
use crate::codec::page::{SLACK, Setting, Slices};
use crate::codec::stretch::Stretch;
use crate::codec::tree::{self, Tree};
use crate::format::bytes::{Cursor, put_varint};
use crate::ir::layout::Kind;
use crate::ir::tables::Tables;
use crate::ir::{Inst, InstId, Op};
use crate::{Error, Result};

/// The flat page of some instructions.
pub(crate) fn write(page: &Stretch<'_>) -> Vec<u8> {
    let ids = page.stream().flat_map(|(_, range)| range);
    let insts: Vec<_> = ids.filter_map(|id| page.tables.get(id)).collect();
    let names = names(page.tables, &insts);
    let (mut taken, mut by_index) = (HashSet::default(), HashMap::default());
    for (inst, &name) in insts.iter().zip(&names) {
        if name != 0 && taken.insert(name) {
            by_index.insert(inst.id().get(), name);
        }
    }
    let reference = |index: u32, [by_name, otherwise]: [Tag; 2]| match by_index.get(&index) {
        Some(&name) => Field::new(by_name, name),
        None => Field::new(otherwise, index),
    };

    let mut out = Vec::new();
    for (inst, name) in insts.into_iter().zip(names) {
        put_varint(&mut out, field::number_of(Some(inst.op().0)));
        let mut operands = inst.operands();
        while let Some((kind, bits)) = operands.next_raw() {
            let mut field = Field::new(Tag::ALL[kind as usize], bits);
            if kind == Kind::Ref {
                field = reference(bits as u32, [Tag::RefByName, Tag::RefByIndex]);
            } else if kind.is_bytes() {
                field.bytes = page.tables.pools.string(bits as u32);
            }
            field.write(&mut out);
        }
        // The type comes after the operands, from which it mostly follows.
        if let Some(ty) = inst.ty() {
            reference(ty.get(), [Tag::TypeByName, Tag::TypeByIndex]).write(&mut out);
        }
        if name != 0 {
            Field::new(Tag::Name, name).write(&mut out);
        }
        if inst.id() != InstId::ROOT && !inst.children().is_empty() {
            Field::new(Tag::Children, inst.children().len() as u32).write(&mut out);
        }
        Field::default().write(&mut out);
    }
    put_varint(&mut out, field::number_of(None));
    out
}

/// The name of each instruction, or 0. Without ids, those are counted whose op the page refers to.
fn names(tables: &Tables<'_>, insts: &[Inst<'_>]) -> Vec<u32> {
    if tables.has_ids() {
        let id = |inst: &Inst<'_>| inst.original_id().map_or(0, u32::from);
        return insts.iter().map(id).collect();
    }
    let targets = insts.iter().flat_map(|inst| inst.references());
    let ops: HashSet<_> = targets
        .filter_map(|id| Some(tables.get(id)?.op()))
        .collect();
    let mut last = 0;
    let name = |inst: &Inst<'_>| {
        let is_named = u32::from(ops.contains(&inst.op()));
        last += is_named;
        last * is_named
    };
    insts.iter().map(name).collect()
}

/// Checks a flat page, and appends it to `tables`, whose spans must end where it starts.
/// The root's child run is the caller's to add.
pub(crate) fn append_to(
    [padded, children, lists]: Slices<&[u8]>,
    setting: &Setting,
    tables: &mut Tables<'_>,
) -> Result<()> {
    Cursor(children).finish()?;
    Cursor(lists).finish()?;
    let bytes = &padded[..padded.len() - SLACK];
    let (tree, names) = outline(bytes, setting)?;
    let stream = || tree.stream().flatten().flatten().zip(&names);
    let mut by_name = HashMap::default();
    for (id, &name) in stream().filter(|(_, name)| **name != 0) {
        by_name.entry(name).or_insert(id.get());
    }
    let target = |Field { tag, number, .. }: Field<'_>| {
        let index = match tag.is_index() {
            true => (number <= setting.insts.into()).then_some(number as u32),
            false => by_name.get(&(number as u32)).copied(),
        };
        index.ok_or_else(|| Error::malformed("a reference goes to no instruction"))
    };

    let (mut input, mut kinds, mut words) = (Cursor(bytes), Vec::new(), Vec::new());
    for (id, &name) in stream() {
        let (op, mut ty) = (field::read_op(&mut input)?.unwrap_or_default(), 0);
        while let Some(field) = Field::next(&mut input)? {
            let (kind, bits) = match field.tag {
                Tag::End | Tag::Name | Tag::Children => continue,
                Tag::TypeByIndex | Tag::TypeByName => {
                    ty = target(field)?;
                    continue;
                }
                Tag::RefByIndex | Tag::RefByName => (Kind::Ref, target(field)?.into()),
                Tag::Str => (Kind::Str, tables.pools.push_string(field.bytes).into()),
                Tag::Blob => (Kind::Blob, tables.pools.push_string(field.bytes).into()),
                Tag::U32 => (Kind::U32, field.number),
                Tag::Word => (Kind::Word, field.number),
                Tag::I64 => (Kind::I64, field.number),
                Tag::F64 => (Kind::F64, field.number),
            };
            kinds.push(kind);
            words.extend(&[bits as u32, (bits >> 32) as u32][..kind.words()]);
        }
        let record = tables.pools.push_record(Op(op), ty, &kinds, &words);
        kinds.clear();
        words.clear();
        let span = match tree.heads.contains(id) {
            true => &mut tables.heads,
            false => &mut tables.bodies,
        };
        span.records.to_mut().push(record);
        if setting.has_ids {
            span.ids.to_mut().push(name.into());
        }
    }
    tables.heads.runs.to_mut().extend(&tree.head_runs);
    tables.bodies.runs.to_mut().extend(&tree.body_runs);
    Ok(())
}

/// The tree of a page, and the name of each of its instructions, or 0.
fn outline(bytes: &[u8], setting: &Setting) -> Result<(Tree, Vec<u32>)> {
    let (mut input, mut names, mut parents) = (Cursor(bytes), Vec::new(), Vec::new());
    while field::read_op(&mut input)?.is_some() {
        let (mut name, mut children) = (0, 0);
        while let Some(field) = Field::next(&mut input)? {
            match field.tag {
                Tag::Name => name = field.number as u32,
                Tag::Children => children = field.number as u32,
                _ => {}
            }
        }
        if children != 0 {
            parents.push((names.len() as u32, children));
        }
        names.push(name);
    }
    input.finish()?;
    let tree = Tree::walk(setting.start, setting.end, parents.into_iter())?;
    if tree.len() != names.len() {
        return Err(tree::mismatch());
    }
    Ok((tree, names))
}
