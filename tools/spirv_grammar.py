#!/usr/bin/env python3
"""Generates src/spirv/generated/ from Khronos's machine-readable SPIR-V grammar."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The Rust name of each extended instruction set, and the stem of its grammar file.
SETS = {
    "glsl": "glsl.std.450",
    "opencl": "opencl.std.100",
    "debug_info": "debuginfo",
    "opencl_debug_info": "opencl.debuginfo.100",
    "shader_debug_info": "nonsemantic.shader.debuginfo",
    "debug_printf": "nonsemantic.debugprintf",
    "debug_break": "nonsemantic.debugbreak",
    "clspv_reflection": "nonsemantic.clspvreflection",
    "vksp_reflection": "nonsemantic.vkspreflection",
    "amd_gcn_shader": "spv-amd-gcn-shader",
    "amd_shader_ballot": "spv-amd-shader-ballot",
    "amd_explicit_vertex_parameter": "spv-amd-shader-explicit-vertex-parameter",
    "amd_trinary_minmax": "spv-amd-shader-trinary-minmax",
    "arm_motion_engine": "arm.motion-engine.100",
    "tosa": "tosa.001000.1",
}

# These sets give their own enumerations the same names, so each gets a prefix.
ENUM_PREFIXES = {"debug_info": "Legacy", "opencl_debug_info": ""}

# The `Slot`s that stand for each operand kind that is no enumeration.
SLOTS = {
    "IdRef": ["Id"],
    "IdScope": ["Id"],
    "IdMemorySemantics": ["Id"],
    "LiteralInteger": ["Integer"],
    "LiteralFloat": ["Float"],
    "LiteralString": ["String"],
    "LiteralContextDependentNumber": ["Number"],
    "LiteralExtInstInteger": ["ExtInst"],
    "LiteralSpecConstantOpInteger": ["Opcode"],
    "PairLiteralIntegerIdRef": ["Case", "Id"],
    "PairIdRefLiteralInteger": ["Id", "Integer"],
    "PairIdRefIdRef": ["Id", "Id"],
}


# Enumerants that compilers write and SPIRV-Tools 2026.4 knows, but not every release of the grammar.
SUPPLEMENT: list[tuple[str, Json]] = [
    ("Capability", {"enumerant": "CooperativeMatrixDecodeVectorNV", "value": 5447}),
    (
        "TensorAddressingOperands",
        {"enumerant": "DecodeVectorFunc", "value": 4, "parameters": [{"kind": "IdRef"}]},
    ),
]


def constant(name: str) -> str:
    """Spells a name of the grammar as a Rust constant."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", name).upper()


def number(value: int | str) -> int:
    """Reads a value, which the grammar gives as a number or as hexadecimal text."""
    return int(str(value), 0)


def array(name: str, item: str, rows: list[str], per_line: int = 1) -> str:
    """Defines a static array."""
    starts = range(0, len(rows), per_line)
    body = "".join(f"    {', '.join(rows[at : at + per_line])},\n" for at in starts)
    return f"pub(crate) static {name}: [{item}; {len(rows)}] = [\n{body}];\n"


class Pools:
    """Names and slot lists. Rows hold offsets into them, so that no table needs relocation."""

    def __init__(self) -> None:
        self.text = ""
        self.slots: list[str] = []
        self.lists: dict[tuple[str, ...], int] = {}

    def name(self, name: str) -> str:
        """Gives the `Name` of a string."""
        if name not in self.text:
            self.text += name
        return f"Name({self.text.index(name)}, {len(name)})"

    def signature(self, operands: list[Json], enums: dict[str, str]) -> str:
        """Gives the `Signature` of a list of operands."""
        slots: list[str] = []
        repeat = 0
        for operand in operands:
            kind = operand["kind"]
            if kind in ("IdResultType", "IdResult"):
                continue
            added = SLOTS.get(kind) or [f"Enum(K::{enums[kind]})"]
            repeats = operand.get("quantifier") == "*" or added == ["Number"]
            repeat = len(added) if repeats else 0
            slots += added
        if tuple(slots) not in self.lists:
            self.lists[tuple(slots)] = len(self.slots)
            self.slots += slots
        return f"Signature({self.lists[tuple(slots)]}, {len(slots)}, {repeat})"


class Grammar:
    """The core grammar with its extended instruction sets."""

    def __init__(self, folder: Path) -> None:
        def load(stem: str) -> Json:
            text = (folder / f"{stem}.grammar.json").read_text(encoding="utf-8")
            return dict(json.loads(text))

        self.core = load("spirv.core")
        self.ops = sorted(self.core["instructions"], key=lambda op: op["opcode"])
        self.sets = {name: load(f"extinst.{stem}") for name, stem in SETS.items()}
        self.enums = {k["kind"]: k for k in self.core["operand_kinds"] if "enumerants" in k}
        for kind, enumerant in SUPPLEMENT:
            known = self.enums[kind]["enumerants"]
            if all(number(other["value"]) != enumerant["value"] for other in known):
                known.append(enumerant)
        # For each set, the Rust name of each enumeration that it can use.
        self.core_scope = {name: name for name in self.enums}
        self.scopes = {name: dict(self.core_scope) for name in SETS}
        for name, prefix in ENUM_PREFIXES.items():
            for kind in self.sets[name]["operand_kinds"]:
                self.enums[prefix + kind["kind"]] = kind
                self.scopes[name][kind["kind"]] = prefix + kind["kind"]
        self.check_nesting()

    def check_nesting(self) -> None:
        """The Rust cursor relies on a parameter having no parameters of its own."""
        for kind in self.enums.values():
            for enumerant in kind["enumerants"]:
                for parameter in enumerant.get("parameters", []):
                    if has_parameters(self.enums.get(parameter["kind"], {})):
                        raise SystemExit(f"{enumerant['enumerant']} has nested parameters")

    def header(self) -> str:
        """The comment that opens each file."""
        version = "{major_version}.{minor_version} revision {revision}".format(**self.core)
        return (
            f"// Generated by tools/spirv_grammar.py from the grammar of SPIR-V {version}.\n"
            f"// The grammar: {self.core['copyright'][0]} {self.core['copyright'][1]}\n"
        )


