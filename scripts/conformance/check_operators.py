"""Compares the tensor operators with torch, torchvision, TensorFlow and mmcv on fresh random cases."""

import argparse
import pathlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bench.report import publish
from common import cases
from common.cases import Path, Random
from common.command import Array, resized
from common.libraries import NUMPY_TYPES, Method, Target, registry
from common.operators import (
    Convolution,
    Pooling,
    computed,
    has_autograd,
    mmcv_worker,
    random_boxes,
    relative_error,
    resize_gradient,
    transposed_forward,
)

GRADIENT_TOLERANCE = 1e-5

# Each trial gives its errors, and a description for the report of a failure.
Trial = Callable[[Random], tuple[list[float], str]]


@dataclass(frozen=True)
class Row:
    operator: str
    judge: str
    tolerance: float
    trials: list[Trial]
    share: float = 1  # of --cases, for each trial


def gradient_case(random: Random, path: Path) -> tuple[Method, Array, Target, Array]:
    """A resize, an HWC image, and samepix's result for it."""
    while True:
        size, new_size = cases.random_sizes(random)
        method = replace(path.method, extras=cases.random_extras(random, path, size))
        target = cases.random_target(random, method, size, new_size)
        image = random.random((size[1], size[0], int(random.integers(1, 6)))).astype(NUMPY_TYPES[path.type])
        result = resized(image, [*method.arguments(), *target.arguments()])
        if not cases.is_known_defect(method, image, result.shape):
            return method, image, target, result


def our_gradient(random: Random, method: Method, gradient: Array, image: Array, target: Target) -> Array:
    words = ["--input-size", f"{image.shape[1]}x{image.shape[0]}", *method.arguments(), *target.arguments()]
    if random.random() < 0.5:
        return computed(["grad", gradient, "--input-layout", "hwc", *words])
    return computed(["grad", gradient.transpose(0, 3, 1, 2), "--input-layout", "chw", *words]).transpose(
        0, 2, 3, 1
    )


def autograd_trial(path: Path, random: Random) -> tuple[list[float], str]:
    method, image, target, result = gradient_case(random, path)
    gradient = random.uniform(-0.5, 1, (2, *result.shape)).astype(result.dtype)
    ours, size = our_gradient(random, method, gradient, image, target), (image.shape[1], image.shape[0])
    error = relative_error(ours, resize_gradient(method, gradient, size, target))
    description = f"{image.shape} {path.type} {' '.join(method.arguments() + target.arguments())}"
    if error > GRADIENT_TOLERANCE:
        print(f"autograd is off by {error:.2g}, so the forward pass judges {description}", file=sys.stderr)
        error = relative_error(ours, transposed_forward(method, gradient, size, target))
    return [error], description


def adjoint_trial(path: Path, random: Random) -> tuple[list[float], str]:
    method, image, target, result = gradient_case(random, path)
    gradient = random.uniform(-0.5, 1, (1, *result.shape)).astype(result.dtype)
    terms = result.astype(np.float64) * gradient
    backward = (image.astype(np.float64) * our_gradient(random, method, gradient, image, target)).sum()
    error = abs(terms.sum() - backward) / np.abs(terms).sum()
    return [float(error)], f"{image.shape} {path.type} {' '.join(method.arguments() + target.arguments())}"


def roi_trial(rotated: bool, dtype: type, random: Random) -> tuple[list[float], str]:
    shape = tuple(int(n) for n in random.integers(1, (4, 40, 50, 50)))
    width, height, samples = (int(n) for n in random.integers((1, 1, 0), (10, 10, 4)))
    scale = float(random.choice([1, 0.5, 0.0625, 1.75]))
    pooling = Pooling(
        (width, height), scale, samples, random.random() < 0.5, rotated and random.random() < 0.5
    )
    images: Array = random.standard_normal(shape).astype(dtype)
    boxes = random_boxes(random, int(random.integers(1, 30)), shape, rotated)
    boxes[:, 1:5] /= scale
    boxes = (np.round(boxes) if random.random() < 0.2 else boxes).astype(dtype)
    gradient: Array = random.standard_normal((len(boxes), shape[1], height, width)).astype(dtype)
    words = ["roi-align", images, "--rois", boxes, *pooling.arguments()]
    ours = computed(words), computed([*words, "--grad", gradient])
    return list(map(relative_error, ours, pooling.reference(images, boxes, gradient))), f"{shape} {pooling}"


