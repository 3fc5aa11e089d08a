"""Rewrites the tables of docs/benchmarks.md, and draws docs/trade-off.svg, from a saved run.

Usage: python3 tools/benchmark_report.py RUN.txt [FOLDER]

With a FOLDER, both files are written there.
"""

import math
import re
import sys
from collections.abc import Iterable
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"

# By group and name, in the order of the run.
Figures = dict[str, dict[str, float]]

# The labels of the chart's points, by colour.
POINTS = {
    "#2f81f7": {
        "irpack_lz4": "irpack lz4",
        "irpack_default": "irpack",
        "irpack_19": "irpack level 19",
        "irpack_max": "irpack max",
    },
    "#d1741f": {"lz4": "LZ4", "zstd_3": "zstd -3", "zstd_19": "zstd -19"},
}
# It can be read on white and on black.
INK = "#7d8590"


def figures(run: str, kind: str) -> Figures:
    found: Figures = {}
    for group, name, value in re.findall(rf"^{kind} (\S+) (\S+) (\S+)$", run, re.MULTILINE):
        found.setdefault(group, {})[name] = float(value)
    return found


def number(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.0f}"


def scaled(value: float, units: list[str]) -> str:
    step = min(len(units) - 1, int(math.log(max(value, 1) * 1.0005, 1000)))
    value /= 1000**step
    return f"{value:.{1 if value < 9.95 else 0}f}\N{NO-BREAK SPACE}{units[step]}"


def size(value: float) -> str:
    return scaled(value, ["B", "KB", "MB", "GB"])


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def grid(ratios: Figures, groups: list[str], names: Iterable[str]) -> str:
    def cell(group: str, name: str) -> str:
        return number(ratios[group][name]) if name in ratios[group] else ""

    rows = ([f"`{name}`", *(cell(group, name) for group in groups)] for name in names)
    return table(["figure", *groups], rows) if groups else "Not measured in this run.\n"


def jobs(values: Figures, inputs: list[str], library: bool) -> str:
    """For each job and input: irpack's time and memory, and how it does against the best peer."""
    costs: dict[str, dict[str, dict[str, float]]] = {}
    for group in inputs:
        for name, time in values[group].items():
            found = re.fullmatch(r"((lib_)?\w+)/(\w+)/ns", name)
            if found and bool(found[2]) == library and found[3] != "all_cores":
                costs.setdefault(found[1], {}).setdefault(group, {})[found[3]] = time

    def peak(group: str, job: str, who: str) -> str:
        found = values[group].get(f"{job}/{who}/peak_bytes")
        return f", {size(found)}" if found else ""

    def row(job: str) -> list[str]:
        cells, peers = [], []
        for group in inputs:
            times = dict(costs[job][group])
            ours = times.pop("irpack")
            cells.append(scaled(ours, ["ns", "µs", "ms", "s"]) + peak(group, job, "irpack"))
            if times:
                best = min(times, key=lambda peer: times[peer])
                cells[-1] += f"<br>**{number(times[best] / ours)}×**{peak(group, job, best)}"
                peers.append(best)
        return [job.removeprefix("lib_"), ", ".join(dict.fromkeys(peers)), *cells]

    head = [f"{group}, {size(values[group]['input_bytes'])}" for group in inputs]
    return table(["job", "best peer", *head], map(row, costs))


def tables(ratios: Figures, values: Figures) -> dict[str, str]:
    inputs = [group for group in values if "input_bytes" in values[group]]
    labels = {name.split("/")[0] for group in inputs for name in values[group]}

    def names(groups: Iterable[str]) -> list[str]:
        """Those that the tables of jobs do not show."""
        found = ((group, name) for group in groups for name in ratios[group])
        own = (
            name
            for group, name in found
            if not (group in inputs and f"{name.replace('_vs_', '/')}/ns" in values[group])
            and name.removesuffix("_all_cores_vs_one") not in labels
        )
        return list(dict.fromkeys(own))

    groups = [group for group in ratios if "size_19_of_zstd19" in ratios[group]]
    unseen = [group for group in groups if group.startswith("unseen-")]
    corpus = [group for group in groups if group not in unseen]
    parallel = [name for name in ratios[inputs[0]] if name.endswith("_all_cores_vs_one")]
    rest = (
        [f"`{name}`", number(ratios[group][name])]
        for group in ["core", "all"]
        if group in ratios
        for name in names([group])
    )
    return {
        "groups": grid(ratios, corpus, names(corpus)),
        "unseen": grid(ratios, unseen, names(unseen)),
        "library": jobs(values, inputs, library=True),
        "commands": jobs(values, inputs, library=False),
        "cores": grid(ratios, inputs, parallel),
        "scale": table(["figure", "value"], rest),
    }


