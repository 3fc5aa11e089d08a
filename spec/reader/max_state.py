"""Sections 5.1 and 6.1 of max.md: what the model of instructions remembers."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from max_decisions import h
from primitives import WRAP

PENDING, INDEX = range(2)


class Value:
    def __init__(self, name: int, page: "Page | None") -> None:
        self.name, self.page = name, page
        self.class_ = self.identity = self.uses = self.site = self.time = 0
        self.is_head = False
        none = NONE if page else self
        self.type: Value = none
        self.inner: Value = none
        self.twin: Value = none


NONE: Value = Value(0, None)


@dataclass
class Field:
    tag: int = 0
    word: int = 0
    value: Value = NONE
    step: int = 0


class Instruction:
    def __init__(self, code: int) -> None:
        self.code = self.tags = self.content = self.types = self.shape = code
        self.number = 0
        self.first = self.latest = self.type = NONE
        self.fields: list[Field] = []


def leave(values: list[Value], value: Value) -> None:
    if value in values:
        values.remove(value)


def raise_in(values: list[Value], value: Value) -> None:
    leave(values, value)
    values[:] = [value, *values[:63]]


class Page:
    def __init__(self) -> None:
        self.parents: deque[tuple[int, int]] = deque()
        self.last = self.next = self.left = self.greatest = 0
        self.last_pending = self.last_import = self.last_operand = 0
        # By whether it is an index, and the number.
        self.values: dict[tuple[bool, int], Value] = {}
        self.identities: dict[int, Value] = {}
        self.repeats: Counter[int] = Counter()
        self.lists: dict[int, list[Value]] = defaultdict(list)
        self.unused: list[Value] = []

    def parent(self) -> int:
        return h(self.parents[0][0], min(self.parents[0][1], 3)) if self.parents else 0

    def identify(self, value: Value, content: int) -> None:
        value.identity = h(content, self.repeats[content])
        self.repeats[content] += 1
        self.identities[value.identity] = value

    def first_two_unused(self) -> list[Value]:
        return [*self.unused, NONE, NONE][:2]

    def named(self, name: int) -> Value:
        return self.values.get((False, name % WRAP), NONE)

    def here(self, value: Value) -> Value:
        return value if value.page in (None, self) else self.identities.get(value.identity, NONE)

    def _search(self, name: int, fits: Callable[[Value], bool]) -> int:
        names = (name + step for step in range(1, 33))
        return next((n for n in names if fits(self.named(n))), name + 33) % WRAP

    def undefined(self, name: int) -> int:
        return self._search(name, lambda value: value.class_ == PENDING)

    def unknown(self, name: int) -> int:
        return self._search(name, lambda value: value is NONE)

    def pending(self, name: int) -> int | None:
        names = (value.name for value in self.values.values() if value.class_ == PENDING)
        return min((n for n in names if n > name), default=None)

    def first_unused(self) -> Value:
        values = (self.named(self.last + i) for i in range(1, (self.next - self.last) % WRAP))
        return next((v for v in values if v.type is not NONE and not v.uses), NONE)


@dataclass
class State:
    page: Page = field(default_factory=Page)
    # The last is the current one, once its code is known.
    instructions: list[Instruction] = field(default_factory=lambda: [Instruction(0)])
    guide: int = 0
    op_misses: int = WRAP - 1
    misses: int = WRAP - 1
    # o[0] is not used.
    o: list[int] = field(default_factory=lambda: [0] * 7)
    successors: dict[int, int] = field(default_factory=dict)
    series: dict[int, tuple[int, int]] = field(default_factory=dict)
    followers: dict[int, Value] = field(default_factory=dict)
