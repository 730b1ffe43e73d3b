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

from bench.report import arguments_with_level, figure, publish
from bench.workers import ask, best_milliseconds, interleaved
from common.command import ENVIRONMENT, IMAGES, SAMEPIX
from common.drawing import scene_bytes

FLOOR = Path(SAMEPIX).with_name("floor")
SHRINK = ["--short", "256", "--mode", "bilinear", "--releases", "latest", "-q"]
ONE_THREAD = ENVIRONMENT | {"VIPS_CONCURRENCY": "1", "MAGICK_THREAD_LIMIT": "1"}
DRAWN = {"photos": (100, 500, 375, "jpg"), "large": (3, 3264, 2448, "jpg"), "png": (4, 768, 512, "png")}


def is_installed(program: str) -> bool:
    if not shutil.which(program):
        print(f"{program} is not installed, and is left out", file=sys.stderr)
    return bool(shutil.which(program))


def commands_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    """Every turn writes to an empty folder of its own, whose last contents can be inspected."""

    def __init__(self, scratch: Path, rounds: int, level: str) -> None:
        self.scratch, self.rounds = scratch, rounds
        self.samepix: list[object] = [SAMEPIX, "--isa", level]

    def inputs(self, kind: str) -> tuple[Path, list[Path]]:
        folder = IMAGES / kind if IMAGES else self.scratch / kind
        if not IMAGES and not folder.exists():
            folder.mkdir()
            count, width, height, suffix = DRAWN[kind]
            for seed in range(count):
                Image.fromarray(scene_bytes(width, height, seed=seed)).save(
                    folder / f"{seed}.{suffix}", quality=92
                )
        return folder, sorted(path for path in folder.rglob("*") if path.is_file())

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

    def require_pillows_pixels(self) -> None:
        for ours, theirs in zip(self.outputs("samepix"), self.outputs("pillow"), strict=True):
            if not np.array_equal(np.asarray(Image.open(ours)), np.asarray(Image.open(theirs))):
                sys.exit(f"{ours.name} differs from Pillow's")


def others(times: dict[str, float]) -> str:
    ours = times["samepix"]
    return ", ".join(
        f"{name} {figure(each)} ({each / ours:.2f}×)" for name, each in times.items() if name != "samepix"
    )


def shrink_rows(bench: Bench, kind: str) -> Iterator[list[str]]:
    folder, files = bench.inputs(kind)
    ours: list[object] = [*bench.samepix, folder, "-o", "./", "-j", 1, *SHRINK]
    # vipsthumbnail fits a box, so it gets the long side that these files have at a short side of 256.
    long_side = round(
        float(np.mean([256 * max(Image.open(f).size) / min(Image.open(f).size) for f in files]))
    )
    saved = "%s.png" if kind == "png" else "%s.jpg[Q=95]"
    commands: dict[str, list[object]] = {
        "samepix": ours,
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
    if kind == "large":
        commands["draft"] = [*ours, "--draft"]
    times = bench.race(commands, ["pillow", "pillow-simd", "opencv"], files)
    bench.require_pillows_pixels()
    draft = times.pop("draft", None)
    sizes = [sum(path.stat().st_size for path in bench.outputs(name)) for name in ("samepix", "pillow")]
    note = f"; files {sizes[0] / sizes[1] - 1:+.1%} against Pillow's" if kind == "png" else ""
    yield [f"`{kind}/` to short side 256", figure(times["samepix"]), others(times) + note]
    if draft:
        yield [
            "The same with `--draft`",
            figure(draft),
            others(
                {"samepix": draft}
                | {name: times[name] for name in ("vipsthumbnail", "pillow") if name in times}
            ),
        ]


def tensor_rows(bench: Bench) -> Iterator[list[str]]:
    folder, files = bench.inputs("photos")
    ours: list[object] = [*bench.samepix, folder, "-o", "tensor.raw", "-j", 1, "-q", "--preset", "imagenet"]
    ours += ["--releases", "latest"]
    times = bench.race({"samepix": ours}, ["torchvision"], files)
    if len({(bench.scratch / "out" / name / "tensor.raw").read_bytes() for name in times}) != 1:
        sys.exit("the tensor differs from torchvision's")
    yield ["`photos/` with `--preset imagenet`", figure(times["samepix"]), others(times)]
    unwritten: list[object] = [*ours, "-o", "/dev/null", "--format", "raw"]
    times = bench.race({"samepix": unwritten}, ["torchvision-unwritten"], files)
    times["torchvision"] = times.pop("torchvision-unwritten")
    yield ["The same, with the tensor thrown away", figure(times["samepix"]), others(times)]


def start_rows(bench: Bench) -> Iterator[list[str]]:
    photo = bench.inputs("photos")[1][0]
    commands = {
        "samepix": [*bench.samepix, photo, "-o", "out.jpg", *SHRINK],
        "djpeg": ["djpeg", "-outfile", "out.ppm", photo],
    }
    times = interleaved(
        {name: partial(bench.command, name, words, 0.1) for name, words in commands.items()}, bench.rounds
    )
    yield ["One small JPEG, whole process", figure(times["samepix"]), others(times)]


def thread_rows(bench: Bench) -> Iterator[list[str]]:
    folder, files = bench.inputs("photos")
    counts = {"samepix": 2, "one thread": 1}
    times = bench.race(
        {name: [*bench.samepix, folder, "-o", "./", "-j", n, *SHRINK] for name, n in counts.items()},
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

    times = interleaved({name: partial(resize_time, n) for name, n in counts.items()}, bench.rounds)
    yield ["One 4032x3024 float tensor on two threads, resize only", figure(times["samepix"]), others(times)]


def main() -> None:
    options = arguments_with_level(__doc__).parse_args()
    jobs: dict[str, Callable[[Bench], Iterator[list[str]]]] = {
        kind: partial(shrink_rows, kind=kind) for kind in DRAWN
    }
    jobs |= {"tensor": tensor_rows, "start": start_rows, "threads": thread_rows}
    # In memory, so that the disk's mood is not what is measured.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        bench = Bench(Path(scratch), options.rounds, options.isa)
        rows = [row for name, job in jobs.items() if options.only in name for row in job(bench)]
    publish(["Job", "samepix, ms an image", "Others, ms (times as long)"], rows, options.page)


if __name__ == "__main__":
    main()
