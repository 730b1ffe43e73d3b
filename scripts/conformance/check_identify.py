"""Has `samepix identify` find results that the real libraries made, and checks each claim by running it.

Results from vips and ImageMagick, which samepix does not reproduce, show whether it claims too much.
"""

import argparse
import importlib
import io
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from common.command import ENVIRONMENT, IMAGES, ROOT, Array, samepix
from common.libraries import Method, Target, pillow_filter, reference, registry, tensorflow_module

STATISTICS = [
    ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
]
SIZES = [(224, 224), (84, 84), (299, 299), (320, 240), (32, 32), (160, 120), (700, 520)]
GEOMETRIES = ["stretch", "crop", "letterbox", "stretch", "crop", "factor", "squash"]
ENDINGS = ["png", "tensor", "png", "normalised", "bgr", "jpeg", "range-first", "fast-dct"]
GOOD_OUTCOMES = ("reproduced", "nearly reproduced", "no exact match")
TIMED_SIZE = (500, 375)


@dataclass(frozen=True)
class Case:
    kind: str  # lossless, jpeg, ipp-cubic or foreign
    label: str
    original: Path
    result: Path


def photos() -> list[Path]:
    found = sorted((IMAGES / "photos").rglob("*.JPEG")) if IMAGES else []
    return found or [ROOT / "tests" / "inputs" / "photo.jpg"]


def centre_crop(pixels: Array, side: int) -> Array:
    top, left = (round((length - side) / 2) for length in pixels.shape[:2])
    return pixels[top : top + side, left : left + side]


def letterbox(method: Method, pixels: Array, side: int, fill: float) -> Array:
    """Each library's own way where it has one; else Pillow's geometry."""
    height, width = pixels.shape[:2]
    if method.library == "tf":
        pad = tensorflow_module().image.resize_with_pad
        return np.asarray(pad(pixels, side, side, method.mode, bool(method.antialias)))
    size = ImageOps.contain(Image.new("1", (width, height)), (side, side)).size
    inner = reference(method, pixels, Target(size))
    top, left = (
        (side - n) // 2 if method.library == "opencv" else round((side - n) / 2) for n in inner.shape[:2]
    )
    canvas = np.full((side, side, 3), fill, inner.dtype)
    canvas[top : top + size[1], left : left + size[0]] = inner
    return canvas


def resize(method: Method, pixels: Array, geometry: str, rng: random.Random) -> Array:
    height, width = pixels.shape[:2]
    if geometry == "crop":
        short, side = rng.choice([(256, 224), (232, 224), (342, 299), (224, 224), (73, 64), (146, 128)])
        longer = short * max(width, height) // min(width, height)
        return centre_crop(
            reference(method, pixels, Target((short, longer) if width <= height else (longer, short))), side
        )
    if geometry == "squash":
        return centre_crop(reference(method, pixels, Target((256, 256))), 224)
    if geometry == "letterbox" and method.library not in ("tf1", "onnx"):
        fill = rng.choice([0, 114]) if pixels.dtype == np.uint8 else 0
        return letterbox(method, pixels, rng.choice([320, 416]), fill)
    if geometry == "factor" and method.library in ("torch", "opencv", "onnx"):
        factor = rng.choice([0.5, 0.3, 0.75, 0.37])
        return reference(method, pixels, Target(scale=(factor, factor)))
    return reference(method, pixels, Target(rng.choice(SIZES)))


def library_case(method: Method, photo: Path, stem: Path, rng: random.Random) -> Case:
    geometry, ending = rng.choice(GEOMETRIES), rng.choice(ENDINGS)
    pixels = np.array(Image.open(photo).convert("RGB"))
    if ending == "fast-dct":
        pixels = np.asarray(tensorflow_module().io.decode_jpeg(photo.read_bytes(), channels=3))
    elif ending == "range-first":
        pixels = pixels / np.float32(255)
    elif ending == "bgr":
        pixels = pixels[..., ::-1].copy()
    result = resize(method, pixels, geometry, rng)

    path = stem.with_suffix({"png": ".png", "jpeg": ".jpg"}.get(ending, ".npy"))
    if ending == "normalised":
        mean, std = (np.array(values, np.float32) for values in rng.choice(STATISTICS))
        np.save(path, ((result.astype(np.float32) / np.float32(255) - mean) / std).transpose(2, 0, 1))
    elif path.suffix == ".npy":
        np.save(path, result.transpose(2, 0, 1)[None] if ending == "tensor" else result)
    else:
        picture = Image.fromarray(np.rint(result.astype(np.float32)).clip(0, 255).astype(np.uint8))
        picture.save(path, quality=rng.choice([50, 75, 90, 95]), subsampling=rng.choice([0, 1, 2]))
    uses_ipp_cubic = (method.library, method.mode) == ("opencv", "bicubic") and not method.extras
    kind = "ipp-cubic" if uses_ipp_cubic else "jpeg" if ending == "jpeg" else "lossless"
    return Case(kind, f"{' '.join(method.arguments())}, {geometry}, {ending}", photo, path)


