"""Section 2 of format.md: instructions, and the walk that numbers them."""

from dataclasses import dataclass, field

from primitives import require

REF, U32, WORD, STR, BLOB, I64, F64 = range(1, 8)
KIND_NAMES = dict(enumerate(["ref", "u32", "word", "str", "blob", "i64", "f64"], REF))

# A kind, and bytes for a string or blob or else a number.
Operand = tuple[int, int | bytes]


@dataclass
class Instruction:
    op: int
    type: int = 0
    id: int = 0
    operands: list[Operand] = field(default_factory=list)
    children: range = range(0)


@dataclass
class Attachment:
    name: str
    role: int
    data: bytes


@dataclass
class Walk:
    """The three counters, in a module of so many heads."""

    heads: int
    head: int
    body: int
    child: int

    def in_body(self) -> bool:
        return self.body < self.child

    def next_index(self) -> int:
        if self.in_body():
            self.body += 1
            return self.body - 1
        self.head += 1
        return self.head - 1

    def children(self, index: int, count: int) -> range:
        """The children of an instruction that has `count`, which is 0 for the root."""
        if index == 1:
            require(count == 0, "the root is a parent")
            return range(2, self.heads + 1)
        self.child += count
        return range(self.child - count, self.child)
