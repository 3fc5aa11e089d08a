"""Prints an .irpk file as the JSON of vectors/README.md."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path
from zlib import crc32

from pack_container import PackContainer
from pack_index import Record, read_index
from primitives import Cursor, Invalid, require
from read_irm import Module
from spirv import export_spirv


class Pack:
    """All of a pack, read and checked."""

    def __init__(self, data: bytes) -> None:
        file = PackContainer(data)
        self.records = read_index(file)
        by_block = defaultdict(list)
        for record in self.records:
            by_block[record.block].append(record)
        self.files: dict[bytes, bytes] = {}
        for offset, records in by_block.items():
            items = _items(file, offset) if offset else []
            for record in records:
                require(not offset or record.slot < len(items), "a slot is not in its block")
                item = items[record.slot] if offset else b""
                file.spend(len(item) + record.size)
                self.files[record.name] = _file(record, item)
                require(len(self.files[record.name]) == record.size, "a file has another size")

    def to_json(self) -> dict[str, object]:
        return {
            "entries": [
                {"name": r.name.hex(), "kind": r.kind, "bytes": self.files[r.name].hex()}
                for r in self.records
            ]
        }


def _block(file: PackContainer, offset: int) -> tuple[list[bytes], bool]:
    """A block's items, and whether it continues."""
    block = file.frame(offset, b"blck")
    continues, parts = divmod(block.uint(1), 128)
    require(1 <= parts <= 16, "a block does not have 1 to 16 parts")
    count = block.varint()
    require(1 <= count <= 1024, "a block does not have 1 to 1,024 items")
    require(count == 1 or not continues, "a block of several items continues")
    lengths = [block.varint() for _ in range(parts * count)]
    pieces = [block.take(length) for length in lengths]
    block.finish()
    return [b"".join(pieces[slot::count]) for slot in range(count)], bool(continues)


def _items(file: PackContainer, offset: int) -> list[bytes]:
    """The whole items that start in a block."""
    items, continues = _block(file, offset)
    pieces = [items[0]]
    while continues:
        offset = file.chunks[offset].following
        later, continues = _block(file, offset)
        pieces.append(later[0])
    return [b"".join(pieces), *items[1:]]


def _file(record: Record, item: bytes) -> bytes:
    if record.kind == "file":
        return item
    if record.kind == "folder":
        require(not item, "a folder's item is not empty")
        return item
    if record.kind == "slang":
        raise NotImplementedError("this reader does not export Slang modules")
    irm = _from_lean(item)
    return irm if record.kind == "irm" else export_spirv(Module(irm), record.size)


def _from_lean(item: bytes) -> bytes:
    lean = Cursor(item, "lean form")
    count = lean.varint()
    require(1 <= count <= 1024, "a lean form does not have 1 to 1,024 chunks")
    tags = [lean.take(4) for _ in range(count)]
    lengths = [lean.varint() for _ in tags[1:]]
    contents = [lean.take(length) for length in lengths] + [lean.take(lean.left())]
    header = contents[0]
    contents[0] += bytes(4)
    outline = [tag + _u32(len(content)) for tag, content in zip(tags, contents)]
    contents[0] = header + _u32(crc32(header + b"".join(outline)))
    chunks = b"".join(start + c + bytes(len(c) % 2) for start, c in zip(outline, contents))
    return b"RIFF" + _u32(4 + len(chunks)) + b"IRPM" + chunks


def _u32(number: int) -> bytes:
    return number.to_bytes(4, "little")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    path: Path = parser.parse_args().file
    try:
        print(json.dumps(Pack(path.read_bytes()).to_json()))
    except (Invalid, NotImplementedError, OSError) as error:
        sys.exit(f"{path}: {error}")


if __name__ == "__main__":
    main()
