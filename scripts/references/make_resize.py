"""Writes tests/references/resize from the real libraries.

Each line of a list is `EXPECTED INPUT OPTION...`. EXPECTED is a .npy file that the output must equal,
the start of that file's SHA-256, or a .txt file of numbers that the output must be close to.
"""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from common import cases
from common.command import ROOT, Array, npy_bytes
from common.libraries import NUMPY_TYPES, Method, Target, pillow_filter, reference, registry
from common.pipelines import FileCase, pipeline_cases

INPUTS = ROOT / "tests" / "inputs"
FOLDER = ROOT / "tests" / "references" / "resize"


def digest(array: Array) -> str:
    return hashlib.sha256(npy_bytes(np.ascontiguousarray(cases.canonical(np.atleast_3d(array))))).hexdigest()[
        :16
    ]


def path_lines() -> Iterator[str]:
    """Every path, shrinking, halving and enlarging; torch changes kernels between these sizes."""
    random = np.random.default_rng(0)
    for library in registry():
        for path in cases.paths_of(library):
            names = [np.dtype(NUMPY_TYPES[path.type]).str[1:]] * 3 + ["non-finite"] * (path.type == "f32")
            for name, size in zip(names, [(7, 11), (12, 9), (101, 29), (9, 13)], strict=False):
                image, target = np.load(INPUTS / f"{name}.npy"), Target(size=size)
                method = replace(path.method, extras=cases.random_extras(random, path, image.shape[1::-1]))
                result = reference(method, image, target)
                expected = digest(result)
                if cases.may_differ(method, image, target, result.shape):
                    if size != (7, 11):
                        continue
                    expected = f"{library.name}-{method.mode}-{path.type}.txt"
                    np.savetxt(FOLDER / expected, result.reshape(size[1], -1), fmt="%.9g")
                yield " ".join([expected, f"{name}.npy", *method.arguments(), *target.arguments()])


def warp_lines() -> Iterator[str]:
    """IPP has other routines for factors that give no whole size, and for images two pixels thin."""
    method, target = Method("opencv", "bilinear"), Target(scale=(1.63, 2.42))
    for name in ("non-finite.npy", "thin.npy"):
        expected = digest(reference(method, np.load(INPUTS / name), target))
        yield " ".join([expected, name, *method.arguments(), *target.arguments()])


def kept_height_lines() -> Iterator[str]:
    """An infinity stays in its own row."""
    image = np.load(INPUTS / "non-finite.npy")
    method, target = Method("tf", "bilinear"), Target(size=(image.shape[1] - 1, image.shape[0]))
    yield " ".join(
        [digest(reference(method, image, target)), "non-finite.npy", *method.arguments(), *target.arguments()]
    )


def pillow_cases() -> Iterator[FileCase]:
    def opened(name: str) -> Image.Image:
        return Image.open(INPUTS / name)

    for name in ("gray.png", "gray-alpha.png", "rgb.png", "rgba.png", "gray16.png", "rgb.jpg"):
        for mode in ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"):
            yield name, f"--size 19x13 --mode {mode}", opened(name).resize((19, 13), pillow_filter(mode))
    for name in (
        "palette.png",
        "gray2.png",
        "interlaced.png",
        "gray.jpg",
        "progressive.jpg",
        "arithmetic.jpg",
    ):
        yield name, "--size 19x13", opened(name).resize((19, 13))
    yield "bilevel.png", "--size 19x13", opened("bilevel.png").resize((19, 13)).convert("L")
    yield "cmyk.jpg", "--size 19x13", opened("cmyk.jpg").convert("RGB").resize((19, 13))
    yield (
        "rotated.jpg",
        "--size 13x19 --exif apply",
        ImageOps.exif_transpose(opened("rotated.jpg")).resize((13, 19)),
    )
    # Pillow would keep only the high bytes of 16-bit colour, so each channel goes through it alone.
    import png

    rows = np.array(list(png.Reader(str(INPUTS / "rgb16.png")).read()[2]), np.uint16).reshape(23, 31, 3)
    yield "rgb16.png", "--size 19x13", reference(Method("pillow", "bicubic"), rows, Target(size=(19, 13)))


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    lines = []
    for name, options, result in pillow_cases():
        expected = "-".join([name.replace(".", "-"), *options.split()[3:]]) + ".npy"
        np.save(FOLDER / expected, np.atleast_3d(np.asarray(result)))
        lines.append(f"{expected} {name} {options}")
    lines += [
        f"{digest(np.asarray(result))} {name} {options}" for name, options, result in pipeline_cases(INPUTS)
    ]
    (FOLDER / "cases.txt").write_text(
        "\n".join([*lines, *path_lines(), *warp_lines(), *kept_height_lines()]) + "\n"
    )


if __name__ == "__main__":
    main()
