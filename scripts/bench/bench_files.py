"""Times whole jobs from file to file. Commands are timed with their start-up; Python loops without."""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench.report import arguments_with_earlier, figure, others, publish, release_of
from bench.samples import DRAWN, sample_files
from bench.workers import ask, best_milliseconds, interleaved
from common.command import ENVIRONMENT, SAMEPIX

FLOOR = Path(SAMEPIX).with_name("floor")
SHRINK = ["--short", "256", "--mode", "bilinear", "--releases", "latest", "-q"]
ONE_THREAD = ENVIRONMENT | {"VIPS_CONCURRENCY": "1", "MAGICK_THREAD_LIMIT": "1"}
THREADS = {"samepix": 2, "one thread": 1}


def is_installed(program: str) -> bool:
    if not shutil.which(program):
        print(f"{program} is not installed, and is left out", file=sys.stderr)
    return bool(shutil.which(program))


def commands_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    """Every turn writes to an empty folder of its own, whose last contents can be inspected."""

    def __init__(self, scratch: Path, rounds: int, level: str, earlier: Path | None) -> None:
        self.scratch, self.rounds = scratch, rounds
        self.earlier = {release_of(earlier): earlier.resolve() / "samepix"} if earlier else {}
        self.samepix: list[object] = [SAMEPIX, "--isa", level]

    def with_earlier(self, words: list[object]) -> dict[str, list[object]]:
        return {"samepix": words} | {name: [path, *words[1:]] for name, path in self.earlier.items()}

    def inputs(self, kind: str) -> tuple[Path, list[Path]]:
        return sample_files(self.scratch, kind)

    def emptied(self, name: str) -> Path:
        folder = self.scratch / "out" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def command(
        self,
        name: str,
        words: Sequence[object],
        seconds: float = 0,
        clock: Callable[[], float] = commands_cpu_time,
    ) -> float:
        run = partial(subprocess.run, [str(word) for word in words], env=ONE_THREAD, check=True)
        return best_milliseconds(partial(run, cwd=self.emptied(name)), seconds, clock)

    def race(
        self,
        commands: dict[str, list[object]],
        loops: Sequence[str],
        files: list[Path],
        clock: Callable[[], float] = commands_cpu_time,
    ) -> dict[str, float]:
        turns: dict[str, Callable[[], float]] = {
            name: partial(self.command, name, words, clock=clock)
            for name, words in commands.items()
            if name == "samepix" or is_installed(str(words[0]))
        }
        for name in loops:
            turns[name] = partial(lambda peer: ask(peer, "files", files, self.emptied(peer)), name)
        return {name: total / len(files) for name, total in interleaved(turns, self.rounds).items()}

    def outputs(self, name: str) -> list[Path]:
        found = (self.scratch / "out" / name).rglob("[!.]*")
        return sorted((path for path in found if path.is_file()), key=lambda path: path.name)

    def require_pillows_pixels(self, peer: str) -> None:
        for ours, theirs in zip(self.outputs("samepix"), self.outputs(peer), strict=True):
            if not np.array_equal(np.asarray(Image.open(ours)), np.asarray(Image.open(theirs))):
                sys.exit(f"{ours.name} differs from Pillow's")


def shrink_rows(bench: Bench, kind: str) -> Iterator[list[str]]:
    folder, files = bench.inputs(kind)
    ours: list[object] = [*bench.samepix, folder, "-o", "./", "-j", 1, *SHRINK]
    # vipsthumbnail fits a box, so it gets the long side that these files have at a short side of 256.
    long_side = round(
        float(np.mean([256 * max(Image.open(f).size) / min(Image.open(f).size) for f in files]))
    )
    saved = "%s.png" if kind == "png" else "%s.jpg[Q=95]"
    commands: dict[str, list[object]] = {
        **bench.with_earlier(ours),
        "vipsthumbnail": [
            "vipsthumbnail",
            *files,
            "--size",
            long_side,
            "-o",
            bench.scratch / "out/vipsthumbnail" / saved,
        ],
        "ImageMagick": [
            "mogrify",
            "-path",
            ".",
            "-filter",
            "triangle",
            "-resize",
            "256x256^",
            "-quality",
            95 if kind != "png" else 65,
            *files,
        ],
    }
    if kind != "png":
        commands["floor"] = [FLOOR, ".", *files]
    times = bench.race(commands, ["pillow", "pillow-simd", "opencv"], files)
    bench.require_pillows_pixels("pillow")
    sizes = [sum(path.stat().st_size for path in bench.outputs(name)) for name in ("samepix", "pillow")]
    note = f"; files {sizes[0] / sizes[1] - 1:+.1%} against Pillow's" if kind == "png" else ""
    yield [f"`{kind}/` to short side 256", figure(times["samepix"]), others(times) + note]
    if kind == "large":
        drafts = {"samepix": [*ours, "--draft"], "vipsthumbnail": commands["vipsthumbnail"]}
        times = bench.race(drafts, ["pillow-draft"], files)
        bench.require_pillows_pixels("pillow-draft")
        yield ["The same with `--draft`", figure(times["samepix"]), others(times)]


