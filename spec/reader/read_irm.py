"""Prints an .irm file as the JSON of vectors/README.md."""

import argparse
import json
import sys
from pathlib import Path

from container import Container
from instructions import read_instructions
from model import F64, I64, KIND_NAMES, Operand
from primitives import Invalid
from sections import SymbolIndex, read_attachments, read_debug_locations, read_raw_locations


class Module:
    """All of a file, read and checked."""

    def __init__(self, data: bytes) -> None:
        file = Container(data)
        self.dialect = file.dialect
        self.dialect_version = file.dialect_version
        self.instructions = read_instructions(file)
        self.raw_locations = read_raw_locations(file)
        self.debug_locations = read_debug_locations(file)
        self.index = SymbolIndex(file)
        self.attachments = read_attachments(file)

    def to_json(self) -> dict[str, object]:
        return {
            "dialect": self.dialect,
            "dialect_version": self.dialect_version,
            "instructions": [
                {
                    "op": instruction.op,
                    "type": instruction.type,
                    "id": instruction.id,
                    "operands": [_operand_json(operand) for operand in instruction.operands],
                    "children": list(instruction.children),
                    "raw_loc": self.raw_locations.get(index),
                    "loc": self.debug_locations.get(index),
                }
                for index, instruction in enumerate(self.instructions, 1)
            ],
            "attachments": [
                {"name": attachment.name, "role": attachment.role, "bytes": attachment.data.hex()}
                for attachment in self.attachments
            ],
        }


def _operand_json(operand: Operand) -> list[object]:
    kind, value = operand
    if isinstance(value, bytes):
        return [KIND_NAMES[kind], value.hex()]
    return [KIND_NAMES[kind], f"{value:016x}" if kind in (I64, F64) else value]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    path: Path = parser.parse_args().file
    try:
        print(json.dumps(Module(path.read_bytes()).to_json()))
    except (Invalid, OSError) as error:
        sys.exit(f"{path}: {error}")


if __name__ == "__main__":
    main()
