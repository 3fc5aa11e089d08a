"""Section 5 of format.md: coded instruction pages."""

from collections import defaultdict
from itertools import count
from typing import TypeVar

from container import Container, Page
from forms import CONSTANT, HIGH_WORD, HOLE_BYTES, LAST, Form, Trait, prior_forms, read_form
from model import BLOB, F64, I64, REF, STR, Instruction, Operand, Walk
from primitives import WRAP, Cursor, require, sums, unzigzag

T = TypeVar("T")

# A form, and the number for its result type.
Shape = tuple[Form, int]


class CodedPage:
    """One page, cut into its streams."""

    def __init__(self, file: Container, page: Page) -> None:
        stream = Cursor(page.slices[0], "sLin")
        self.shapes = _read_shapes(stream, page.counts[0] + page.counts[1], file.priors)
        forms = [form for form, _ in self.shapes]

        self.imports = _ascending(stream.column(stream.varint()))
        require(all(i <= file.count for i in self.imports), "an import is no instruction")
        values = sum(Trait.VALUE in form.traits for form in forms)
        ids = _ascending(stream.column(values if file.has_ids else 0))
        require(0 not in ids, "an id is 0")
        self.ids = iter(ids)
        holes = sum(HOLE_BYTES[lane.size] for form in forms for lane in form.lanes)
        self.holes = Cursor(stream.take(holes), "holes")
        self.strings = Cursor(stream.take(stream.left()), "strings")

        parents = Cursor(page.slices[1], "sLcr")
        self.child_counts = iter(parents.column(sum(Trait.PARENT in f.traits for f in forms)))
        parents.finish()
        self.lists = Cursor(page.slices[2], "sLeo")

        self.values = list(self.imports)
        self.here = self.scope = len(self.imports)
        self.last: dict[tuple[int, int], int] = defaultdict(int)

    def read(self, walk: Walk) -> dict[int, Instruction]:
        # References may point ahead, so all values are numbered first.
        instructions = {}
        for form, _ in self.shapes:
            index = walk.next_index()
            children = next(self.child_counts) + 1 if Trait.PARENT in form.traits else 0
            instructions[index] = Instruction(form.op, children=walk.children(index, children))
            if Trait.VALUE in form.traits:
                self.values.append(index)
                instructions[index].id = next(self.ids, 0)

        for instruction, (form, type_number) in zip(instructions.values(), self.shapes):
            operands = self._lanes(form, type_number)
            if Trait.TYPED in form.traits:
                instruction.type = operands.pop(0)[1]
            instruction.operands += operands
            if Trait.VALUE in form.traits:
                self.here += 1
            if Trait.SCOPE in form.traits:
                self.scope = self.here
            if Trait.TEXT in form.traits:
                instruction.operands.append((STR, self.strings.text()))
            if Trait.LIST in form.traits:
                instruction.operands += self._list()
        self.strings.finish()
        self.lists.finish()
        return instructions

    def _resolve(self, value: int) -> int:
        require(value < len(self.values), "a reference is no value number")
        return self.values[value]

    def _lanes(self, form: Form, type_number: int) -> list[tuple[int, int]]:
        operands: list[tuple[int, int]] = []
        for lane in form.lanes:
            if lane.size == CONSTANT:
                number = lane.constant if lane.place else type_number
            else:
                number = self.holes.uint(HOLE_BYTES[lane.size])
            slot = form.context, lane.place
            by_base = [
                number,
                self.scope + number,
                self.here - 1 - number,
                self.here + number,
                self.last[slot] + unzigzag(number),
            ]
            word = by_base[lane.base] % WRAP
            if lane.base == LAST:
                self.last[slot] = word
            if lane.kind == HIGH_WORD:
                kind, low = operands.pop()
                operands.append((kind, word << 32 | low))
            else:
                operands.append((lane.kind, self._resolve(word) if lane.kind == REF else word))
        return operands

    def _list(self) -> list[Operand]:
        operands: list[Operand] = []
        previous = self.here
        while True:
            length, rest = divmod(self.lists.varint(64), 16)
            more, kind = divmod(rest, 8)
            for _ in range(length):
                number = self.lists.varint(64 if kind in (I64, F64) else 32)
                if kind == 0:
                    operands.append((REF, self._resolve(number)))
                elif kind == 1:
                    previous = (previous + unzigzag(number)) % WRAP
                    operands.append((REF, self._resolve(previous)))
                elif kind in (STR, BLOB):
                    operands.append((kind, self.strings.take(number)))
                else:
                    operands.append((kind, number))
            if not more:
                return operands


def _read_shapes(stream: Cursor, instructions: int, priors: int) -> list[Shape]:
    """Reads the first four streams, and gives the shape of each instruction."""
    tokens = stream.column(instructions)
    numbers = stream.column(tokens.count(0))
    priors_forms = prior_forms(priors)
    forms = priors_forms + [read_form(stream) for _ in range(numbers.count(0))]
    shape_forms = _look_up(numbers, forms, len(priors_forms) + 1, "form")
    types = iter(stream.column(sum(form.takes_type_from_shape() for form in shape_forms)))
    shapes = [(form, next(types) if form.takes_type_from_shape() else 0) for form in shape_forms]
    return _look_up(tokens, shapes, 1, "shape")


def _look_up(numbers: list[int], table: list[T], first_new: int, what: str) -> list[T]:
    """The table's entries, numbered from 1, where each 0 names the next from `first_new` on."""
    require(all(number <= len(table) for number in numbers), f"a {what} does not exist")
    new = count(first_new)
    return [table[(number or next(new)) - 1] for number in numbers]


def _ascending(numbers: list[int]) -> list[int]:
    return sums(1 + unzigzag(number) for number in numbers)
