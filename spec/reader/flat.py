"""Section 1 of max.md: flat instruction pages."""

from container import Container, Page
from model import BLOB, F64, I64, REF, STR, Instruction, Operand, Walk
from primitives import Cursor, require

REF_BY_NAME, TYPE_BY_INDEX, TYPE_BY_NAME, NAME, CHILDREN = range(8, 13)


def read_flat_page(file: Container, page: Page, walk: Walk) -> dict[int, Instruction]:
    require(not any(page.slices[1:]), "a flat page has a slice of sLcr or sLeo")
    stream = Cursor(page.slices[0], "sLin")
    found: dict[int, tuple[Instruction, list[Operand]]] = {}
    names: dict[int, int] = {}
    while code := stream.varint():
        require(code <= 1 << 16, "an op is too large")
        index, fields = walk.next_index(), _read_fields(stream)
        last = {tag: number for tag, number in fields if isinstance(number, int)}
        name, children = last.get(NAME, 0), walk.children(index, last.get(CHILDREN, 0))
        found[index] = Instruction(code - 1, id=name * file.has_ids, children=children), fields
        if name:
            names.setdefault(name, index)
    stream.finish()

    for instruction, fields in found.values():
        for tag, content in fields:
            if isinstance(content, int) and tag in (REF_BY_NAME, TYPE_BY_NAME):
                require(content in names, "no instruction of the page has a name")
                tag, content = REF if tag == REF_BY_NAME else TYPE_BY_INDEX, names[content]
            if isinstance(content, int) and tag == TYPE_BY_INDEX:
                require(content <= file.count, "a result type is no instruction")
                instruction.type = content
            elif tag < REF_BY_NAME:
                instruction.operands.append((tag, content))
    return {index: instruction for index, (instruction, _) in found.items()}


def _read_fields(stream: Cursor) -> list[Operand]:
    fields: list[Operand] = []
    while tag := stream.uint(1):
        require(tag <= CHILDREN, "a field has an unknown tag")
        number = stream.varint(64 if tag in (I64, F64) else 32)
        fields.append((tag, stream.take(number) if tag in (STR, BLOB) else number))
    return fields
