//! Functions and their blocks, any number of which can be open at once.

use super::{Builder, Id, Ty, is_variable};
use crate::spirv::enums::{FunctionControl, StorageClass};
use crate::spirv::op;
use crate::spirv::output::describe;
use crate::spirv::query::ends_block;
use crate::{Error, Op, Operand, Result};

/// A function in a [`Builder`]. Without blocks, it is the declaration of an imported one.
#[derive(Clone, Debug)]
pub struct Function {
    id: Id,
    index: usize,
    parameters: Vec<Id>,
}

impl Function {
    /// The id by which it is called.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The ids of its parameters.
    pub fn parameters(&self) -> &[Id] {
        &self.parameters
    }
}

/// A block in a [`Builder`]. As an operand, it is its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    label: Id,
    index: usize,
}

impl From<Block> for Id {
    fn from(block: Block) -> Self {
        block.label
    }
}

impl From<Block> for Operand<'_, Id> {
    fn from(block: Block) -> Self {
        block.label.into()
    }
}

#[derive(Clone, Debug)]
pub(super) struct FunctionDraft {
    id: Id,
    /// The `OpFunction` and its parameters.
    header: Vec<u32>,
    variables: Vec<u32>,
    blocks: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct BlockDraft {
    label: Id,
    function: usize,
    /// The `OpLabel`, then each `OpPhi`.
    leaders: Vec<u32>,
    rest: Vec<u32>,
    is_ended: bool,
}

/// Functions.
impl Builder {
    /// Starts a function that returns `result`.
    pub fn function(
        &mut self,
        result: Ty,
        parameters: &[Ty],
        control: FunctionControl,
    ) -> Function {
        let signature = self.type_function(result, parameters);
        let id = self.declare();
        let operands = [Operand::U32(control.0), signature.into()];
        let mut header = self.encode(op::FUNCTION, Some(result), Some(id), &operands);
        let parameters = parameters.iter().map(|&ty| {
            let id = self.declare();
            header.extend(self.encode(op::FUNCTION_PARAMETER, Some(ty), Some(id), &[]));
            id
        });
        let parameters = parameters.collect();
        let index = self.functions.len();
        self.functions.push(FunctionDraft {
            id,
            header,
            variables: Vec::new(),
            blocks: Vec::new(),
        });
        Function {
            id,
            index,
            parameters,
        }
    }

    /// Adds a block after the function's others. The first is its entry; each must come before
    /// those that it dominates.
    pub fn block(&mut self, function: &Function) -> Block {
        let (label, index) = (self.declare(), self.blocks.len());
        let leaders = self.encode(op::LABEL, None, Some(label), &[]);
        let draft = self.functions.get_mut(function.index);
        match draft.filter(|draft| draft.id == function.id) {
            Some(draft) => draft.blocks.push(index),
            None => self.fail("a function comes from another builder".into()),
        }
        self.blocks.push(BlockDraft {
            label,
            function: function.index,
            leaders,
            rest: Vec::new(),
            is_ended: false,
        });
        Block { label, index }
    }

    /// Appends an instruction with a result to `block`.
    ///
    /// An `OpPhi` goes to the start of the block, and an `OpVariable` to that of the function, so
    /// both may come even after the block has ended.
    pub fn push(&mut self, block: Block, op: Op, ty: Ty, operands: &[Operand<'_, Id>]) -> Id {
        let id = self.declare();
        self.push_as(id, block, op, ty, operands);
        id
    }

    /// Like [`push`](Self::push), with a [declared](Self::declare) id.
    pub fn push_as(&mut self, id: Id, block: Block, op: Op, ty: Ty, operands: &[Operand<'_, Id>]) {
        let words = self.encode(op, Some(ty), Some(id), operands);
        self.append(block, op, words);
    }

    /// Appends an instruction without a result to `block`, such as the branch that ends it.
    pub fn push_void(&mut self, block: Block, op: Op, operands: &[Operand<'_, Id>]) {
        let words = self.encode(op, None, None, operands);
        self.append(block, op, words);
    }

    /// A variable of the function that `block` is in, whose type is a pointer to `pointee`.
    pub fn local(&mut self, block: Block, pointee: Ty) -> Id {
        let pointer = self.type_pointer(StorageClass::FUNCTION, pointee);
        let storage = Operand::U32(StorageClass::FUNCTION.0);
        self.push(block, op::VARIABLE, pointer, &[storage])
    }

    fn append(&mut self, block: Block, op: Op, words: Vec<u32>) {
        let draft = self.blocks.get_mut(block.index);
        let draft = draft.filter(|draft| draft.label == block.label);
        let Some(draft) = draft.filter(|draft| draft.function < self.functions.len()) else {
            return self.fail("a block comes from another builder".into());
        };
        if op == op::PHI {
            draft.leaders.extend(words);
        } else if is_variable(op) {
            self.functions[draft.function].variables.extend(words);
        } else if std::mem::replace(&mut draft.is_ended, ends_block(op)) {
            let (name, label) = (describe(op, None::<u32>), block.label.get());
            self.fail(format!("{name} comes after the end of the block %{label}"));
        } else {
            draft.rest.extend(words);
        }
    }

    /// Appends the declarations, then the definitions.
    pub(super) fn write_functions(&mut self, words: &mut Vec<u32>) -> Result<()> {
        self.functions
            .sort_by_key(|function| !function.blocks.is_empty());
        for function in &mut self.functions {
            words.extend(&function.header);
            for block in function.blocks.iter().map(|&index| &self.blocks[index]) {
                if !block.is_ended {
                    let label = block.label.get();
                    let message = format!("the block %{label} does not end in a branch or return");
                    return Err(Error::invalid(message));
                }
                words.extend(&block.leaders);
                words.append(&mut function.variables);
                words.extend(&block.rest);
            }
            words.push(1 << 16 | u32::from(op::FUNCTION_END.0));
        }
        Ok(())
    }
}
