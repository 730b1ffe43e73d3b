"""Times grad, roi-align and conv-transpose beside torch and torchvision, on one thread and in memory."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.report import common_arguments, figure, publish
from common.command import ENVIRONMENT, SAMEPIX, Array
from common.libraries import Method, Target, torch_module
from common.operators import Convolution, Pooling, random_boxes, saved, torch_resize

RANDOM = np.random.default_rng(1)


@dataclass(frozen=True)
class Case:
    name: str
    arguments: list[object]
    theirs: Callable[[], object]


def noise(*shape: int) -> Array:
    return RANDOM.standard_normal(shape, np.float32)


def backward_of(result: Any, source: Any, gradient: Array) -> Callable[[], object]:
    torch = torch_module()
    return partial(torch.autograd.grad, result, source, torch.from_numpy(gradient), retain_graph=True)


def gradient_cases() -> Iterator[Case]:
    filters = [("nearest", False), ("bilinear", False), ("bicubic", False), ("bicubic", True)]
    for shape, (width, height) in [((8, 3, 375, 500), (224, 224)), ((2, 64, 64, 64), (128, 128))]:
        for mode, antialias in filters:
            method, gradient = Method("torch", mode, antialias or None), noise(*shape[:2], height, width)
            images = torch_module().zeros(shape, requires_grad=True)
            yield Case(
                f"{mode}{' antialiased' * antialias}, {'x'.join(map(str, shape))} to {height}x{width}",
                [
                    "grad",
                    gradient,
                    "--input-size",
                    f"{shape[3]}x{shape[2]}",
                    "--input-layout=chw",
                    *method.arguments(),
                ],
                backward_of(torch_resize(method, images, Target((width, height))), images, gradient),
            )


def roi_cases() -> Iterator[Case]:
    for shape, count, largest, pooling in [
        ((2, 256, 50, 68), 512, 0.5, Pooling((7, 7), samples=2, aligned=True)),
        ((1, 256, 100, 136), 100, 0.4, Pooling((14, 14), aligned=True)),
        ((1, 256, 200, 272), 20, 0.1, Pooling((7, 7), samples=2, aligned=True)),
        ((1, 3, 1024, 1024), 100, 0.2, Pooling((64, 64), aligned=True)),
    ]:
        images, boxes = noise(*shape), random_boxes(RANDOM, count, shape, False, largest).astype(np.float32)
        gradient, features = (
            noise(count, shape[1], *pooling.size),
            torch_module().tensor(images, requires_grad=True),
        )
        name = f"{'x'.join(map(str, shape))}, {count} boxes to {pooling.size[0]}x{pooling.size[1]}"
        arguments = ["roi-align", images, "--rois", boxes, *pooling.arguments()]
        yield Case(name, arguments, partial(pooling.with_torchvision, features.detach(), boxes))
        yield Case(
            "its gradient",
            [*arguments, "--grad", gradient],
            backward_of(pooling.with_torchvision(features, boxes), features, gradient),
        )


def conv_cases() -> Iterator[Case]:
    for shape, outputs in [
        ((1, 64, 64, 64), 64),
        ((8, 64, 64, 64), 64),
        ((1, 256, 16, 16), 128),
        ((1, 64, 128, 128), 3),
        ((64, 256, 2, 2), 256),
    ]:
        images, weights, bias = noise(*shape), noise(shape[1], outputs, 4, 4), noise(outputs)
        settings = Convolution((2, 2), (1, 1), (1, 1), (0, 0))
        yield Case(
            f"{'x'.join(map(str, shape))} to {outputs} channels",
            ["conv-transpose", images, "--weight", weights, "--bias", bias, *settings.arguments()],
            partial(settings.reference, images, weights, bias),
        )


def our_milliseconds(words: list[object]) -> float:
    """Includes checking, tables and the result's memory, all in a fresh process; leaves out the files."""
    command = [SAMEPIX, *map(str, words), "--threads", "1", "--timings"]
    done = subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=ENVIRONMENT, check=True
    )
    return float(json.loads(done.stderr.splitlines()[-1])["resize_ms"])


def their_milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1e3


def measure(case: Case, rounds: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        words = saved(case.arguments, Path(folder))
        turns = [(their_milliseconds(case.theirs), our_milliseconds(words)) for _ in range(rounds)]
    theirs, ours = np.min(turns, axis=0)
    return [case.name, figure(theirs), figure(ours), figure(theirs / ours)]


def main() -> None:
    parser = common_arguments(__doc__)
    parser.set_defaults(rounds=9)
    options = parser.parse_args()
    for heading, cases in [
        ("Resize gradient", gradient_cases),
        ("RoI Align", roi_cases),
        ("Transposed convolution", conv_cases),
    ]:
        if options.only in heading:
            rows = [measure(case, options.rounds) for case in cases()]
            publish([heading, "torch, ms", "samepix, ms", "Times as fast"], rows, options.page)


if __name__ == "__main__":
    main()
