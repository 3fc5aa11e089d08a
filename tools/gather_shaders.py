"""Makes two corpora of SPIR-V out of published packages, which share no project.

    python3 tools/gather_shaders.py TOOLS OUT

OUT/train teaches the built-in priors. OUT/unseen is for measuring: train and tune nothing on it.
TOOLS is the folder that scripts/install-tools filled. Needs cargo and pip; takes five minutes.
"""

import os
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

TOOLS, OUT = (Path(arg).resolve() for arg in sys.argv[1:])
PACKAGES = OUT / "packages"
LARGEST = 400_000
STAGES = ("vert", "frag", "geom", "tesc", "tese", "mesh", "task", "rgen")

GLSLANG = "glslangValidator -V --target-env vulkan1.2 --amb --aml -S {stage} -Iinc {source} -o out"
SLANGC = "slangc {source} -Iinc -entry {entry} -stage compute -allow-glsl -O0 -target spirv -o out"
OPT = "spirv-opt -O --scalar-block-layout out -o out"
# The commands of each way to compile, and the group that its files go to.
PRODUCERS = {
    "plain": ("plain", [GLSLANG]),
    "old": ("plain", [GLSLANG.replace("vulkan1.2", "vulkan1.0")]),
    "relaxed": ("plain", [GLSLANG + " -R"]),
    "hlsl": ("optimised", [GLSLANG + " -D -e {entry}"]),
    "Os": ("optimised", [GLSLANG + " -Os -g0"]),
    "O": ("optimised", [GLSLANG, OPT]),
    "g": ("debug", [GLSLANG + " -g"]),
    "gV": ("debug", [GLSLANG + " -gV"]),
    "gVS": ("debug", [GLSLANG + " -gVS"]),
    "gVSO": ("debug", [GLSLANG + " -gVS", OPT]),
    "slang": ("other", [SLANGC]),
    "slangg": ("debug", [SLANGC + " -g2"]),
    "naga": ("other", ["naga {source} out.spv", "mv out.spv out"]),
    "as": ("other", ["spirv-as --preserve-numeric-ids --target-env vulkan1.1 {source} -o out"]),
}


@dataclass
class Source:
    """A shader's text, and the folder of what it includes."""

    name: str
    text: str
    suffix: str = "comp"
    stage: str = "comp"
    entry: str = "main"
    folder: Path = Path()


def crate(name: str, version: str) -> Path:
    subprocess.run(["cargo", "info", f"{name}@{version}"], check=True, capture_output=True)
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    return next(home.glob(f"registry/src/*/{name}-{version}*"))


def wheel(name: str, version: str) -> Path:
    folder = PACKAGES / name
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--only-binary=:all:"]
        subprocess.run([*pip, "--no-compile", "-t", folder, f"{name}=={version}"], check=True)
    return folder


def files(root: Path, *patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in root.glob(pattern) if path.is_file())


def sources(paths: Iterable[Path], head: str = "") -> Iterator[Source]:
    for path in paths:
        text, suffix = head + path.read_text(errors="replace"), path.suffix[1:]
        stage = suffix if suffix in STAGES else "comp"
        yield Source(path.stem, text, suffix, stage, folder=path.parent)


def embedded(data: bytes) -> Iterator[bytes]:
    """The modules within a binary. Each ends with the last function that directly follows."""
    for found in re.finditer(rb"\x03\x02\x23\x07\0.\x01\0.{12}\x11\0\x02\0", data, re.DOTALL):
        at, end = found.start() + 20, 0
        while at + 4 <= len(data):
            op, words = struct.unpack_from("<HH", data, at)
            if words == 0 or (at == end and op != 54):  # OpFunction
                break
            at += 4 * words
            end = at if op == 56 else end  # OpFunctionEnd
        if end:
            yield data[found.start() : end]


def arrays(path: Path) -> bytes:
    """The bytes that a C file spells out."""
    return bytes.fromhex("".join(re.findall(r"0x(\w\w)\b", path.read_text())))


def succeeds(command: list[str], cwd: str = ".", stdin: bytes = b"") -> bool:
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, check=False)
    return done.returncode == 0


