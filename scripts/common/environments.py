"""Running a script under each of the real releases that requirements/releases.txt lists."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

from common.command import ENVIRONMENT, ROOT

REQUIREMENTS = ROOT / "scripts" / "requirements"
# Pillow-SIMD comes only as source.
INSTALLING = ENVIRONMENT | {"CC": "cc -mavx2"}


def install(name: str, requirements: object, **variables: str) -> str:
    """Returns the environment's Python."""
    words = [str(ROOT / "scripts" / "environment.sh"), name, str(requirements)]
    return subprocess.check_output(words, env=INSTALLING | variables, text=True).strip()


def release_pythons(names: Sequence[str] | None = None) -> Iterator[str]:
    """The Python of each environment, or of those named. The first is "reference"."""
    if not names or "reference" in names:
        yield install("reference", REQUIREMENTS / "reference.txt")
    for line in (REQUIREMENTS / "releases.txt").read_text().splitlines():
        name, *packages = line.split()
        if name != "#" and (not names or name in names):
            with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
                print(*packages, sep="\n", file=file, flush=True)
                yield install(f"release-{name}", file.name, UV_OVERRIDE=str(REQUIREMENTS / "overrides.txt"))


def results_under(python: str, module: str, arguments: Sequence[object]) -> Iterator[Any]:
    """Runs a module that prints a JSON value a line, and yields those."""
    with subprocess.Popen(
        [python, "-m", module, *map(str, arguments)], stdout=subprocess.PIPE, env=ENVIRONMENT, text=True
    ) as process:
        yield from map(json.loads, process.stdout or [])
    if process.returncode:
        sys.exit(f"{module} failed under {python}")