def tensor_rows(bench: Bench) -> Iterator[list[str]]:
    folder, files = bench.inputs("photos")
    ours: list[object] = [*bench.samepix, folder, "-j", 1, "-q", "--preset", "imagenet"]
    ours += ["--releases", "latest"]
    times = bench.race(bench.with_earlier([*ours, "-o", "tensor.raw"]), ["torchvision"], files)
    if len({(bench.scratch / "out" / name / "tensor.raw").read_bytes() for name in times}) != 1:
        sys.exit("the tensor differs from torchvision's")
    yield ["`photos/` with `--preset imagenet`", figure(times["samepix"]), others(times)]
    unwritten: list[object] = [*ours, "-o", "/dev/null", "--format", "raw"]
    times = bench.race(bench.with_earlier(unwritten), ["torchvision-unwritten"], files)
    times["torchvision"] = times.pop("torchvision-unwritten")
    yield ["The same, with the tensor thrown away", figure(times["samepix"]), others(times)]


def start_rows(bench: Bench) -> Iterator[list[str]]:
    photo = bench.inputs("photos")[1][0]
    commands = {
        **bench.with_earlier([*bench.samepix, photo, "-o", "out.jpg", "--overwrite", *SHRINK]),
        "djpeg": ["djpeg", "-outfile", "out.ppm", photo],
    }
    times = interleaved(
        {name: partial(bench.command, name, words, 0.1) for name, words in commands.items()}, bench.rounds
    )
    yield ["One small JPEG, whole process", figure(times["samepix"]), others(times)]


def shared_photo_rows(bench: Bench) -> Iterator[list[str]]:
    """By the clock, and with the start of the process, which no thread shortens."""
    photos = bench.inputs("large")[1]
    totals = dict.fromkeys(THREADS, 0.0)
    for photo in photos:
        words: list[object] = [*bench.samepix, photo, "-o", "out.jpg", "--overwrite", *SHRINK]
        turns: dict[str, Callable[[], float]] = {
            name: partial(bench.command, name, [*words, "-j", n], 0.1, time.perf_counter)
            for name, n in THREADS.items()
        }
        for name, best in interleaved(turns, bench.rounds).items():
            totals[name] += best / len(photos)
    yield ["One of `large/` on two threads, whole process", figure(totals["samepix"]), others(totals)]


def thread_rows(bench: Bench) -> Iterator[list[str]]:
    folder, files = bench.inputs("photos")
    times = bench.race(
        {name: [*bench.samepix, folder, "-o", "./", "-j", n, *SHRINK] for name, n in THREADS.items()},
        [],
        files,
        time.perf_counter,
    )
    yield ["`photos/` on two threads", figure(times["samepix"]), others(times)]

    tensor = bench.scratch / "large.npy"
    np.save(tensor, np.random.default_rng(0).random((3024, 4032, 3), np.float32))

    def resize_time(threads: int) -> float:
        words = f"-l torch -m bicubic --antialias -s 1024x768 -o /dev/null --timings -j {threads}".split()
        done = subprocess.run(
            [*map(str, bench.samepix), str(tensor), *words], capture_output=True, check=True
        )
        return float(json.loads(done.stderr)["resize_ms"])

    times = interleaved({name: partial(resize_time, n) for name, n in THREADS.items()}, bench.rounds)
    yield ["One 4032x3024 float tensor on two threads, resize only", figure(times["samepix"]), others(times)]


def main() -> None:
    options = arguments_with_earlier(__doc__).parse_args()
    jobs: dict[str, Callable[[Bench], Iterator[list[str]]]] = {
        kind: partial(shrink_rows, kind=kind) for kind in DRAWN
    }
    jobs |= {
        "tensor": tensor_rows,
        "start": start_rows,
        "threads": thread_rows,
        "one photo": shared_photo_rows,
    }
    # In memory, so that the disk's mood is not what is measured.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        bench = Bench(Path(scratch), options.rounds, options.isa, options.against)
        rows = [row for name, job in jobs.items() if options.only in name for row in job(bench)]
    publish(["Job", "samepix, ms an image", "Others, ms (times as long)"], rows, options.page)


if __name__ == "__main__":
    main()