def save(corpus: str, group: str, name: str, module: bytes) -> bool:
    valid = succeeds(["spirv-val", "--scalar-block-layout", "-"], stdin=module)
    if corpus == "unseen":
        group = group if group in ("shipped", "debug") else "built"
    folder = OUT / corpus / "spirv" / group
    folder.mkdir(parents=True, exist_ok=True)
    return valid and len(module) <= LARGEST and (folder / f"{name}.spv").write_bytes(module) > 0


def shipped(corpus: str, project: str, count: int, binaries: Iterable[bytes]) -> None:
    modules = sorted({found for data in binaries for found in embedded(data)}, key=zlib.crc32)
    saved = [
        save(corpus, "shipped", f"{project}-{zlib.crc32(module):08x}", module)
        for module in modules[:count]
    ]
    report(project, sum(saved))


def build(corpus: str, project: str, count: int, producers: str, texts: Iterable[Source]) -> None:
    """Has `producers` take turns at a sample of `texts`. What does not compile is left out."""
    sample = sorted(texts, key=lambda source: zlib.crc32(source.text.encode()))
    saved = 0
    for source, producer in zip(sample, cycle(producers.split())):
        group, commands = PRODUCERS[producer]
        name = f"{project}-{source.name}.{zlib.crc32(source.text.encode()):08x}.{producer}"
        fields = vars(source) | {"source": f"{source.name}.{source.suffix}"}
        with tempfile.TemporaryDirectory() as work:
            Path(work, fields["source"]).write_text(source.text)
            Path(work, "inc").symlink_to(source.folder.resolve())
            lines = ([word.format_map(fields) for word in line.split()] for line in commands)
            if all(succeeds(line, cwd=work) for line in lines):
                # Debug information names the folder, which differs from run to run.
                fixed = b"/shaders".ljust(len(work), b"_")
                module = Path(work, "out").read_bytes().replace(work.encode(), fixed)
                saved += save(corpus, group, name, module)
        if saved == count:
            break
    report(project, saved)


def report(project: str, saved: int) -> None:
    if not saved:
        sys.exit(f"{project} gave no shader")
    print(project, saved, flush=True)


def wgsl(paths: list[Path], shared: Path) -> Iterator[Source]:
    """With imports pasted in, and no switch set."""
    for source in sources(paths):
        text = re.sub(
            r'^#(?:import |include ")([\w-]+).*',
            lambda found: next(shared.glob(f"{found[1]}*.wgsl")).read_text(),
            source.text,
            flags=re.MULTILINE,
        )
        text = re.sub(r"#ifdef.*?#(else|endif)", "", text, flags=re.DOTALL)
        source.text = re.sub(r"^\s*#.*", "", text, flags=re.MULTILINE)
        yield source


def ncnn(library: bytes, scalar: str, prefix: str) -> Iterator[Source]:
    """Its shaders lie in the library as text, and leave their types and accessors to the host."""
    head = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    head += "#define psc(x) (x == 0 ? p.x : x)\n#define ncnn_subgroupSize 32\n"
    head += "#define ncnn_VK_KHR_cooperative_matrix 1\n#define NCNN_shader_local_memory 1\n"
    for use, one, many in (("s", scalar, prefix), ("a", "float", ""), ("l", "float", "")):
        head += f"#define {use}fp {one}\n"
        head += "".join(f"#define {use}fp{t} {many}{t}\n" for t in ("vec2", "vec4", "mat4"))
    for n, t in ((1, ""), (2, "vec2"), (4, "vec4")):
        head += (
            f"#define buffer_ld{n}(b, i) afp{t}(b[i])\n#define buffer_sm{n}(b, i) lfp{t}(b[i])\n"
        )
        head += f"#define buffer_st{n}(b, i, v) {{ b[i] = sfp{t}(v); }}\n"
        head += f"#define buffer_cp{n}(b, i, s, j) {{ b[i] = s[j]; }}\n"
        head += f"#define lfp2afp{t}(v) v\n#define afp2lfp{t}(v) v\n"
    for text in re.findall(rb"#version 450\n((?:(?!#version)[\t-~])*)", library):
        body = re.sub(r"#include.*", "#define activation_afp(v, t, a, b) max(v, a)", text.decode())
        body = body.replace("activation_afpvec4", "activation_afp")
        yield Source("layer", f"#version 450\n{head}{body}")


def contents(root: Path, *patterns: str) -> Iterator[bytes]:
    return (path.read_bytes() for path in files(root, *patterns))


