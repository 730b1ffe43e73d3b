"""Markdown tables, on standard output and in the documentation."""

import argparse
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from common.command import samepix

# The default is the first that the machine has.
LEVELS = {"avx2": "AVX2", "avx512": "AVX-512", "neon": "NEON"}


def common_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=5, help="turns for each contender")
    parser.add_argument("--only", default="", help="part of a title, to run only those rows")
    parser.add_argument(
        "--page", type=Path, help="a Markdown page whose tables with the same heading are replaced"
    )
    return parser


def arguments_with_level(description: str | None) -> argparse.ArgumentParser:
    parser = common_arguments(description)
    levels = [level for level in LEVELS if level.encode() in samepix(["--version"])]
    parser.add_argument("--isa", choices=levels, default=levels[0], help="samepix's CPU level")
    return parser


def arguments_with_earlier(description: str | None) -> argparse.ArgumentParser:
    parser = arguments_with_level(description)
    parser.add_argument(
        "--against", type=Path, help="the build folder of an earlier release, to time beside this one"
    )
    return parser


def release_of(build: Path) -> str:
    """Such as "samepix 1.1.0"."""
    return " ".join(subprocess.check_output([build / "samepix", "--version"], text=True).split()[:2])


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def others(times: dict[str, float]) -> str:
    ours = times["samepix"]
    return ", ".join(
        f"{name} {figure(each)} ({each / ours:.2f}×)" for name, each in times.items() if name != "samepix"
    )


def publish(heading: Sequence[str], rows: Iterable[Sequence[str]], page: Path | None) -> None:
    lines = [heading, ["---"] * len(heading), *rows]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(table, flush=True)
    if page:
        old_table = re.compile(rf"^\| {re.escape(heading[0])} \|.*\n(\|.*\n)*", re.MULTILINE)
        page.write_text(old_table.sub(lambda _: table, page.read_text(), count=1))