def chart(values: dict[str, float]) -> str:
    """Stored size against decoding speed."""
    left, right, top, bottom = 56, 700, 34, 320
    raw = values["raw_bytes"]
    points = {
        name: (raw / values[f"{name}/ns"] * 1000, values[f"{name}/bytes"] / raw * 100)
        for labels in POINTS.values()
        for name in labels
        if f"{name}/ns" in values
    }
    fastest = max(speed for speed, _ in points.values()) * 1.1
    most = math.ceil(max(share for _, share in points.values()) / 10 + 0.1) * 10

    def x(speed: float) -> float:
        return round(left + speed / fastest * (right - left), 1)

    def y(share: float) -> float:
        return round(bottom - share / most * (bottom - top), 1)

    def text(at: tuple[float, float], words: str, anchor: str = "start", fill: str = INK) -> str:
        place = f'x="{at[0]:.0f}" y="{at[1]:.0f}" text-anchor="{anchor}"'
        return f'<text {place} fill="{fill}">{words}</text>'

    def rule(path: str, style: str = f'stroke="{INK}" opacity=".25"') -> str:
        return f'<path d="{path}" fill="none" {style}/>'

    parts = [
        text((8, 18), f"Stored size of {size(raw)} of SPIR-V, file by file; lower is better"),
        text(((left + right) / 2, bottom + 40), "decoding on one core, in MB/s", "middle"),
    ]
    for share in range(0, most + 1, 10):
        parts += [rule(f"M{left} {y(share)}H{right}")]
        parts += [text((left - 8, y(share) + 4), f"{share}%", "end")]
    for speed in range(0, int(fastest) + 1, 1000):
        parts += [rule(f"M{x(speed)} {top}V{bottom}")]
        parts += [text((x(speed), bottom + 18), f"{speed:,}", "middle")]
    _, peers = POINTS
    if "smolv_zstd19/bytes" in values:
        level = y(values["smolv_zstd19/bytes"] / raw * 100)
        parts += [rule(f"M{left} {level}H{right}", f'stroke="{peers}" stroke-dasharray="4 4"')]
        parts += [text((right, level + 16), "SMOL-V + zstd -19 (size only)", "end", peers)]
    for colour, labels in POINTS.items():
        shown = {labels[name]: points[name] for name in labels if name in points}
        for label, (rate, part) in shown.items():
            parts += [f'<circle cx="{x(rate)}" cy="{y(part)}" r="4.5" fill="{colour}"/>']
            if rate < fastest / 50:
                # The axis cannot tell so low a speed.
                parts += [
                    text((x(rate) + 6, y(part) + 18), f"{label}, {rate:.1f} MB/s", fill=colour)
                ]
            else:
                parts += [text((x(rate) + 9, y(part) + 4), label, fill=colour)]
    head = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 370" width="720" height="370"'
    return "\n".join([f'<svg {head} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    run = Path(sys.argv[1]).read_text(encoding="utf-8")
    ratios, values = figures(run, "ratio"), figures(run, "value")
    page = (DOCS / "benchmarks.md").read_text(encoding="utf-8")
    try:
        drawing, made = chart(values["all"]), tables(ratios, values)
        priors = re.findall("^priors: (.*)", run, re.MULTILINE)[0]
    except (KeyError, IndexError) as missing:
        sys.exit(f"{sys.argv[1]} is not the output of a whole run: {missing}")
    made["priors"] = f"The [priors](#priors) were {priors}.\n"
    # What follows a marker, up to a blank line, is made here.
    page = re.sub(r"(<!-- (\w+) -->\n)(?:.+\n)*", lambda found: found[1] + made[found[2]], page)
    out = Path(sys.argv[2]) if len(sys.argv) == 3 else DOCS
    (out / "benchmarks.md").write_text(page, encoding="utf-8")
    (out / "trade-off.svg").write_text(drawing, encoding="utf-8")


if __name__ == "__main__":
    main()
