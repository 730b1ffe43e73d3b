"""Times the Python package beside torchvision, TorchCodec and DALI's CPU pipeline, and its own overheads."""

import argparse
import importlib
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import samepix
import torch

from bench import loaders
from bench.report import arguments_with_earlier, figure, others, publish, release_of
from bench.samples import sample_files

EPOCH_IMAGES = 640


def listed(title: str, seconds: dict[str, float]) -> list[str]:
    milliseconds = {name: each * 1e3 for name, each in seconds.items()}
    return [title, figure(milliseconds["samepix"]), others(milliseconds)]


def row(title: str, seconds: dict[str, float]) -> list[str]:
    ours = seconds.pop("samepix")
    return [
        title,
        figure(ours * 1e3),
        *(f"{figure(each * 1e3)} ({each / ours:.1f}×)" for each in seconds.values()),
    ]


def race(
    contenders: dict[str, Callable[[bytes], Any]],
    judge: str,
    files: list[Path],
    rounds: int,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """The mean over the files of each one's best time."""
    contents = [file.read_bytes() for file in files]
    least = {name: np.full(len(files), np.inf) for name in contenders}
    for file, data in zip(files, contents, strict=True):
        if not np.array_equal(contenders["samepix"](data), contenders[judge](data)):
            sys.exit(f"{file}: the result differs from that of {judge}")
    for _ in range(rounds):
        for name, work in contenders.items():
            times = [timeit.timeit(partial(work, data), number=1, timer=clock) for data in contents]
            least[name] = np.minimum(least[name], times)
    return {name: times.mean() for name, times in least.items()}


def import_earlier(build: Path) -> Any:
    """The package that `make python` laid out there, beside the one that is imported already."""

    def take_modules() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "samepix"}

    ours = take_modules()
    sys.path.insert(0, str(build / "python"))
    earlier = importlib.import_module("samepix")
    del sys.path[0]
    take_modules()
    sys.modules.update(ours)
    return earlier


def photo_rows(options: argparse.Namespace, scratch: Path) -> Iterator[list[str]]:
    small, large = sample_files(scratch, "photos")[1], sample_files(scratch, "large")[1]
    tensors, pixels = loaders.evaluations(options.isa), loaders.decoders(options.isa)
    if options.against:
        name, earlier = release_of(options.against), import_earlier(options.against)
        tensors[name] = earlier.Pipeline(preset="imagenet", releases="installed", isa=options.isa, quiet=True)
        pixels[name] = earlier.Pipeline(color="rgb", isa=options.isa, quiet=True)
    yield listed("`photos/` to ImageNet's tensor", race(tensors, "torchvision v1", small, options.rounds))
    yield listed("`large/` to ImageNet's tensor", race(tensors, "torchvision v1", large, options.rounds))
    yield listed("`photos/` to pixels", race(pixels, "Pillow", small, options.rounds))


def shared_photo_rows(options: argparse.Namespace, scratch: Path) -> Iterator[list[str]]:
    pipeline = samepix.Pipeline(short=256, isa=options.isa, quiet=True)
    contenders: dict[str, Callable[[bytes], Any]] = {
        "samepix": lambda data: pipeline.batch([data], threads=2),
        "one thread": lambda data: pipeline.batch([data], threads=1),
    }
    seconds = race(
        contenders, "one thread", sample_files(scratch, "large")[1], 8 * options.rounds, time.perf_counter
    )
    yield listed("One of `large/` to short side 256 on two threads, wall time", seconds)


def cpu_seconds() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def wait_until_idle() -> None:
    """DALI reads ahead past the end of an epoch, which must not be charged to the next contender."""
    before = -np.inf
    while time.process_time() - before > 0.002:
        before = time.process_time()
        time.sleep(0.2)


def epoch_seconds(epoch: Callable[[], Iterable[Any]]) -> tuple[float, float]:
    cpu, wall = cpu_seconds(), time.perf_counter()
    count = sum(len(images) for images in epoch())
    assert count == EPOCH_IMAGES, count
    wall = time.perf_counter() - wall
    wait_until_idle()
    return wall / count, (cpu_seconds() - cpu) / count


def epoch_rows(files: list[Path], scratch: Path, rounds: int, level: str) -> Iterator[list[str]]:
    folder = scratch / "train" / "class"
    folder.mkdir(parents=True)
    for index in range(EPOCH_IMAGES):
        (folder / f"{index}.jpg").write_bytes(files[index % len(files)].read_bytes())
    epochs = loaders.epochs(folder.parent, EPOCH_IMAGES, level)
    times = np.min([[epoch_seconds(epoch) for epoch in epochs.values()] for _ in range(rounds)], axis=0)
    for clock, column in zip(("wall", "CPU"), times.T, strict=True):
        yield row(f"A training epoch on two workers, {clock} time", dict(zip(epochs, column, strict=True)))


def overhead_rows(rounds: int) -> Iterator[list[str]]:
    tiny, pipeline = np.zeros((2, 2, 3), np.uint8), samepix.Pipeline(size=1, quiet=True)
    train = samepix.Pipeline(size=1, random_region=True, random_flip=0.5, quiet=True)
    calls: dict[str, Callable[[], object]] = {
        "`pipeline(array)`": lambda: pipeline(tiny),
        "The same with random draws": lambda: train(tiny),
        "`samepix.resize(array, width=, height=, like=, mode=)`": lambda: samepix.resize(
            tiny, width=1, height=1, like="opencv", mode="area", quiet=True
        ),
    }
    for title, call in calls.items():
        seconds = min(timeit.repeat(call, repeat=20 * rounds, number=100, timer=time.thread_time)) / 100
        yield [title, f"{figure(seconds * 1e6)} µs"]
    program = (
        "import numpy, time; start = time.thread_time(); import samepix; print(time.thread_time() - start)"
    )
    seconds = min(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(rounds))
    yield ["`import samepix`, after NumPy", f"{figure(seconds * 1e3)} ms"]


def main() -> None:
    options = arguments_with_earlier(__doc__).parse_args()
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "The given buffer is not writable")
    if options.only in "overhead":
        publish(["Overhead", "CPU time"], list(overhead_rows(options.rounds)), options.page)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        scratch = Path(name)
        if options.only in "epoch":
            rows = list(epoch_rows(sample_files(scratch, "photos")[1], scratch, options.rounds, options.isa))
            heading = [
                "Job, ms an image",
                "samepix",
                "torchvision v1",
                "torchvision v2",
                "TorchCodec",
                "WebDataset",
                "DALI",
            ]
            publish(heading, rows, options.page)
        jobs = {"tensor": photo_rows, "one photo": shared_photo_rows}
        rows = [
            each for title, job in jobs.items() if options.only in title for each in job(options, scratch)
        ]
    if rows:
        publish(["From JPEG bytes", "samepix, ms an image", "Others, ms (times as long)"], rows, options.page)


if __name__ == "__main__":
    main()
