"""Brings the specification in line with newly trained priors: scripts/train-priors runs this.

    PYTHONPATH=spec/reader python3 tools/priors_vectors.py IRPACK

It rewrites the sizes and checksums in format.md, and every vector that depends on the priors.
"""

import json
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from zlib import crc32

import zstandard

from compression import LZ4, MAX, ZSTANDARD, decompress, priors_file
from container import Container, read_chunks
from forms import prior_forms, read_form
from primitives import Cursor, Invalid
from read_irm import Module

PRIORS = 1
SPEC = Path("spec")
VALID, INVALID = SPEC / "vectors/valid", SPEC / "vectors/invalid"
SHADER = "tests/fixtures/spirv/varyings.spv"
# Any dictionary for SPIR-V has these.
TEXTS = b"GL_EXT_shader_explicit_arithmetic_types_int64\0GL_GOOGLE_include_directive\0"


def varints(*numbers: int) -> bytes:
    return b"".join(
        bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varints(n // 128) for n in numbers
    )


def column(*numbers: int) -> bytes:
    firsts = bytes(min(n, 224 + n % 32) for n in numbers)
    return firsts + varints(*((n - 224) // 32 for n in numbers if n >= 224))


def u32(number: int) -> bytes:
    return struct.pack("<I", number)


def chunk(tag: bytes, content: bytes) -> bytes:
    return tag + u32(len(content)) + content + bytes(len(content) % 2)


def refusal(read: Callable[[], object]) -> str:
    """Why the second reader refuses, if it does."""
    try:
        read()
    except Invalid as error:
        return str(error)
    return ""


def frame(raw: bytes, priors: int) -> bytes:
    """With priors, a frame that cannot be read without their dictionary."""
    dictionary = zstandard.ZstdCompressionDict(priors_file(priors, "dict")) if priors else None
    stored = zstandard.ZstdCompressor(19, dictionary, write_dict_id=False).compress(raw)[4:]
    assert bool(refusal(partial(decompress, ZSTANDARD, stored, len(raw), b""))) == bool(priors)
    return stored


def module(codec: int, instructions: int, *pages: tuple[bytes, bytes]) -> bytes:
    """A file with a page of heads, and perhaps one of attachments: each decoded, then stored."""
    head = bytes([1, 0, codec, PRIORS, 0, 6]) + b"vector\x01"
    frames = chunks = b""
    for tag, counts, (raw, stored) in zip([b"sLin", b"satt"], [[instructions, 0, 0], []], pages):
        head += varints(1, *counts, len(raw) - len(stored)) + u32(crc32(stored))
        frames += tag + u32(len(stored))
        chunks += chunk(tag, stored)
    head += u32(crc32(head + b"head" + u32(len(head) + 4) + frames))
    return chunk(b"RIFF", b"IRPM" + chunk(b"head", head) + chunks)


def assemble_modules() -> None:
    known = prior_forms(PRIORS)
    # The forms of OpTypeFloat, OpConstant, OpExtInstImport and OpName.
    wanted = ["16114420", "2b192441", "0b30", "0521353f"]
    numbers = [1 + known.index(read_form(Cursor(bytes.fromhex(form), form))) for form in wanted]
    # Then come two forms of its own, a type, no imports, and two holes.
    page = bytes(7) + column(0, *numbers, 0, len(known) + 2)
    page += bytes.fromhex("0000 840700 00 00 0702") + TEXTS
    (VALID / "priors-forms.irm").write_bytes(module(LZ4, 7, (page, page)))

    short = bytes(2) + column(0, len(known) + 2) + bytes(3)
    (INVALID / "coded-form-missing-with-priors.irm").write_bytes(module(LZ4, 2, (short, short)))

    attachments = b"\x01\x01a\0" + varints(2 * len(TEXTS)) + 2 * TEXTS
    for path, priors in [
        (VALID / "priors-dictionary.irm", 0),
        (INVALID / "zstandard-dictionary-outside-instructions.irm", PRIORS),
    ]:
        pages = (page, frame(page, PRIORS)), (attachments, frame(attachments, priors))
        path.write_bytes(module(ZSTANDARD, 7, *pages))


def assemble_pack() -> None:
    """Its frames have the dictionary, no dictionary, and priors but no compression."""
    files, salt, start = [TEXTS, b"x" * 80, b"hi"], 0x12345678, 64
    body = b""

    def add(tag: bytes, priors: int, raw: bytes, stored: bytes) -> int:
        nonlocal body
        offset, content = start + len(body), varints(priors, len(raw)) + stored
        body += chunk(tag, content + u32(crc32(struct.pack("<IQ", salt, offset) + content)))
        return offset

    a, b, c = (varints(1, 1, len(file)) + file for file in files)
    blocks = [(PRIORS, a, frame(a, PRIORS)), (0, b, frame(b, 0)), (PRIORS, c, c)]
    halves = [add(b"blck", *block) // 2 for block in blocks]
    leaf = b"\x03\0\0\0a\0b\0c\0\0\0\0" + varints(*halves, 0, 0, 0, *map(len, files))
    root = add(b"name", 0, leaf, leaf)
    totals = start + len(body), root, len(files), sum(map(len, files))
    head = b"head" + struct.pack("<I4BI4Q", 44, 1, 0, ZSTANDARD, 0, salt, *totals)
    pack = chunk(b"RIFF", b"IRPK" + head + u32(crc32(head)) + body)
    (VALID / "pack-priors-per-frame.irpk").write_bytes(pack)


def irpack(job: str, source: str, out: Path, options: str) -> None:
    out.unlink(missing_ok=True)
    subprocess.run([sys.argv[1], job, source, "-o", out, *options.split()], check=True)


def write_with_irpack() -> None:
    irpack("encode", SHADER, VALID / "written-spirv-zstd.irm", "")
    irpack("encode", SHADER, VALID / "written-spirv-zstd-19.irm", "--level 19")
    for name, source in [
        ("spirv", SHADER),
        ("slang", "tests/fixtures/slang/2025.11.1/scale.slang-module"),
        ("fields", f"{VALID}/written-fields-plain.irm"),
    ]:
        irpack("encode", source, VALID / f"written-{name}-max.irm", "--codec max")
    variants = {name: f"--codec {name}" for name in ("none", "lz4", "zstd", "max")}
    for name, options in (variants | {"zstd-19": "--level 19"}).items():
        statement = VALID / f"written-pack-{name}.json"
        pack = json.loads(statement.read_bytes())
        with tempfile.TemporaryDirectory() as folder:
            for entry in pack["entries"]:
                path = Path(folder, bytes.fromhex(entry["name"]).decode())
                if entry["kind"] == "irm":
                    entry["bytes"] = (VALID / path.name).read_bytes().hex()
                (path if entry["kind"] == "folder" else path.parent).mkdir(exist_ok=True)
                if entry["kind"] != "folder":
                    path.write_bytes(bytes.fromhex(entry["bytes"]))
            irpack("pack", folder, statement.with_suffix(".irpk"), options)
        statement.write_text(json.dumps(pack, indent=1) + "\n")


def max_slice(instructions: int) -> tuple[bytes, bytes]:
    """So many equal instructions of seven zeros, decoded and as irpack stores them with max."""
    page = b"\0" + b"\x01" * (instructions - 1) + bytes.fromhex("00 0007" + "40" * 7 + "00")
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "in.irm"), Path(folder, "out.irm")
        source.write_bytes(module(LZ4, instructions, (page, page)))
        irpack("encode", str(source), out, "--codec max")
        file = out.read_bytes()
    raw = Container(file).pages("instructions")[0].slices[0]
    return raw, dict(read_chunks(file, b"IRPM"))[b"sLin"]


def break_max_slices() -> None:
    (short, whole), (long, padded) = max_slice(4), max_slice(4000)
    for name, cause, file in [
        ("bytes", "decoded size", module(MAX, 4, (short[:-1], whole))),
        ("decisions", "too many decisions", module(MAX, 4000, (long, padded.rstrip(b"\0")))),
    ]:
        assert cause in refusal(partial(Module, file)), name
        (INVALID / f"max-too-many-{name}.irm").write_bytes(file)


def restate() -> None:
    def row(found: re.Match[str]) -> str:
        data = priors_file(PRIORS, found[2])
        return f"{found[1]} {len(data):,} | `{crc32(data):08x}` |"

    page = SPEC / "format.md"
    text = re.sub(rf"(priors/{PRIORS}\.(\w+)\) \|) [\d,]+ \| `\w+` \|", row, page.read_text())
    page.write_text(
        re.sub(r"[\d,]+ forms as in", f"{len(prior_forms(PRIORS)):,} forms as in", text)
    )


if __name__ == "__main__":
    assemble_modules()
    assemble_pack()
    write_with_irpack()
    break_max_slices()
    restate()
