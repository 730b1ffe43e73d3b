"""Times --model beside both back ends of transformers, from a JPEG file to tensors, and a small server."""

import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import samepix
import torch
from PIL import Image
from samepix import _processor

from bench.report import arguments_with_level, figure, geometric_mean, publish
from common.command import IMAGES
from common.drawing import scene_bytes
from common.processors import as_array, describe_releases, difference, real_class

PHOTOS, REQUESTS, SERVER_THREADS = 20, 24, 2
# Each class's defaults, but for the sizes that its best-known models publish.
MODELS: dict[str, dict[str, Any]] = {
    "ViT": {},
    "CLIP": {},
    "Detr": {},
    "Siglip2": {},
    "Qwen2VL": {"max_pixels": 12845056},
    "LlavaNext": {"size": {"shortest_edge": 336}, "crop_size": 336},
    "Idefics3": {"size": {"longest_edge": 2048}, "max_image_size": {"longest_edge": 512}},
}
Work = Callable[[str], Any]


def photos(folder: Path, is_large: bool) -> list[str]:
    if IMAGES:
        paths = sorted(IMAGES.glob("large/*.jpg")) if is_large else sorted(IMAGES.glob("photos/*/*"))[::5]
        return [str(path) for path in paths[:PHOTOS]]
    sizes = [(4032, 3024)] if is_large else [(500 - seed, 375) for seed in range(PHOTOS)]
    for seed, (width, height) in enumerate(sizes):
        Image.fromarray(scene_bytes(width, height, seed=seed)).save(folder / f"{width}.jpg", quality=92)
    return [str(folder / f"{width}.jpg") for width, _ in sizes]


def pipeline_of(name: str, isa: str, threads: int = 1) -> Work:
    config = {"image_processor_type": f"{name}ImageProcessor"} | MODELS[name]
    pipeline: Work = samepix.Pipeline(model=config, isa=isa, threads=threads)
    return pipeline


def real_of(name: str, backend: str) -> Work:
    return partial(real_class(name, backend)(**MODELS[name]), return_tensors="pt")


def milliseconds(works: list[Work], files: list[str], rounds: int, timer: Callable[[], float]) -> list[float]:
    """For each, the mean over the photos of the least time."""
    least = np.full((len(works), len(files)), np.inf)
    for _ in range(rounds):
        times = [
            [timeit.timeit(partial(work, file), number=1, timer=timer) for file in files] for work in works
        ]
        least = np.minimum(least, times)
    return [float(row.mean()) * 1e3 for row in least]


def one_thread(name: str, isa: str, files: list[str], rounds: int) -> list[float]:
    """The three times, and the ratio."""
    works = [pipeline_of(name, isa), real_of(name, "torchvision"), real_of(name, "pil")]
    for file in files:
        if fault := difference(
            works[0](file), {key: as_array(value) for key, value in works[1](file).items()}
        ):
            sys.exit(f"{name}: {fault}")
    times = milliseconds(works, files, rounds, time.process_time)
    return [*times, min(times[1:]) / times[0]]


def serve(processor: Any, files: list[str]) -> list[str]:
    """Each thread takes the next request as soon as it has answered one."""

    def answer(file: str) -> float:
        return timeit.timeit(partial(processor, file, return_tensors="pt"), number=1) * 1e3

    with ThreadPoolExecutor(SERVER_THREADS) as pool:
        list(pool.map(answer, files * SERVER_THREADS))
        start = time.perf_counter()
        times = list(pool.map(answer, (files * REQUESTS)[:REQUESTS]))
        rate = REQUESTS / (time.perf_counter() - start)
    return [figure(float(np.median(times))), figure(max(times)), figure(rate)]


def server_rows(isa: str, files: list[str]) -> Iterator[list[str]]:
    real = real_class("Qwen2VL", "torchvision")(**MODELS["Qwen2VL"])
    # accelerate() has no setting for the CPU level.
    with mock.patch.object(_processor, "CarefulPipeline", partial(_processor.CarefulPipeline, isa=isa)):
        for threads in 1, 2:
            torch.set_num_threads(threads)
            yield ["As it is", str(threads), *serve(real, files)]
            yield ["Accelerated", str(threads), *serve(samepix.accelerate(real, strict=True), files)]


def main() -> None:
    options = arguments_with_level(__doc__).parse_args()
    print(describe_releases())
    with tempfile.TemporaryDirectory() as folder:
        small, large = photos(Path(folder), False), photos(Path(folder), True)
        times = {
            name: one_thread(name, options.isa, small, options.rounds)
            for name in MODELS
            if options.only in name
        }
        rows = [[name, *map(figure, row[:3]), f"{row[3]:.1f}"] for name, row in times.items()]
        rows.append(["Geometric mean", "", "", "", f"{geometric_mean(row[3] for row in times.values()):.1f}"])
        row = one_thread("Qwen2VL", options.isa, large, options.rounds)
        rows.append(["Qwen2VL, large photos", *map(figure, row[:3]), f"{row[3]:.1f}"])
        publish(["Processor", "samepix, ms", "torchvision", "pil", "Ratio to the faster"], rows, options.page)

        works = [pipeline_of("Qwen2VL", options.isa, threads) for threads in (1, 2)]
        one, two = milliseconds(works, large, 2 * options.rounds, time.perf_counter)
        rows = [["Qwen2VL", figure(one), figure(two), f"{one / two:.2f}"]]
        publish(["One large photo", "One thread, ms", "Two threads", "Ratio"], rows, options.page)

        heading = ["Server", "torch's threads", "Median request, ms", "Slowest", "Requests a second"]
        publish(heading, list(server_rows(options.isa, large)), options.page)


if __name__ == "__main__":
    main()
