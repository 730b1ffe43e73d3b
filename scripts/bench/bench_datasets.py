"""How a batch scales: with threads, and from 10,000 to 100,000 files."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from bench.report import common_arguments, figure, publish
from common.command import IMAGES, ROOT, SAMEPIX

PHOTOS, FILES_PER_CLASS = 1000, 1000
OUTPUTS = ("tree/", "stack.npy", "shard.tar")


def make_dataset(folder: Path, sources: list[Path], count: int) -> Path:
    for index in range(count):
        source = sources[index % len(sources)]
        path = folder / f"class{index // FILES_PER_CLASS:03}" / f"image{index:06}{source.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(source.resolve())
    return folder


def measure(folder: Path, output: str, options: list[str]) -> tuple[float, float]:
    """Seconds, and the peak resident MiB."""
    results = folder.with_name("results")
    words = [SAMEPIX, "-q", str(folder), "-o", f"{results}/{output}", "--manifest", f"{results}/run.jsonl"]
    start = time.perf_counter()
    # A child of this process would inherit its peak.
    done = subprocess.run(
        ["time", "-f", "%M", *words, "--labels", "dirs", *options], stderr=subprocess.PIPE, check=True
    )
    seconds = time.perf_counter() - start
    shutil.rmtree(results)
    return seconds, int(done.stderr) / 1024


def best_of(runs: list[tuple[Path, list[str]]], output: str, rounds: int) -> list[tuple[float, float]]:
    turns = [[measure(folder, output, options) for folder, options in runs] for _ in range(rounds)]
    return [min(results) for results in zip(*turns, strict=True)]


def main() -> None:
    given = common_arguments(__doc__).parse_args()
    drawn = ROOT / "tests" / "inputs"
    photos = sorted(IMAGES.glob("photos/*/*")) if IMAGES else [drawn / "photo.jpg"]
    rows = []
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        folder = make_dataset(Path(name, "photos"), photos, PHOTOS)
        sets = [make_dataset(Path(name, str(n)), [drawn / "gray.jpg"], n) for n in (10_000, 100_000)]
        for output in OUTPUTS:
            options = ["--preset", "imagenet"] if output.endswith(".npy") else ["--short", "256"]
            (one, _), (two, _) = best_of(
                [(folder, [*options, f"-j{threads}"]) for threads in (1, 2)], output, given.rounds
            )
            (few, _), (many, peak) = best_of(
                [(files, ["--size", "8"]) for files in sets], output, given.rounds
            )
            rows.append([f"`{output}`", *map(figure, (one / two, many, many / few, peak))])
    heading = ["Output", "Two threads over one", "100,000 files, s", "Over 10,000 files", "Peak MiB"]
    publish(heading, rows, given.page)


if __name__ == "__main__":
    main()
