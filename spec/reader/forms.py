"""Section 5.2 of format.md: forms."""

from dataclasses import dataclass
from enum import IntFlag
from functools import cache

from compression import priors_file
from model import BLOB, F64, I64, REF, STR
from primitives import Cursor, require

HIGH_WORD = 0  # a kind
LAST = 4  # a base
CONSTANT = 4  # a size
HOLE_BYTES = [0, 1, 2, 4, 0]  # by size


class Trait(IntFlag):
    TYPED = 1 << 3
    VALUE = 1 << 4
    TEXT = 1 << 5
    PARENT = 1 << 6
    LIST = 1 << 7
    SCOPE = 1 << 8


@dataclass
class Lane:
    place: int
    kind: int
    base: int
    size: int
    constant: int


@dataclass
class Form:
    op: int
    traits: Trait
    lanes: list[Lane]
    context: int

    def takes_type_from_shape(self) -> bool:
        return Trait.TYPED in self.traits and self.lanes[0].size == CONSTANT


def read_form(stream: Cursor) -> Form:
    op, traits = stream.varint(16), stream.varint(9)
    first = 0 if traits & Trait.TYPED else 1
    lanes = [_read_lane(stream, place) for place in range(first, traits % 8 + 1)]
    kinds = [lane.kind for lane in lanes]
    for before, kind in zip([REF, *kinds], [*kinds, REF]):
        require((before in (I64, F64)) == (kind == HIGH_WORD), "low and high lanes do not pair")
    context = stream.uint(1) if any(lane.base == LAST for lane in lanes) else 0
    require(context < 64, "a context is not below 64")
    return Form(op, Trait(traits & ~7), lanes, context)


def _read_lane(stream: Cursor, place: int) -> Lane:
    kind, rest = divmod(stream.uint(1), 32)
    base, size = divmod(rest, 5)
    require(base <= 4, "a lane's base is not 0 to 4")
    require(kind not in (STR, BLOB), "a lane has kind 4 or 5")
    if place == 0:
        require(kind == REF, "lane 0 is not a reference")
        require((base, size) != (LAST, CONSTANT), "lane 0 has base 4 and size 4")
    constant = stream.varint(24) if place > 0 and size == CONSTANT else 0
    return Lane(place, kind, base, size, constant)


@cache
def prior_forms(priors: int) -> list[Form]:
    stream = Cursor(priors_file(priors, "forms"), "priors")
    forms = []
    while stream.left():
        forms.append(read_form(stream))
    return forms
