"""Runs the programs that `samepix explain --python` writes, and compares their files with samepix's."""

import itertools
import json
import os
import shlex
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from common.command import ROOT, Array, CommandError, samepix
from common.libraries import registry

INPUTS = ROOT / "tests" / "inputs"
PNGS = ["rgb", "rgba", "gray", "gray-alpha", "palette", "bilevel", "keyed", "gray16", "rgb16"]
PICTURES = [f"{name}.png" for name in PNGS] + ["photo.jpg", "gray.jpg", "cmyk.jpg", "rotated.jpg"]
ARRAYS = [f"{name}.npy" for name in ("u1", "u2", "i4", "f2", "f4", "f8", "flat", "batch", "big-endian")]
GEOMETRIES = [
    "--size 40x",
    "--size x17",
    "--short 20",
    "--short 30 --max-size 33",
    "--long 41",
    "--scale 0.37",
    "--scale 1.3x0.7",
    "--scale 1.5 --no-upscale",
    "--size 31x29 --fit contain",
    "--size 31x29 --fit cover",
    "--size 31x45 --fit pad --background 10,20,30",
    "--size 900x700 --fit pad --no-upscale --fill 114",
    "--size 31x45 --fit pad --crop 35x20",
    "--size 700x20 --fit cover --no-upscale",
    "--short 25 --crop 22",
    "--size 20x30 --crop 25x21 --fill white",
    "--crop 21 --crop-fraction 0.875",
    "--crop 21x15 --crop-fraction 0.9",
    "--crop 9",
    "--size 35 --crop 32 --crop-offset floor --flip v",
    "--size 30 --crop 33x27 --crop-offset floor",
    "--region 3,4,40,30 --size 19 --flip h",
    "--region=-3,4,400,30 --short 9",
    "--area 900 --multiple-of 8",
    "--long 900 --multiple-of 32 --no-upscale",
    "--buckets 40x32,32x40,90x20",
    "--size 31x45 --fit pad --mask --mask-fill 9",
]
COLORS = [
    "",
    *(f"--color {color}" for color in ("rgb", "bgr", "rgba", "gray")),
    "--color rgb --background 200,100,50",
    "--color gray --background white",
    "--color rgb --color-last",
    "--exif apply",
]
VALUES = [
    "--range 0:1",
    "--range -1:1 --layout chw",
    "--mean 0.4,0.5,0.6 --std 0.2,0.3,0.25 --reciprocal",
    "--std 0.5 --range-first",
    "--mean 0.45 --std 0.22 --normalize-first",
    "--compute f32 --clamp 10:200",
    "--compute f32 --dtype u8",
    "--range 0:1 --dtype f16",
    "--dtype f64",
]
OWN_OPTIONS = [
    "--box 3.5,2,20,17.25 --size 11",
    "--box 3,2,20,17 --scale 2 --crop 20",
    "--size 9 --reducing-gap 1.5",
    "--size 9 --draft",
    "--short 9 --draft --exif apply",
    "--box 3,2,30,27 --size 6 --draft",
    "--size 20 --jpeg-dct fast --exif apply",
    "--size 20 --no-premultiply",
    "--size 20 --random-region --random-flip 0.5 --seed 3",
    "--size 20 --like torch --mode bicubic --compute f64",
    "--size 20 --like opencv --mode bicubic --no-ipp",
    "--size 20 --like onnx --mode bicubic --cubic-coeff -0.5 --exclude-outside",
    "--size 20 --like onnx --nearest-mode ceil --coordinate-mode pytorch-half-pixel",
    "--scale 0.37 --like onnx --mode bilinear --coordinate-mode half-pixel-symmetric",
]
# No library has the fast DCT for CMYK.
REFUSALS = {("--preset", "meta-dataset", "cmyk.jpg")}


@dataclass(frozen=True)
class Case:
    options: list[str]
    source: Path
    extension: str = "npy"
    names_input: bool = True


def preset_names() -> list[str]:
    try:
        samepix(["explain", "--preset", "?"])
    except CommandError as error:
        return str(error).rsplit("is not one of ", 1)[1].strip().split(", ")
    raise AssertionError("an unknown preset was accepted")


