"""Reads every conformance vector, and fails unless each is read or refused as stated."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

from primitives import Invalid
from read_irm import Module
from read_irpk import Pack

# Says what is wrong with a vector, given its file and its statement, or None.
Check = Callable[[Path, Path], str | None]


def read(file: Path) -> Module | Pack:
    return (Pack if file.suffix == ".irpk" else Module)(file.read_bytes())


def check_valid(file: Path, statement: Path) -> str | None:
    expected = json.loads(statement.read_bytes())
    try:
        found = read(file)
    except Invalid as error:
        return f"refused: {error}"
    index = expected.pop("index", None)
    if found.to_json() != expected:
        return f"differs from {statement.name}"
    if isinstance(found, Pack):
        return None
    if (index is not None) != bool(found.index.pages):
        return f"differs from {statement.name} in having a symbol index"
    for name, anchors in (index or {}).items():
        if not set(anchors) <= set(found.index.candidates(name.encode())):
            return f"a lookup of {name!r} misses an anchor"
    return None


def check_invalid(file: Path, statement: Path) -> str | None:
    try:
        read(file)
    except Invalid:
        return None
    return f"accepted, against the rule: {statement.read_text(encoding='utf-8').strip()}"


def check_folder(folder: Path, suffix: str, check: Check) -> dict[str, str | None]:
    """The outcome for each name in the folder."""
    outcomes: dict[str, str | None] = {}
    for name in sorted({path.stem for path in folder.glob("*")}):
        pack, statement = folder / f"{name}.irpk", folder / f"{name}{suffix}"
        file = pack if pack.is_file() else folder / f"{name}.irm"
        missing = [path.name for path in (file, statement) if not path.is_file()]
        outcome = f"{missing[0]} is missing" if missing else check(file, statement)
        outcomes[f"{folder.name}/{name}"] = outcome
    return outcomes or {folder.name: "no vectors"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / "vectors"
    parser.add_argument("vectors", type=Path, nargs="?", default=default)
    vectors: Path = parser.parse_args().vectors
    outcomes = check_folder(vectors / "valid", ".json", check_valid)
    outcomes |= check_folder(vectors / "invalid", ".txt", check_invalid)
    failures = [f"{name}: {outcome}" for name, outcome in outcomes.items() if outcome]
    print(*failures, f"{len(outcomes) - len(failures)} passed, {len(failures)} failed", sep="\n")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
