//! Writes fossil IR.

use super::blob::{MAGIC, ROOT_POINTER};
use super::schema::{Node, Present};
use super::{
    BLOB_LIT, BOOL_LIT, FLOAT_LIT, Header, INT_LIT, PTR_LIT, SERIALIZATION_VERSION, STRING_LIT,
};
use crate::slang::bytes::Put;
use crate::slang::tree::{Tree, unfit};
use crate::{Inst, InstId, Operand, Result};

/// Appends the blob of the IR module at `root`.
pub(in crate::slang) fn write(
    out: &mut Vec<u8>,
    tree: &mut Tree<'_>,
    root: InstId,
    header: Header<'_>,
) -> Result<()> {
    let (mut order, mut stack) = (Vec::new(), vec![root]);
    while let Some(id) = stack.pop() {
        order.push(id);
        stack.extend(tree.children(id).rev());
    }
    tree.number(order);

    let mut blob = Appender {
        base: out.len(),
        out,
    };
    blob.out.extend(MAGIC);
    blob.out.extend([0; 16]);
    let root = blob.start(blob.base + ROOT_POINTER, Some(0), 8);
    blob.out.u64(SERIALIZATION_VERSION);
    blob.out.extend([0; 8]);
    blob.string(root + 8, header.compiler);
    let module = blob.start(root + 12, None, 8);
    blob.out.u64(0);
    blob.out.u64(header.module_version);
    blob.out.extend([0; 28]);
    if let Some(name) = header.name {
        blob.string(module, name);
    }
    let present = write_arrays(&mut blob, module + 16, tree, header)?;
    blob.start(root - 4, None, 4);
    Node::root(&present).write(blob.out, &mut Vec::new());
    Ok(())
}

/// Writes the seven arrays, whose pointers are at `pointers`.
fn write_arrays(
    blob: &mut Appender<'_>,
    pointers: usize,
    tree: &Tree<'_>,
    header: Header<'_>,
) -> Result<Present> {
    let order = tree.order();
    let count = order.len();
    let insts = blob.zeros(pointers, Some(count), 4, 8 * count);
    let child_counts = blob.zeros(pointers + 4, Some(count), 8, 8 * count);
    let loc_cells = header.loc_cells || order.iter().any(|&id| tree.loc(id) != 0);
    let cells = blob.out.len();
    if loc_cells {
        order.iter().for_each(|&id| blob.out.u32(tree.loc(id)));
    }
    let locs = blob.zeros(pointers + 8, Some(count), 4, 4 * count);
    if loc_cells {
        let to_cell = (cells.wrapping_sub(locs) as u32).to_le_bytes();
        blob.out[locs..].as_chunks_mut().0.fill(to_cell);
    }

    let mut values = Values::default();
    let references = blob.start(pointers + 12, Some(0), 8);
    let out = &mut *blob.out;
    for (at, &id) in order.iter().enumerate() {
        let inst = tree.module.at(id);
        let count = match inst.plain_operands() {
            Some(operands) => write_operands(out, tree, inst, operands, &mut values)?,
            None => write_operands(out, tree, inst, inst.operands(), &mut values)?,
        };
        out.set_u32(insts + 8 * at, inst.op().0.into());
        out.set_u32(insts + 8 * at + 4, count as u32);
        out.set_u32(child_counts + 8 * at, tree.child_count(id) as u32);
    }
    out.set_u32(references - 4, ((out.len() - references) / 8) as u32);
    Ok(Present {
        name: header.name.is_some(),
        loc_cells,
        strings: blob.array(pointers + 16, &values.string_lengths, 8),
        string_bytes: blob.array(pointers + 20, &values.string_bytes, 1),
        literals: blob.array(pointers + 24, &values.literals, 8),
    })
}

/// Appends the type and the references of `inst`, and tells how many the latter are.
#[inline(always)]
fn write_operands<'a>(
    out: &mut Vec<u8>,
    tree: &Tree<'_>,
    inst: Inst<'_>,
    mut operands: impl ExactSizeIterator<Item = Operand<'a>>,
    values: &mut Values,
) -> Result<usize> {
    let index = |target| {
        tree.reference(target)
            .map(|number| u64::from(number).wrapping_sub(1))
    };
    let count = operands.len().checked_sub(has_value(inst).into());
    let count = count.ok_or_else(|| unfit(inst.id(), "fossil"))?;
    out.u64(index(inst.ty())?);
    for operand in operands.by_ref().take(count) {
        let Operand::Ref(target) = operand else {
            return Err(unfit(inst.id(), "fossil"));
        };
        out.u64(index(target)?);
    }
    if let Some(value) = operands.next() {
        values.push(inst, value)?;
    }
    Ok(count)
}

#[inline]
fn has_value(inst: Inst<'_>) -> bool {
    matches!(
        inst.op().0,
        BOOL_LIT | INT_LIT | FLOAT_LIT | PTR_LIT | STRING_LIT | BLOB_LIT
    )
}

#[derive(Default)]
struct Values {
    string_lengths: Vec<u8>,
    string_bytes: Vec<u8>,
    literals: Vec<u8>,
}

impl Values {
    fn push(&mut self, inst: Inst<'_>, value: Operand<'_>) -> Result<()> {
        match (inst.op().0, value) {
            (BOOL_LIT | INT_LIT | PTR_LIT, Operand::U32(value)) => self.literals.u64(value.into()),
            (BOOL_LIT | INT_LIT | PTR_LIT, Operand::I64(value)) => self.literals.u64(value as u64),
            (FLOAT_LIT, Operand::F64(value)) => self.literals.u64(value.to_bits()),
            (STRING_LIT | BLOB_LIT, Operand::Str(bytes) | Operand::Blob(bytes)) => {
                self.string_lengths.u64(bytes.len() as u64);
                self.string_bytes.extend_from_slice(bytes);
            }
            _ => return Err(unfit(inst.id(), "fossil")),
        }
        Ok(())
    }
}

/// Appends pieces to a blob that starts at `base` in `out`. Places are offsets in `out`.
struct Appender<'a> {
    out: &'a mut Vec<u8>,
    base: usize,
}

impl Appender<'_> {
    /// Starts a piece on a `boundary`, after its `prefix`, and aims the `pointer` at it.
    fn start(&mut self, pointer: usize, prefix: Option<usize>, boundary: usize) -> usize {
        let least = self.out.len() - self.base + prefix.map_or(0, |_| 4);
        let start = self.base + least.next_multiple_of(boundary);
        self.out.resize(start, 0);
        if let Some(prefix) = prefix {
            self.out.set_u32(start - 4, prefix as u32);
        }
        self.out.set_u32(pointer, (start - pointer) as u32);
        start
    }

    /// Like [`start`](Self::start), and writes `len` zeros for the caller to overwrite.
    fn zeros(
        &mut self,
        pointer: usize,
        prefix: Option<usize>,
        boundary: usize,
        len: usize,
    ) -> usize {
        let start = self.start(pointer, prefix, boundary);
        self.out.resize(start + len, 0);
        start
    }

    fn string(&mut self, pointer: usize, text: &[u8]) {
        self.start(pointer, Some(text.len()), 4);
        self.out.extend_from_slice(text);
        self.out.push(0);
    }

    /// Writes an array unless it is empty, and tells whether it did.
    fn array(&mut self, pointer: usize, bytes: &[u8], stride: usize) -> bool {
        if !bytes.is_empty() {
            self.start(pointer, Some(bytes.len() / stride), stride.max(4));
            self.out.extend_from_slice(bytes);
        }
        !bytes.is_empty()
    }
}
