#!/usr/bin/env python3
"""Writes src/slang/opcodes/table.rs from the lists of opcodes beside this script.

Each list is one release of Slang: the number, name and class of each value of its `IROp`.
"""

import csv
import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
OUTPUT = HERE.parents[1] / "src/slang/opcodes/table.rs"

# The lists of each column. Fossil releases share the first; the rest follow `Release::ALL`.
COLUMNS = [
    ["2025.23.2", "2026.14.1"],
    ["2024.11"],
    ["2024.17"],
    ["2025.6.3"],
    ["2025.11.1"],
]

# The opcodes that the library itself looks for, each with the names that it has had.
CONSTANTS = [
    ["Module", "ModuleInst"],
    ["Generic"],
    ["Block"],
    ["BoolLit"],
    ["IntLit"],
    ["FloatLit"],
    ["PtrLit"],
    ["StringLit"],
    ["BlobLit"],
    ["FieldAddress"],
    ["GetElementPtr"],
    ["NameHintDecoration"],
    ["ImportDecoration"],
    ["ExportDecoration"],
    ["DebugSource"],
    ["DebugLine"],
]

Opcode = tuple[str, str]


def read_column(releases: list[str]) -> dict[Opcode, int]:
    """The number of each name and class. Where releases disagree, the later one holds."""
    opcodes: dict[int, Opcode] = {}
    for release in releases:
        with (HERE / f"{release}.tsv").open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if row["class"] != "retired":
                    opcodes[int(row["number"])] = (row["name"], row["class"])
    return {opcode: number for number, opcode in sorted(opcodes.items())}


def main() -> None:
    columns = [read_column(releases) for releases in COLUMNS]
    opcodes = list(dict.fromkeys(opcode for column in columns for opcode in column))
    lines = [
        "//! Slang's opcodes, written by `tools/slang_opcodes/generate.py`. Do not edit.",
        "",
        "use super::OpClass::{Constant, Decoration, Other, Terminator, Type};",
        "use super::{COLUMNS, NONE, Row};",
        "",
    ]
    for names in CONSTANTS:
        numbers = [
            next(number for (name, _), number in column.items() if name in names)
            for column in columns
        ]
        constant = re.sub("(?<=.)(?=[A-Z])", "_", names[0]).upper()
        lines.append(f"pub const {constant}: [u16; COLUMNS] = {numbers};")
    lines += ["", f"pub(super) static OPS: [Row; {len(opcodes)}] = ["]
    for name, family in opcodes:
        cells = ", ".join(str(column.get((name, family), "NONE")) for column in columns)
        lines.append(f'    Row("{name}", {family.title()}, [{cells}]),')
    OUTPUT.write_text("\n".join([*lines, "];", ""]))


if __name__ == "__main__":
    main()
