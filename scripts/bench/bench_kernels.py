"""Times the resize alone, weight tables included, on one thread, beside the libraries and fast peers."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np
from PIL import Image

from bench.peers import Size
from bench.report import LEVELS, arguments_with_level, figure, geometric_mean, publish
from bench.workers import ask, interleaved, python_of
from common import cases
from common.command import IMAGES, Array
from common.drawing import scene_bytes
from common.libraries import Method, Target

SIZES = [
    ((500, 375), (341, 256)),
    ((1920, 1080), (224, 224)),
    ((4032, 3024), (1024, 768)),
    ((512, 512), (1024, 1024)),
]
FILTERS = ("bilinear", "bicubic", "lanczos3")
PEERS = ["pillow", "pillow-simd", "cykooz", "pic-scale", "torch-channels-last", "tf", "opencv"]
# Every case gets two turns. One closer than this, which noise could decide, gets 3 more for each round.
CLOSE = 2


@dataclass
class Row:
    title: str
    methods: list[Method]
    dtype: str
    channels: int = 3


def antialiased(library: str) -> list[Method]:
    return [
        Method(library, mode, antialias=True, half_pixel_centers=True)
        for mode in FILTERS[: 2 if library == "onnx" else 3]
    ]


def plain(library: str, *modes: str) -> list[Method]:
    """With the library's usual centres. Only ONNX would choose other settings than samepix if told none."""
    return [Method(library, mode, half_pixel_centers=True if library == "onnx" else None) for mode in modes]


def rows_for(dtype: str) -> list[Row]:
    floats = dtype == "float32"
    return [
        Row(f"torch, {dtype}", plain("torch", "nearest", *FILTERS[:2], *["area"] * floats), dtype),
        Row(f"torch, {dtype}, antialiased", antialiased("torch"), dtype),
        Row(f"tf, {dtype}", plain("tf", "nearest", *FILTERS[:2], "area") + antialiased("tf")[1:2], dtype),
        Row(f"tf1, {dtype}", plain("tf1", "nearest", *FILTERS[:2]), dtype),
        Row(f"onnx, {dtype}", plain("onnx", "nearest", *FILTERS[: 1 + floats]) + antialiased("onnx"), dtype),
        Row(f"opencv, {dtype}", plain("opencv", "nearest", *FILTERS[:2], "lanczos4", "area"), dtype),
    ]


ROWS = [
    Row("Pillow, RGB", plain("pillow", "nearest") + antialiased("pillow"), "uint8"),
    Row("Pillow, grey", antialiased("pillow"), "uint8", 1),
    Row("Pillow, RGBA", antialiased("pillow"), "uint8", 4),
    Row("Pillow, 16-bit", antialiased("pillow"), "uint16", 1),
    Row("Pillow, float", plain("pillow", "nearest") + antialiased("pillow"), "float32", 1),
    *sorted(rows_for("uint8") + rows_for("float32"), key=lambda row: row.methods[0].library),
]


@cache
def photograph(size: Size) -> Array:
    found = sorted(IMAGES.glob("large/*.jpg")) if IMAGES else []
    picture = Image.open(found[-1]).convert("RGB") if found else Image.fromarray(scene_bytes(2000, 1500))
    return np.asarray(picture.resize(size))


@lru_cache(maxsize=1)
def test_image(size: Size, channels: int, dtype: str) -> Array:
    image = np.dstack([photograph(size), photograph(size)[::-1]])[..., :channels].astype(dtype, order="C")
    return image / 255 if dtype == "float32" else image * 257 if dtype == "uint16" else image


def race(
    method: Method, image: Array, size: Size, names: list[str], rounds: int
) -> tuple[dict[str, float], set[str]]:
    """The best times, and the contenders whose pixels are not the reference's. samepix is the first."""
    results = {name: ask(name, "prepare", method, image, size) for name in names}
    inexact = {name for name in names if not np.array_equal(results[name], results[method.library])}
    for name in inexact & {names[0]}:
        error = np.abs(results[name].astype(np.float64) - results[method.library]).max()
        if not cases.may_differ(method, image, Target(size), size) or error > (
            1 if image.dtype == np.uint8 else 2e-6
        ):
            sys.exit(f"{name} differs from {method} at {image.shape} to {size}")
    turns: dict[str, Callable[[], float]] = {name: partial(ask, name, "time") for name in names}
    times = interleaved(turns, 2)
    close = {name: turn for name, turn in turns.items() if times[name] < CLOSE * times[names[0]]}
    if len(close) > 1:
        times |= {name: min(times[name], time) for name, time in interleaved(close, 3 * rounds).items()}
    return times, inexact


def case_title(source: Size, size: Size, method: Method) -> str:
    return f"{source[0]}x{source[1]} to {size[0]}x{size[1]}, {method.mode}"


def twelve_cases(options: argparse.Namespace) -> None:
    names, times, inexact = [f"samepix-{options.isa}", *PEERS], {}, set()
    for source, size in SIZES:
        for method in antialiased("pillow"):
            title = case_title(source, size, method)
            times[title], differing = race(
                method, test_image(source, 3, "uint8"), size, names, options.rounds
            )
            inexact |= differing
    speed = {name: geometric_mean(case["pillow"] / case[name] for case in times.values()) for name in names}
    rows = [[title, *(figure(case[name]) for name in names)] for title, case in times.items()]
    rows.append(["Times as fast as Pillow", *(figure(speed[name]) for name in names)])
    rows.append(["Pillow's pixels", *("no" if name in inexact else "yes" for name in names)])
    publish([f"{LEVELS[options.isa]}, ms", "samepix", *PEERS], rows, options.page)
    if options.page and options.isa == "avx2":
        bars = [
            f"{name.removesuffix('-avx2')}={speed[name]}={name not in inexact}"
            for name in names
            if name != "opencv"
        ]
        chart = options.page.with_name("speed.svg")
        subprocess.run(
            [python_of("peers"), "-m", "bench.chart", str(chart), LEVELS[options.isa], *bars], check=True
        )


def library_row(row: Row, options: argparse.Namespace) -> list[str]:
    ratios, ours = {}, f"samepix-{options.isa}"
    for source, size in SIZES:
        for method in row.methods:
            theirs = [method.library, *["torch-channels-last"] * (method.library == "torch")]
            image = test_image(source, row.channels, row.dtype)
            times, _ = race(method, image, size, [ours, *theirs], options.rounds)
            title = case_title(source, size, method) + ", antialiased" * bool(method.antialias)
            ratios[title] = min(times[name] for name in theirs) / times[ours]
            if options.verbose:
                print(f"{row.title}: {title}: {times[ours]:.3f} ms, {ratios[title]:.2f}", file=sys.stderr)
    worst = min(ratios, key=lambda title: ratios[title])
    losses = sum(ratio < 1 for ratio in ratios.values())
    return [
        row.title,
        figure(geometric_mean(ratios.values())),
        f"{figure(ratios[worst])} ({worst})",
        f"{losses} of {len(ratios)}",
    ]


def main() -> None:
    parser = arguments_with_level(__doc__)
    parser.add_argument("--verbose", action="store_true", help="show every case")
    options = parser.parse_args()
    if options.only in "twelve":
        twelve_cases(options)
    rows = [library_row(row, options) for row in ROWS if options.only in row.title]
    if rows:
        heading = [f"{LEVELS[options.isa]}, by library", "Times as fast", "Worst case", "Cases lost"]
        publish(heading, rows, options.page)


if __name__ == "__main__":
    main()
