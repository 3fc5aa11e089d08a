"""Sections 6 to 8 of format.md: locations, the symbol index and attachments."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from zlib import crc32

from compression import NONE
from container import Container
from model import Attachment
from primitives import WRAP, Cursor, records, require, sums, u32s, unzigzag


def _location_pages(file: Container, section: str) -> Iterator[tuple[range, bytes]]:
    """Each page's content, with the indices that it covers."""
    pages = file.pages(section)
    total = sum(page.counts[0] for page in pages)
    require(not pages or total == file.count, f"{section}: the counts do not add up")
    first = 1
    for page in pages:
        yield range(first, first + page.counts[0]), page.slices[0]
        first += page.counts[0]


def read_raw_locations(file: Container) -> dict[int, int]:
    found: dict[int, int] = {}
    for covered, data in _location_pages(file, "raw locations"):
        page = Cursor(data, "raw locations")
        if file.codec == NONE:
            locations = u32s(page.take(4 * len(covered)), page.what)
        else:
            locations = sums(map(unzigzag, page.column(len(covered))))
        page.finish()
        found.update(zip(covered, locations))
    return found


def read_debug_locations(file: Container) -> dict[int, int]:
    found: dict[int, int] = {}
    for covered, data in _location_pages(file, "debug locations"):
        end = covered.start
        runs = records(data, 3, "debug locations") if file.codec == NONE else _coded_runs(data, end)
        for location, first, length in runs:
            require(length > 0, "a debug run is empty")
            require(first >= end, "a debug run starts before its page or the previous run's end")
            end = first + length
            require(end <= covered.stop, "a debug run ends after its page")
            found |= dict.fromkeys(range(first, end), location)
    return found


def _coded_runs(data: bytes, end: int) -> list[tuple[int, ...]]:
    page = Cursor(data, "debug locations")
    count = page.varint()
    gaps, lengths, locations = page.column(count), page.column(count), page.column(count)
    page.finish()
    runs: list[tuple[int, ...]] = []
    for gap, length, location in zip(gaps, lengths, sums(map(unzigzag, locations))):
        runs.append((location, end + gap, length + 1))
        end += gap + length + 1
    return runs


class SymbolIndex:
    """For each page, its entries as pairs of an anchor and a check. No pages is no index."""

    def __init__(self, file: Container) -> None:
        self.pages: list[list[tuple[int, int]]] = []
        for stored in file.pages("symbol index"):
            page = Cursor(stored.slices[0], "symbol index")
            anchors = list(accumulate(page.varint() for _ in range(page.varint())))
            require(all(2 <= a <= file.heads for a in anchors), "an anchor is not top-level")
            pairs = [page.uint(3) for _ in anchors[::2]]
            page.finish()
            checks = [check for pair in pairs for check in (pair % 4096, pair // 4096)]
            self.pages.append(list(zip(anchors, checks)))

    def candidates(self, name: bytes) -> list[int]:
        hashed = crc32(name) * 0x9E3779B1 % WRAP
        page = self.pages[hashed * len(self.pages) // WRAP]
        return [anchor for anchor, check in page if check == hashed % 4096]


def read_attachments(file: Container) -> list[Attachment]:
    pages = [page.slices[0] for page in file.pages("attachments")]
    if not pages:
        return []
    first, later = Cursor(pages[0], "attachments"), iter(pages[1:])
    entries = []
    for _ in range(first.varint()):
        name = first.name()
        own_page, role = divmod(first.uint(1), 128)
        require(role <= 2, "an attachment's role is not 0 to 2")
        entries.append((name, role, None if own_page else first.varint()))
    names = [name.encode() for name, _, _ in entries]
    require(all(a < b for a, b in pairwise(names)), "the attachments' names do not ascend")
    own_pages = sum(length is None for _, _, length in entries)
    require(own_pages == len(pages) - 1, "not one later page for each attachment that has one")
    attachments = [
        Attachment(name, role, next(later) if length is None else first.take(length))
        for name, role, length in entries
    ]
    first.finish()
    return attachments
