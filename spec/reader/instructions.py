"""Section 3.3 of format.md: the pages of instructions, joined."""

from dataclasses import replace

from coded import CodedPage
from compression import MAX, NONE
from container import Container
from flat import read_flat_page
from model import REF, Instruction, Walk
from plain import PlainPages
from primitives import require


def read_instructions(file: Container) -> list[Instruction]:
    """All instructions, in the order of their indices."""
    walk = Walk(file.heads, head=1, body=file.heads + 1, child=file.heads + 1)
    plain = PlainPages(bool(file.has_ids))
    found: dict[int, Instruction] = {}
    for page in file.pages("instructions"):
        heads, descendants, children = page.counts
        require(heads + descendants > 0, "a page holds no instruction")
        if walk.in_body():
            require(heads == 0, "a page starts in a body and has heads")
        else:
            require(heads > 0, "a page starts outside a body and has no head")
        end = replace(
            walk, head=walk.head + heads, body=walk.body + descendants, child=walk.child + children
        )
        require(end.body <= end.child, "a page ends with more descendants than children")
        if file.codec == NONE:
            found |= plain.read(page, walk)
        elif file.codec == MAX:
            found |= read_flat_page(file, page, walk)
        else:
            found |= CodedPage(file, page).read(walk)
        require(walk == end, "the walk does not lead to the page's end")
    require(not walk.in_body(), "the last page ends in a body")

    for instruction in found.values():
        require(instruction.type <= file.count, "a result type is no instruction")
        for kind, value in instruction.operands:
            if kind == REF and isinstance(value, int):
                require(value <= file.count, "a reference is no instruction")
    return [found[index] for index in sorted(found)]
