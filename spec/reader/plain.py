"""Section 4 of format.md: plain instruction pages."""

from container import Page
from model import BLOB, F64, I64, REF, STR, U32, Instruction, Operand, Walk
from primitives import Cursor, records, require, u32s

FIXED_LAYOUTS = {
    0: [],
    1: [REF],
    2: [REF, REF],
    3: [REF, U32],
    5: [STR],
    6: [STR, STR],
    7: [U32],
    8: [F64],
    9: [I64],
}
REFERENCES, LONG, PACKED = 4, 10, 0x8000


def first_layout(kinds: list[int]) -> int:
    for layout, fixed in FIXED_LAYOUTS.items():
        if kinds == fixed:
            return layout
    if set(kinds) == {REF}:
        return REFERENCES
    if len(kinds) <= 5:
        return PACKED + sum(kind << 3 * place for place, kind in enumerate(kinds))
    return LONG


class PlainPages:
    """Reads the pages of one module, in order: offsets count from the start of their chunks."""

    def __init__(self, has_ids: bool) -> None:
        self.has_ids = has_ids
        self.next_word = self.next_string = self.next_byte = 0

    def read(self, page: Page, walk: Walk) -> dict[int, Instruction]:
        self.external = Cursor(page.slices[4], "SLeo")
        self.ends = Cursor(page.slices[7], "SLse")
        self.strings = Cursor(page.slices[8], "SLst")
        # Each of these is a pair: for heads, and for descendants.
        rows = [Cursor(data, "SLin") for data in page.slices[0:2]]
        runs = [records(data, 3, "SLcr")[::-1] for data in page.slices[2:4]]
        ids = [Cursor(data, "SLid") for data in page.slices[5:7]]

        instructions = {}
        for _ in range(page.counts[0] + page.counts[1]):
            side = walk.in_body()
            index = walk.next_index()
            op, layout, result_type = rows[side].uint(2), rows[side].uint(2), rows[side].uint(4)
            instructions[index] = Instruction(
                op=op,
                type=result_type,
                id=ids[side].uint(4) if self.has_ids else 0,
                operands=self._operands(layout, rows[side].take(8)),
                children=_children(index, runs[side], walk),
            )
        require(not any(runs), "a child run is out of order or belongs to no instruction")
        for cursor in [*rows, *ids, self.external, self.ends, self.strings]:
            cursor.finish()
        return instructions

    def _operands(self, layout: int, payload: bytes) -> list[Operand]:
        offset, count = u32s(payload, "payload")
        start = self.external.at
        kinds = self._kinds(layout, count)
        require(all(REF <= kind <= F64 for kind in kinds), "an operand's kind is not 1 to 7")
        require(layout == first_layout(kinds), "a layout is not the first that fits")
        sizes = [8 if kind in (I64, F64) else 4 for kind in kinds]
        if sum(sizes) <= 8:
            require(not any(payload[sum(sizes) :]), "a word that is left in a payload is not 0")
            words = Cursor(payload, "payload")
        else:
            require(offset == self.next_word, "external words do not follow the previous ones")
            require(count == len(kinds), "the number of operands is not the layout's")
            words = self.external
        operands = [self._operand(kind, words.uint(size)) for kind, size in zip(kinds, sizes)]
        self.next_word += (self.external.at - start) // 4
        return operands

    def _kinds(self, layout: int, count: int) -> list[int]:
        if layout in FIXED_LAYOUTS:
            return FIXED_LAYOUTS[layout]
        if layout == REFERENCES:
            require(4 * count <= self.external.left(), "SLeo: ends too soon")
            return [REF] * count
        if layout == LONG:
            packed = self.external.take((count + 7) // 8 * 4)
            kinds = [kind for byte in packed for kind in (byte & 15, byte >> 4)]
            require(not any(kinds[count:]), "the kinds are not followed by zeros")
            return kinds[:count]
        require(layout >= PACKED, "unknown layout")
        digits = layout - PACKED
        return [digits >> shift & 7 for shift in range(0, digits.bit_length(), 3)]

    def _operand(self, kind: int, word: int) -> Operand:
        if kind not in (STR, BLOB):
            return kind, word
        require(word == self.next_string, "a string does not take the next entry of SLse")
        start, self.next_byte = self.next_byte, self.ends.uint(4)
        require(start <= self.next_byte, "the ends of strings decrease")
        self.next_string += 1
        return kind, self.strings.take(self.next_byte - start)


def _children(index: int, runs: list[tuple[int, ...]], walk: Walk) -> range:
    """Takes the instruction's run, if it has one, from the runs that are left, last first."""
    stated = range(0)
    if runs and runs[-1][0] == index:
        _, first, count = runs.pop()
        require(count >= 1, "a child run is empty")
        stated = range(first, first + count)
    children = walk.children(index, 0 if index == 1 else len(stated))
    require(stated == children, "a child run is not the one that the walk gives")
    return children