def cases() -> Iterator[Case]:
    photo, picture = INPUTS / "photo.jpg", INPUTS / "rgb.png"
    for library in registry():
        for method, size in itertools.product(library.methods, ("23x17", "150x140")):
            yield Case([*method.arguments(), "--size", size], picture, names_input=False)
            yield Case([*method.arguments(), "--size", size], INPUTS / "f4.npy")
        bilinear = f"--like {library.name} --mode bilinear"
        for options in GEOMETRIES:
            yield Case(shlex.split(f"{bilinear} {options}"), photo, names_input=False)
            yield Case(shlex.split(f"{bilinear} {options}"), INPUTS / "rotated.jpg")
        for options in VALUES:
            yield Case(shlex.split(f"{bilinear} --size 19x22 {options}"), picture)
        for name in PICTURES + ARRAYS:
            yield Case(shlex.split(f"{bilinear} --size 19x22"), INPUTS / name)
        for name, extension in itertools.product(
            ("rgb.png", "rgba.png", "palette.png", "gray16.png"), ("png", "jpeg")
        ):
            narrows = "--color gray" if (name, extension) == ("gray16.png", "jpeg") else ""
            yield Case(
                shlex.split(f"{bilinear} --size 19x22 --quality 80 {narrows}"), INPUTS / name, extension
            )
    for name, options, library_name in itertools.product(
        PICTURES + ["f4.npy"], COLORS, ("pillow", "torchvision")
    ):
        yield Case(
            shlex.split(f"--like {library_name} --size 25x31 --fit pad --fill 7 {options}"), INPUTS / name
        )
    for name, options in itertools.product(("photo.jpg", "rotated.jpg", "rgba.png"), OWN_OPTIONS):
        yield Case(shlex.split(options), INPUTS / name)
    for preset in preset_names():
        yield Case(["--preset", preset], photo, names_input=False)
        for name in PICTURES:
            yield Case(["--preset", preset], INPUTS / name)
    yield Case(["--size", "9x7", "--input-layout", "chw"], INPUTS / "ramp.npy")


def read(path: Path) -> Array:
    return np.load(path) if path.suffix == ".npy" else np.asarray(Image.open(path))


def run_program(program: str, source: Path, output: Path) -> None:
    """Runs it as a script, but in this process, so that each framework is imported once."""
    arguments, sys.argv = sys.argv, ["program.py", str(source), str(output)]
    try:
        exec(compile(program, "program.py", "exec"), {"__name__": "__main__"})
    finally:
        sys.argv = arguments
        if "cv2" in sys.modules:
            sys.modules["cv2"].ipp.setUseIPP(True)


def outcome(case: Case, folder: Path) -> str:
    ours, theirs = folder / f"ours.{case.extension}", folder / f"theirs.{case.extension}"
    samepix([*case.options, case.source, "-o", ours, "-q"])
    named = [case.source] if case.names_input else []
    try:
        report = json.loads(samepix(["explain", *case.options, *named, "-o", ours, "--python", "--json"]))
    except CommandError as error:
        if (*case.options, case.source.name) not in REFUSALS or "samepix: --python: " not in str(error):
            raise
        return "refused"
    run_program(report["python"], case.source, theirs)
    a, b = read(ours), read(theirs)
    if a.dtype != b.dtype or a.shape != b.shape:
        return f"{a.dtype}{a.shape} against {b.dtype}{b.shape}"
    if a.tobytes() == b.tobytes():
        return "same"
    gap = np.abs(a.astype(np.float64) - b)
    # The manual's allowance for Intel IPP's closed cubic.
    uses_ipp_cubic = (
        report["library"] == "opencv" and report["mode"] == "bicubic" and "--no-ipp" not in case.options
    )
    close = (
        gap.max() <= 1 and (gap > 0).sum() <= 1 + 1e-4 * gap.size
        if a.dtype == np.uint8
        else gap.max() <= 2e-6 * np.abs(a).max()
    )
    return "near" if uses_ipp_cubic and close else f"{(gap > 0).mean():.2%} differ, by up to {gap.max():g}"


def main() -> int:
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    warnings.simplefilter("ignore")
    wanted = sys.argv[1] if len(sys.argv) > 1 else ""
    counts = {"same": 0, "near": 0, "refused": 0, "failed": 0}
    with tempfile.TemporaryDirectory() as folder:
        for case in cases():
            label = f"{shlex.join(case.options)} {case.source.name} to {case.extension}"
            if wanted not in label:
                continue
            try:
                result = outcome(case, Path(folder))
            except Exception as error:  # a generated program can raise anything
                result = f"{type(error).__name__}: {str(error).strip()[-200:]}"
            counts[result if result in counts else "failed"] += 1
            if result not in ("same", "near"):
                print(f"{label}: {result}", flush=True)
    print(
        f"{sum(counts.values())} programs: {counts['same']} gave samepix's bytes, "
        f"{counts['near']} were within the allowance for IPP's cubic, "
        f"{counts['refused']} were refused, {counts['failed']} failed"
    )
    return int(counts["failed"] > 0 or counts["same"] == 0)


if __name__ == "__main__":
    sys.exit(main())
