"""Times the Python package beside torchvision and DALI's CPU pipeline, and its own overheads."""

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
from PIL import Image

from bench import loaders
from bench.report import arguments_with_level, figure, publish
from common.command import IMAGES
from common.drawing import scene_bytes

EPOCH_IMAGES = 640


def photos(scratch: Path) -> list[Path]:
    if IMAGES:
        return sorted((IMAGES / "photos").rglob("*.*"))
    for seed in range(100):
        Image.fromarray(scene_bytes(500, 375, seed=seed)).save(scratch / f"{seed}.jpg", quality=92)
    return sorted(scratch.glob("*.jpg"))


def row(title: str, seconds: dict[str, float]) -> list[str]:
    ours = seconds.pop("samepix")
    return [
        title,
        figure(ours * 1e3),
        *(f"{figure(each * 1e3)} ({each / ours:.1f}×)" for each in seconds.values()),
    ]


def evaluation_rows(files: list[Path], scratch: Path, rounds: int, level: str) -> Iterator[list[str]]:
    contenders, contents = loaders.evaluations(level), [file.read_bytes() for file in files]
    least = {name: np.full(len(files), np.inf) for name in contenders}
    for index, data in enumerate(contents):
        if not np.array_equal(contenders["samepix"](data), contenders["torchvision v1"](data)):
            sys.exit(f"{files[index]}: the tensor differs from torchvision's")
    for _ in range(rounds):
        for name, work in contenders.items():
            times = [
                timeit.timeit(partial(work, data), number=1, timer=time.process_time) for data in contents
            ]
            least[name] = np.minimum(least[name], times)
    yield row(
        "JPEG bytes to ImageNet's tensor, CPU time", {name: times.mean() for name, times in least.items()}
    )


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
        seconds = dict(zip(epochs, column, strict=True))
        on_threads = seconds.pop("samepix on threads")
        yield row(f"A training epoch on two workers, {clock} time", dict(seconds))
        yield row(f"The same with samepix on two threads, {clock} time", seconds | {"samepix": on_threads})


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
    options = arguments_with_level(__doc__).parse_args()
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", "The given buffer is not writable")
    if options.only in "overhead":
        publish(["Overhead", "CPU time"], list(overhead_rows(options.rounds)), options.page)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        files = photos(Path(name))
        jobs = [
            job
            for title, job in {"epoch": epoch_rows, "tensor": evaluation_rows}.items()
            if options.only in title
        ]
        rows = [each for job in jobs for each in job(files, Path(name), options.rounds, options.isa)]
    if rows:
        publish(
            ["Job, ms an image", "samepix", "torchvision v1", "torchvision v2", "DALI"], rows, options.page
        )


if __name__ == "__main__":
    main()