def pillow_cases(photo: Path, folder: Path) -> Iterator[Case]:
    bicubic = pillow_filter("bicubic")
    drafted = Image.open(photo)
    drafted.draft(None, (40, 30))
    results = {
        "fit": ImageOps.fit(Image.open(photo), (90, 100), bicubic),
        "reducing-gap": Image.open(photo).resize((40, 30), bicubic, reducing_gap=2),
        "draft": drafted.resize((40, 30), bicubic),
        "gray": Image.open(photo).convert("L").resize((64, 48), bicubic),
        "gray-last": Image.open(photo).resize((64, 48), bicubic).convert("L"),
    }
    for name, picture in results.items():
        picture.save(folder / f"{name}.png")
        yield Case("lossless", f"Pillow, {name}", photo, folder / f"{name}.png")


def foreign_commands(photo: Path, result: Path, size: int) -> Iterator[list[str]]:
    for kernel in ("nearest", "linear", "cubic", "mitchell", "lanczos2", "lanczos3"):
        yield ["vips", "resize", str(photo), str(result), str(size / 500), "--kernel", kernel]
    yield ["vips", "thumbnail", str(photo), str(result), str(size)]
    for name in ("Point", "Box", "Triangle", "Catrom", "Mitchell", "Lanczos"):
        yield ["convert", str(photo), "-filter", name, "-resize", f"{size}x{size}", str(result)]
    for operator in ("-scale", "-sample", "-thumbnail"):
        yield ["convert", str(photo), operator, f"{size}x{size}!", str(result)]


def cases(rounds: int, folder: Path) -> Iterator[Case]:
    rng, originals = random.Random(7), photos()
    methods = [method for library in registry() for method in library.methods]
    variants: list[tuple[str, str, dict[str, Any]]] = [
        ("opencv", "bicubic", {"ipp": False}),
        ("onnx", "bicubic", {"cubic-coeff": -0.5, "exclude-outside": True}),
        ("onnx", "nearest", {"nearest-mode": "floor"}),
    ]
    methods += [
        replace(method, extras=extras)
        for method in methods
        for library, mode, extras in variants
        if (method.library, method.mode) == (library, mode)
    ]
    for _ in range(rounds):
        for method in methods:
            yield library_case(method, rng.choice(originals), folder / "result", rng)
        yield from pillow_cases(rng.choice(originals), folder)
        photo, result = (
            rng.choice(originals),
            folder / rng.choice(["foreign.png", "foreign.png", "foreign.jpg"]),
        )
        for command in foreign_commands(photo, result, rng.choice([224, 150, 310])):
            subprocess.run(command, check=True, env=ENVIRONMENT)
            yield Case("foreign", " ".join(word for word in command if "/" not in word), photo, result)


def pixels_of(data: bytes, suffix: str) -> Array:
    if suffix == ".npy":
        return np.squeeze(np.load(io.BytesIO(data)))
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def reproduces(case: Case, match: dict[str, Any]) -> bool:
    suffix = case.result.suffix
    ours = pixels_of(samepix([case.original, *match["args"], "--format", suffix[1:]]), suffix)
    theirs = pixels_of(case.result.read_bytes(), suffix)
    return bool(ours.dtype == theirs.dtype and np.array_equal(ours, theirs))


def judge(case: Case, report: dict[str, Any]) -> str:
    if not report["exact"] and case.kind == "ipp-cubic":
        # samepix only approaches IPP's closed code: by the manual, a level on 0.01% of the samples.
        span = float(np.ptp(pixels_of(case.result.read_bytes(), case.result.suffix)))
        return "nearly reproduced" if report["matches"][0]["rms_error"] <= 1e-4 * span else "missed"
    if not report["exact"]:
        return "no exact match" if case.kind == "foreign" else "missed"
    if report["jpeg"] and not report["jpeg"]["standard_tables"]:
        return "unverifiable claim"
    return "reproduced" if all(reproduces(case, match) for match in report["matches"]) else "false claim"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="how often to go through every path")
    rounds = parser.parse_args().rounds
    missing = [tool for tool in ("vips", "convert") if not shutil.which(tool)]
    if missing:
        sys.exit(f"install {' and '.join(missing)} (libvips-tools, imagemagick)")
    importlib.import_module("torchvision.transforms.v2")  # it crashes if TensorFlow is loaded first
    outcomes: Counter[tuple[str, str]] = Counter()
    equals, seconds = set(), []
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(rounds, Path(folder)):
            before = os.times()
            report = json.loads(samepix(["identify", case.original, case.result, "--json"]))
            if Image.open(case.original).size == TIMED_SIZE:
                seconds.append(sum(os.times()[2:4]) - sum(before[2:4]))
            outcome = judge(case, report)
            outcomes[case.kind, outcome] += 1
            if case.kind == "foreign" and outcome == "reproduced":
                equals.add(re.sub(r" [\d.x!]+", "", case.label))
            if outcome not in GOOD_OUTCOMES:
                best = report["matches"][0]
                print(f"{outcome}: {case.original.name}: {case.label}")
                print(f"    best: {' '.join(best['args'])}, largest error {best['max_error']}", flush=True)
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind}: {count} {outcome}")
    print(f"foreign commands that samepix equalled: {'; '.join(sorted(equals))}")
    if seconds:
        print(
            f"CPU seconds for one of the {len(seconds)} runs on a 500x375 photo: "
            f"median {statistics.median(seconds):.2f}, most {max(seconds):.2f}"
        )
    return int(any(outcome not in GOOD_OUTCOMES for _, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