def conv_trial(axes: int, dtype: type, random: Random) -> tuple[list[float], str]:
    def each(low: int, high: object) -> Array:
        return random.integers(low, high, axes)  # type: ignore[call-overload,no-any-return]

    while True:
        sides, taps, stride, pad, dilation = (
            each(1, (200, 30, 9)[axes - 1]),
            each(1, 6),
            each(1, 5),
            each(0, 4),
            each(1, 4),
        )
        if (stride * (sides - 2) + dilation * (taps - 1) + 2 > 2 * pad).all():
            break
    batch, groups, inputs, outputs = (int(n) for n in random.integers(1, (3, 4, 12, random.choice([10, 80]))))
    images: Array = random.standard_normal((batch, groups * inputs, *sides)).astype(dtype)
    weights: Array = random.standard_normal((groups * inputs, outputs, *taps)).astype(dtype)
    bias: Array | None = (
        random.standard_normal(groups * outputs).astype(dtype) if random.random() < 0.7 else None
    )
    form = random.choice(["output-padding", "cover-all", "outsize"])
    extra = each(0, 1 if form == "cover-all" else stride)
    strides, pads, dilations, extras = (tuple(map(int, values)) for values in (stride, pad, dilation, extra))
    settings = Convolution(strides, pads, dilations, extras, groups)
    # torch's own float16 sums round at every step, so it gets the same values as float32.
    wide = np.promote_types(dtype, np.float32)
    judge = settings.covering_all if form == "cover-all" else settings.reference
    wide_bias = None if bias is None else bias.astype(wide)
    theirs: Array = judge(images.astype(wide), weights.astype(wide), wide_bias).astype(dtype)
    words = (
        settings.arguments()
        + ["--cover-all"] * (form == "cover-all")
        + (["--bias", bias] if bias is not None else [])
    )
    if form == "outsize":
        words += ["--output-padding", 0, "--outsize", ",".join(map(str, theirs.shape[2:]))]
    ours = computed(["conv-transpose", images, "--weight", weights, *words])
    return [relative_error(ours, theirs)], f"{images.shape} {weights.shape} {settings} {form}"


def rows() -> Iterator[Row]:
    for library in registry():
        paths = [path for path in cases.paths_of(library) if path.type[0] == "f"]
        judged: list[Trial] = [partial(autograd_trial, path) for path in paths if has_autograd(path.method)]
        if judged:
            yield Row(f"grad --like {library.name}", "its own gradient", GRADIENT_TOLERANCE, judged, 0.1)
        yield Row(
            f"grad --like {library.name}",
            "the adjoint identity",
            GRADIENT_TOLERANCE,
            [partial(adjoint_trial, path) for path in paths],
            0.05,
        )
    for dtype in (np.float32, np.float64):
        yield Row(f"roi-align upright {dtype.__name__}", "torchvision", 0, [partial(roi_trial, False, dtype)])
        yield Row(f"roi-align rotated {dtype.__name__}", "mmcv", 0, [partial(roi_trial, True, dtype)])
    for real, tolerance in ((np.float16, 1e-3), (np.float32, 1e-5), (np.float64, 1e-13)):
        yield Row(
            f"conv-transpose {real.__name__}",
            "torch",
            tolerance,
            [partial(conv_trial, axes, real) for axes in (1, 2, 3)],
            0.5,
        )


def errors_of(row: Row, random: Random, count: int) -> list[float]:
    """The error of each case. Failures are described on standard error."""
    errors = []
    for trial in row.trials * max(round(count * row.share), 1):
        found, description = trial(random)
        errors.append(float(np.max(found)))
        if not errors[-1] <= row.tolerance:
            print(f"{row.operator}: FAILED on {description}: errors {found}", file=sys.stderr)
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(2**31)))
    parser.add_argument("--only", nargs="*", help="operators: grad, roi-align, conv-transpose")
    parser.add_argument("--page", type=pathlib.Path, help="a Markdown page whose table is replaced")
    options = parser.parse_args()
    print(f"seed {options.seed}", file=sys.stderr)
    outcomes, table, skipped = [], [], 0
    for row in rows():
        if options.only and not row.operator.startswith(tuple(options.only)):
            continue
        if row.judge == "mmcv" and not mmcv_worker():
            print(f"{row.operator}: skipped, because installing mmcv needs micromamba")
            skipped += 1
            continue
        errors = errors_of(row, np.random.default_rng([options.seed, *row.operator.encode()]), options.cases)
        outcomes.append(np.max(errors) <= row.tolerance)
        table.append(
            [f"`{row.operator}`", row.judge, str(len(errors)), f"{np.max(errors):.2g}", f"{row.tolerance:g}"]
        )
    publish(["Operator", "Judge", "Cases", "Largest error", "Allowed"], table, options.page)
    print(f"{sum(outcomes)} passed, {len(outcomes) - sum(outcomes)} failed, {skipped} skipped")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