def has_parameters(kind: Json) -> bool:
    """Whether any enumerant of this kind is followed by operands of its own."""
    return any(enumerant.get("parameters") for enumerant in kind.get("enumerants", []))


def opcodes(grammar: Grammar) -> Iterator[str]:
    """The lines of op.rs."""
    yield "use crate::Op;\n"
    for op in grammar.ops:
        name = op["opname"]
        yield f'#[doc = "`{name}`"] pub const {constant(name[2:])}: Op = Op({op["opcode"]});'


def extended(grammar: Grammar) -> Iterator[str]:
    """The lines of ext.rs."""
    for name, found in grammar.sets.items():
        yield f"/// The instructions of `{SETS[name]}`.\npub mod {name} {{"
        for op in found["instructions"]:
            text = op["opname"]
            yield f'    #[doc = "`{text}`"] pub const {constant(text)}: u32 = {op["opcode"]};'
        yield "}"


def enumerations(grammar: Grammar) -> Iterator[str]:
    """The lines of enums.rs."""
    yield "enumerations! {"
    for name, kind in grammar.enums.items():
        yield f"    {name} {{"
        for enumerant in kind["enumerants"]:
            text = enumerant["enumerant"]
            rust = f"{name.upper()}_{text.upper()}" if text[0].isdigit() else constant(text)
            yield f'        {rust} = {enumerant["value"]}, "{text}";'
        yield "    }"
    yield "}"


def op_row(op: Json, pools: Pools, scope: dict[str, str]) -> str:
    """One row of OPS."""
    name, operands = op["opname"], op.get("operands", [])
    kinds = {operand["kind"] for operand in operands}
    if "IdResultType" in kinds:
        is_constant = name.startswith(("OpConstant", "OpSpecConstant"))
        result = "Constant" if is_constant else "Value"
    elif "IdResult" in kinds:
        result = "Type" if name.startswith("OpType") else "Untyped"
    else:
        result = "Nothing"
    return f"OpInfo::new({pools.name(name)}, {pools.signature(operands, scope)}, D::{result})"


def tables(grammar: Grammar) -> Iterator[str]:
    """The lines of tables.rs."""
    pools = Pools()

    def entry(value: int, name: str, operands: list[Json], scope: dict[str, str]) -> str:
        return f"Entry::new({value}, {pools.name(name)}, {pools.signature(operands, scope)})"

    yield "use super::Slot::{Case, Enum, ExtInst, Float, Id, Integer, Number, Opcode, String};"
    yield "use super::{Defines as D, Entry, EnumInfo, Name, OpInfo, Signature, Slot};"
    yield "use crate::spirv::enums::EnumKind as K;\n"
    yield array("OPS", "OpInfo", [op_row(op, pools, grammar.core_scope) for op in grammar.ops])
    rows = {op["opcode"]: row for row, op in enumerate(grammar.ops, 1)}
    yield "/// For each opcode its row in `OPS`, from 1, or 0."
    yield array("OP_ROWS", "u16", [str(rows.get(op, 0)) for op in range(max(rows) + 1)], 32)

    kinds: list[str] = []
    entries: list[str] = []
    for name, kind in grammar.enums.items():
        found = sorted(kind["enumerants"], key=lambda enumerant: number(enumerant["value"]))
        flags = f"{kind['category'] == 'BitEnum'}, {has_parameters(kind)}".lower()
        kinds.append(f"EnumInfo::new({pools.name(name)}, {len(entries)}, {len(found)}, {flags})")
        entries += [
            entry(number(e["value"]), e["enumerant"], e.get("parameters", []), grammar.core_scope)
            for e in found
        ]
    yield array("ENUMS", "EnumInfo", kinds)
    yield array("ENUMERANTS", "Entry", entries)

    for name, ext in grammar.sets.items():
        ops = sorted(ext["instructions"], key=lambda op: op["opcode"])
        scope = grammar.scopes[name]
        entries = [entry(op["opcode"], op["opname"], op.get("operands", []), scope) for op in ops]
        yield array(name.upper(), "Entry", entries)

    ids = pools.signature([{"kind": "IdRef", "quantifier": "*"}], {})
    yield f"pub(crate) const IDS: Signature = {ids};"
    yield array("SLOTS", "Slot", pools.slots, 8)
    lines = (pools.text[at : at + 96] for at in range(0, len(pools.text), 96))
    yield 'pub(crate) static NAMES: &str = "\\\n' + "\\\n".join(lines) + '";'


def main() -> None:
    """Writes the four generated files."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammar", type=Path, help="the folder of spirv.core.grammar.json")
    parser.add_argument("output", type=Path, help="the folder to write, src/spirv/generated")
    arguments = parser.parse_args()
    grammar = Grammar(arguments.grammar)
    files = {"op": opcodes, "ext": extended, "enums": enumerations, "tables": tables}
    for stem, lines in files.items():
        text = "\n".join([grammar.header(), *lines(grammar), ""])
        (arguments.output / f"{stem}.rs").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
