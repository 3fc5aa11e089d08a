"""The name index of pack.md."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from pack_container import PackContainer
from primitives import Cursor, require

KIND_NAMES = ["file", "folder", "irm", "spirv", "slang"]


@dataclass
class Record:
    name: bytes
    kind: str
    executable: bool
    block: int
    slot: int
    size: int


def read_index(file: PackContainer) -> list[Record]:
    """All records, in the order of their names."""
    records = list(_below(file, file.top, file.height, None))
    # With each child's first name checked, this also keeps a child's names before the next child's.
    require(all(a.name < b.name for a, b in pairwise(records)), "the names do not ascend")
    require(len(records) == file.entries, "the number of entries is not the head's")
    require(sum(r.size for r in records) == file.total, "the sum of the sizes is not the head's")
    _check_paths(records)
    return records


def _check_paths(records: list[Record]) -> None:
    names = [record.name for record in records]
    for record in records:
        require(not {b"", b".", b".."} & set(record.name.split(b"/")), "a name is no relative path")
        folder = record.name + b"/"
        at = bisect_left(names, folder)
        is_folder = at < len(names) and names[at].startswith(folder)
        require(record.kind == "folder" or not is_folder, "a file is the folder of another name")


def _below(file: PackContainer, offset: int, height: int, first: bytes | None) -> Iterator[Record]:
    """The records below a page, whose first name is stated unless it is the top page."""
    page = file.frame(offset, b"name")
    names = _names(page)
    require(first is None or names[:1] == [first], "a child's first name is not its branch's")
    file.spend(sum(map(len, names)))
    if height:
        halves = list(accumulate(page.varint(64) for _ in names))
        page.finish()
        for name, half in zip(names, halves):
            yield from _below(file, 2 * half, height - 1, name)
        return
    kinds = page.take(len(names))
    halves, slots, sizes = ([page.varint(bits) for _ in names] for bits in (63, 32, 64))
    page.finish()
    for name, byte, half, slot, size in zip(names, kinds, halves, slots, sizes):
        executable, kind = divmod(byte, 128)
        require(kind < len(KIND_NAMES), "unknown kind of entry")
        file.spend(512 * (name.count(b"/") + 1))
        yield Record(name, KIND_NAMES[kind], bool(executable), 2 * half, slot, size)


def _names(page: Cursor) -> list[bytes]:
    count = page.varint()
    require(count <= 1024, "a page has more than 1,024 names")
    names, name = [], b""
    for shared in [page.varint() for _ in range(count)]:
        require(shared <= len(name), "a name takes more bytes than the one before it has")
        name = name[:shared] + page.text()
        require(1 <= len(name) <= 4096, "a name does not have 1 to 4,096 bytes")
        names.append(name)
    return names
