"""Times the resize alone, weight tables included, on one thread, beside the libraries and fast peers."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench.peers import Size
from bench.report import common_arguments, figure, geometric_mean, publish
from bench.workers import ask, interleaved, python_of
from common import cases
from common.command import IMAGES, Array, samepix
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


@dataclass
class Row:
    title: str
    methods: list[Method]
    dtype: str
    target: float
    channels: int = 3


def antialiased(library: str) -> list[Method]:
    return [
        Method(library, mode, antialias=True, half_pixel_centers=True)
        for mode in FILTERS[: 2 if library == "onnx" else 3]
    ]


def plain(library: str, *modes: str) -> list[Method]:
    return [Method(library, mode, half_pixel_centers=library != "tf1") for mode in modes]


ROWS = [
    Row("Pillow, grey", antialiased("pillow"), "uint8", 6, 1),
    Row("Pillow, RGBA", antialiased("pillow"), "uint8", 6, 4),
    Row("Pillow, 16-bit", antialiased("pillow"), "uint16", 6, 1),
    Row("Pillow, float", antialiased("pillow"), "float32", 4, 1),
    Row("torch, uint8, antialiased", antialiased("torch"), "uint8", 2.5),
    Row("torch, float32, antialiased", antialiased("torch"), "float32", 5),
    *(
        row
        for dtype in ("uint8", "float32")
        for row in (
            Row(
                f"tf, {dtype}", plain("tf", "bilinear", "bicubic", "area") + antialiased("tf")[1:2], dtype, 2
            ),
            Row(f"tf1, {dtype}", plain("tf1", "bilinear", "bicubic"), dtype, 2),
            Row(
                f"onnx, {dtype}",
                plain("onnx", *FILTERS[: 1 + (dtype != "uint8")]) + antialiased("onnx"),
                dtype,
                2,
            ),
            Row(f"opencv, {dtype}", plain("opencv", "bilinear", "bicubic", "lanczos4", "area"), dtype, 1),
        )
    ),
]


@cache
def photograph(size: Size) -> Array:
    found = sorted(IMAGES.glob("large/*.jpg")) if IMAGES else []
    picture = Image.open(found[-1]).convert("RGB") if found else Image.fromarray(scene_bytes(2000, 1500))
    return np.asarray(picture.resize(size))


def test_image(size: Size, channels: int, dtype: str) -> Array:
    image = np.dstack([photograph(size), photograph(size)[::-1]])[..., :channels].astype(dtype, order="C")
    return image / 255 if dtype == "float32" else image * 257 if dtype == "uint16" else image


def race(
    method: Method, image: Array, size: Size, names: list[str], rounds: int
) -> tuple[dict[str, float], set[str]]:
    """The best times, and the contenders whose pixels are not the reference's."""
    results = {name: ask(name, "prepare", method, image, size) for name in names}
    inexact = {name for name in names if not np.array_equal(results[name], results[method.library])}
    for name in inexact & {"samepix", "samepix-avx2"}:
        error = np.abs(results[name].astype(np.float64) - results[method.library]).max()
        if not cases.may_differ(method, image, Target(size), size) or error > (
            1 if image.dtype == np.uint8 else 2e-6
        ):
            sys.exit(f"{name} differs from {method} at {image.shape} to {size}")
    return interleaved({name: partial(ask, name, "time") for name in names}, rounds), inexact


def case_title(source: Size, size: Size, method: Method) -> str:
    return f"{source[0]}x{source[1]} to {size[0]}x{size[1]}, {method.mode}"


def twelve_cases(rounds: int, page: Path | None) -> None:
    ours = ["samepix", *["samepix-avx2"] * (b"avx2" in samepix(["--version"]))]
    names, times, inexact = ours + PEERS, {}, set()
    for source, size in SIZES:
        for method in antialiased("pillow"):
            title = case_title(source, size, method)
            times[title], differing = race(method, test_image(source, 3, "uint8"), size, names, rounds)
            inexact |= differing
    speed = {name: geometric_mean(case["pillow"] / case[name] for case in times.values()) for name in names}
    rows = [[title, *(figure(case[name]) for name in names)] for title, case in times.items()]
    rows.append(["Times as fast as Pillow", *(figure(speed[name]) for name in names)])
    rows.append(["Pillow's pixels", *("no" if name in inexact else "yes" for name in names)])
    publish(["RGB, 8 bits, in ms", *names], rows, page)
    if page:
        bars = [f"{name}={speed[name]}={name not in inexact}" for name in names if name != "opencv"]
        subprocess.run(
            [python_of("peers"), "-m", "bench.chart", str(page.with_name("speed.svg")), *bars], check=True
        )


def library_row(row: Row, rounds: int, verbose: bool) -> list[str]:
    ratios = {}
    for source, size in SIZES:
        for method in row.methods:
            theirs = [method.library, *["torch-channels-last"] * (method.library == "torch")]
            times, _ = race(
                method, test_image(source, row.channels, row.dtype), size, ["samepix", *theirs], rounds
            )
            title = case_title(source, size, method) + ", antialiased" * bool(method.antialias)
            ratios[title] = min(times[name] for name in theirs) / times["samepix"]
            if verbose:
                print(
                    f"{row.title}: {title}: {times['samepix']:.3f} ms, {ratios[title]:.2f}", file=sys.stderr
                )
    worst = min(ratios, key=lambda title: ratios[title])
    return [
        row.title,
        figure(geometric_mean(ratios.values())),
        f"{row.target:g}",
        f"{figure(ratios[worst])} ({worst})",
    ]


def main() -> None:
    parser = common_arguments(__doc__)
    parser.add_argument("--verbose", action="store_true", help="show every case")
    options = parser.parse_args()
    if options.only in "twelve":
        twelve_cases(options.rounds, options.page)
    rows = [library_row(row, options.rounds, options.verbose) for row in ROWS if options.only in row.title]
    if rows:
        publish(["Library and type", "Times as fast", "Target", "Worst case"], rows, options.page)


if __name__ == "__main__":
    main()