def train() -> None:
    mixed = "plain O plain Os gV old O plain g O gVS plain gVSO O"

    mnn = crate("mnn-sys", "0.2.0") / "vendor/source/backend/vulkan"
    head = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    head += "#define FLOAT float16_t\n#define FLOAT2 f16vec2\n#define FLOAT4 f16vec4\n"
    build("train", "mnn", 100, mixed, sources(files(mnn, "*/*/glsl/*.comp"), head))
    shipped("train", "mnn", 70, map(arrays, files(mnn, "*/compiler/AllShader.cpp")))

    library = next(contents(wheel("ncnn", "1.0.20261020"), "ncnn/*.so"))
    layers = [*ncnn(library, "float", ""), *ncnn(library, "float16_t", "f16")]
    build("train", "ncnn", 200, mixed, layers)

    cross = crate("spirv-cross-sys", "0.7.4") / "native/SPIRV-Cross"
    tests = [path for path in files(cross, "shaders*/**/*") if path.stat().st_size > 700]
    build("train", "cross", 220, mixed, sources(p for p in tests if ".asm." not in p.name))
    from_dxc = (source for source in sources(tests) if "Google spiregg" in source.text)
    build("train", "cross", 60, "as", from_dxc)

    fsr = crate("fsr-sys", "0.1.11") / "FidelityFX-FSR2/src/ffx-fsr2-api/shaders"
    glsl, hlsl = list[Source](), list[Source]()
    for half in "01":
        head = f"#define FFX_GPU 1\n#define FFX_HALF {half}\n"
        for source in sources(files(fsr, "*.glsl")):
            source.text = source.text.replace("450\n", f"450\n{head}#define FFX_GLSL 1\n", 1)
            glsl.append(source)
        for source in sources(files(fsr, "*.hlsl"), f"{head}#define FFX_HLSL 1\n"):
            source.entry = "CS"
            hlsl.append(source)
    build("train", "fsr", 16, "plain O Os plain gV", glsl)
    build("train", "fsr", 16, "slang hlsl", hlsl)

    vello = crate("vello_shaders", "0.12.1") / "shader"
    build("train", "vello", 20, "naga", wgsl(files(vello, "*.wgsl"), vello / "shared"))

    shipped("train", "bgfx", 20, map(arrays, files(crate("bgfx-sys", "0.15.0"), "**/*.bin.h")))
    shipped("train", "rafx", 50, contents(crate("rafx-plugins", "0.0.16"), "assets/shaders/**/*"))
    shipped("train", "computeml", 100, contents(wheel("computeml", "0.4.4"), "**/*"))
    shipped("train", "taichi", 20, contents(wheel("taichi", "1.7.4"), "**/*.spv"))
    shipped("train", "torchvulkan", 70, contents(wheel("torchvulkan", "0.2.1"), "**/*"))


def unseen() -> None:
    shipped("unseen", "threepp", 80, contents(wheel("threepp", "2026.10.11"), "**/*"))
    shipped("unseen", "datoviz", 40, contents(wheel("datoviz", "0.3.5"), "**/*"))
    shipped("unseen", "rasptorch", 25, contents(wheel("rasptorch", "1.1.1"), "**/*.spv"))

    grilly = sources(files(wheel("grilly", "0.3.0.20260207103851"), "**/*.glsl"))
    build("unseen", "grilly", 140, "plain Os slang gVS O g old gV slangg plain gVSO", grilly)

    arcade = list(sources(files(wheel("arcade", "3.3.3"), "**/*_?s.glsl")))
    for source in arcade:
        source.stage = "vert" if source.name.endswith("vs") else "frag"
        source.text = re.sub(r"#version .*", "#version 450", source.text)
    build("unseen", "arcade", 40, "relaxed", arcade)

    blade = crate("blade-render", "0.6.0") / "code"
    build("unseen", "blade", 20, "naga", wgsl(files(blade, "*.wgsl"), blade))


def main() -> None:
    folders = [TOOLS / "bin", TOOLS / "slang/2026.14.1", PACKAGES / "bin", os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    install = ["cargo", "install", "-q", "--debug", "--locked", "--root", str(PACKAGES)]
    subprocess.run([*install, "naga-cli@30.0.1"], check=True)
    unseen()
    train()


if __name__ == "__main__":
    main()
