"""The export of spirv.md: from a module to the bytes of a SPIR-V binary."""

import struct
from collections.abc import Iterator

from model import BLOB, F64, I64, REF, U32, Instruction
from primitives import WRAP, require, u32s
from read_irm import Module

MAGIC = 0x07230203


def export_spirv(module: Module, size: int) -> bytes:
    """The binary, which is refused as soon as it passes `size` bytes."""
    require((module.dialect, module.dialect_version) == ("spirv", 1), "the module is not SPIR-V")
    root = module.instructions[0]
    require(root.op == root.type == root.id == 0, "the root has an op, a type or an id")
    header = [value for kind, value in root.operands if kind == U32]
    require(len(header) == len(root.operands), "an operand of the root is no 32-bit number")
    require(len(header) >= 4 and header[4:] in ([], [1]), "the root's operands are no header")
    order = ">" if header[4:] else "<"
    binary = bytearray(struct.pack(f"{order}5I", MAGIC, *header[:4]))
    for instruction in _after_root(module.instructions):
        words = list(_words(instruction, module.instructions))
        count = 1 + len(words)
        require(count <= 65535, "an instruction has more than 65,535 words")
        binary += struct.pack(f"{order}{count}I", count << 16 | instruction.op, *words)
        require(len(binary) <= size, "a binary is larger than stated")
    return bytes(binary)


def _after_root(instructions: list[Instruction]) -> Iterator[Instruction]:
    """Stream order, without the root."""
    for head in instructions[0].children:
        queue = [head]
        for index in queue:
            yield instructions[index - 1]
            queue.extend(instructions[index - 1].children)


def _words(instruction: Instruction, instructions: list[Instruction]) -> Iterator[int]:
    """All words of an instruction but the first."""

    def id_of(index: int) -> int:
        require(index and instructions[index - 1].id, "a reference is null or its target has no id")
        return instructions[index - 1].id

    if instruction.type:
        yield id_of(instruction.type)
    if instruction.id:
        yield instruction.id
    for kind, value in instruction.operands:
        if isinstance(value, bytes):
            require(kind != BLOB and 0 not in value, "a blob, or a string with a NUL")
            yield from u32s(value + bytes(4 - len(value) % 4), "string")
        elif kind in (I64, F64):
            yield from (value % WRAP, value // WRAP)
        else:
            yield id_of(value) if kind == REF else value
