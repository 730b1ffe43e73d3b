"""Has `samepix compare` name seeded mistakes in ImageNet's preprocessing, made with the real libraries.

A case is named rightly if the causes are those of its one or two mistakes, all of them and no others, and the
printed options give its tensor. Any other cause that lacks the word "likely" is a wrong fact.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors.numpy import save_file
from torchvision.transforms.v2 import InterpolationMode
from torchvision.transforms.v2 import functional as vision

from common.command import IMAGES, ROOT, Array, resized, samepix
from common.libraries import pillow_filter, tensorflow_module

SIDE, ORIENTATION_TAG, TARGET_SHARE = 224, 274, 0.95
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CLIP_MEAN, CLIP_STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
OPENCV_FILTERS = {
    "bilinear": cv2.INTER_LINEAR,
    "bicubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
    "nearest": cv2.INTER_NEAREST,
}


@dataclass(frozen=True)
class Port:
    """The defaults are --preset imagenet."""

    fast_dct: bool = False
    upright: bool = False
    library: str = "pillow"
    mode: str = "bilinear"
    antialias: bool = True
    short: int = 256
    square: int = 0
    floors: bool = False
    mirror: int = -1
    bgr: bool = False
    divisor: int = 255
    mean: tuple[float, ...] = MEAN
    std: tuple[float, ...] = STD
    layout: str = "chw"


@dataclass(frozen=True)
class Mistake:
    """`causes` has a pattern for each cause that must be named."""

    changes: dict[str, Any]
    causes: list[str]


def method(library: str, mode: str, antialias: bool) -> Mistake:
    causes = [rf"resized as by (\S+ or )*{library}( or \S+)*, against"] * (library != "pillow")
    causes += [f"{mode} against bilinear"] * (mode != "bilinear")
    causes += ["not antialiased"] * (not antialias)
    return Mistake({"library": library, "mode": mode, "antialias": antialias}, causes)


SMOOTH = ("bilinear", "bicubic")
MISTAKES = {
    "library": [method(name, "bilinear", True) for name in ("torchvision", "tf")]
    + [method("opencv", mode, mode not in SMOOTH) for mode in OPENCV_FILTERS],
    "filter": [method("pillow", mode, True) for mode in ("nearest", "bicubic", "lanczos3", "box", "hamming")]
    + [method(name, "bicubic", True) for name in ("torchvision", "tf")],
    "antialias": [method(name, mode, False) for name in ("torchvision", "tf") for mode in SMOOTH],
    "size": [
        Mistake({"short": n}, [f"the shorter side is {n} "]) for n in (224, 232, 235, 248, 255, 288, 342)
    ],
    "stretch": [Mistake({"square": n}, [f"stretched to {n}x{n} "]) for n in (224, 256)],
    "offset": [Mistake({"floors": True}, ["the crop's offset is floored"])],
    "mirror": [
        Mistake({"mirror": 1}, ["mirrored from left"]),
        Mistake({"mirror": 0}, ["mirrored from top"]),
    ],
    "exif": [Mistake({"upright": True}, ["the EXIF orientation is applied"])],
    "order": [Mistake({"bgr": True}, ["red and blue are swapped"])],
    "layout": [
        Mistake({"layout": "hwc"}, ["channels last against"]),
        Mistake({"layout": "reshaped"}, ["the channels lie last"]),
    ],
    "values": [
        Mistake({"mean": CLIP_MEAN, "std": CLIP_STD}, ["CLIP's mean and std against"]),
        Mistake({"mean": (0.5,), "std": (0.5,)}, ["a mean and std of 0.5 against"]),
        Mistake({"mean": (0,), "std": (1,)}, ["values from 0 to 1 against"]),
        Mistake({"mean": (0,), "std": (1,), "divisor": 1}, ["values from 0 to 255 against"]),
        Mistake({"divisor": 1}, ["a forgotten /255"]),
        Mistake({"std": (1,)}, ["a mean of 0.485,0.456,0.406 and a std of 1,"]),
    ],
    "decoder": [Mistake({"fast_dct": True}, ["decoded with the fast DCT"])],
}


def decode(photo: Path, port: Port) -> Array:
    image: Image.Image = Image.open(photo)
    if port.fast_dct:
        pixels = tensorflow_module().io.decode_jpeg(photo.read_bytes(), channels=3).numpy()
        image = Image.fromarray(pixels)
        image.getexif()[ORIENTATION_TAG] = Image.open(photo).getexif().get(ORIENTATION_TAG, 1)
    return np.array((ImageOps.exif_transpose(image) if port.upright else image).convert("RGB"))


def resize(pixels: Array, port: Port) -> Array:
    least = min(pixels.shape[:2])
    height, width = (port.square or int(port.short * length / least) for length in pixels.shape[:2])
    result: Any
    if port.library == "pillow":
        result = Image.fromarray(pixels).resize((width, height), pillow_filter(port.mode))
    elif port.library == "opencv":
        result = cv2.resize(pixels, (width, height), interpolation=OPENCV_FILTERS[port.mode])
    elif port.library == "tf":
        result = tensorflow_module().image.resize(
            pixels, (height, width), port.mode, antialias=port.antialias
        )
    else:
        planes = torch.from_numpy(pixels).permute(2, 0, 1)
        result = vision.resize(
            planes, [height, width], InterpolationMode(port.mode), antialias=port.antialias
        )
        result = result.permute(1, 2, 0).numpy()
    return np.asarray(result)


def preprocess(photo: Path, port: Port) -> Array:
    pixels = resize(decode(photo, port), port)
    top, left = ((n - SIDE) // 2 if port.floors else round((n - SIDE) / 2) for n in pixels.shape[:2])
    pixels = pixels[top : top + SIDE, left : left + SIDE, :: -1 if port.bgr else 1]
    pixels = np.flip(pixels, port.mirror) if port.mirror >= 0 else pixels
    values: Array = pixels.astype(np.float32) / np.float32(port.divisor)
    values = (values - np.array(port.mean, np.float32)) / np.array(port.std, np.float32)
    if port.layout == "reshaped":
        return values.reshape(3, SIDE, SIDE)
    return values.transpose(2, 0, 1) if port.layout == "chw" else values


def port_with(mistakes: list[Mistake]) -> Port:
    return replace(Port(), **{key: value for mistake in mistakes for key, value in mistake.changes.items()})


def draw_case(
    draws: random.Random, photos: list[Path], count: int, folder: Path
) -> tuple[Path, list[Mistake]]:
    """Draws again until the mistakes can go together, and each changes the tensor."""
    while True:
        kinds = draws.sample(sorted(MISTAKES), count)
        mistakes = [draws.choice(MISTAKES[kind]) for kind in kinds]
        keys = [key for mistake in mistakes for key in mistake.changes]
        photo = draws.choice(photos)
        if len(keys) > len(set(keys)):
            continue
        if "exif" in kinds:
            tags = Image.Exif()
            tags[ORIENTATION_TAG] = draws.choice((3, 6, 8))
            Image.open(photo).convert("RGB").save(photo := folder / "tagged.jpg", exif=tags, quality=92)
        tensor = preprocess(photo, port_with(mistakes))
        fewer = (port_with(mistakes[:at] + mistakes[at + 1 :]) for at in range(count))
        if not any(np.array_equal(tensor, preprocess(photo, port)) for port in fewer):
            return photo, mistakes


def save(tensor: Array, draws: random.Random, folder: Path) -> Path:
    path = folder / f"theirs.{draws.choice(('pt', 'npz', 'safetensors', 'npy', 'raw'))}"
    tensor = tensor[None] if draws.random() < 0.5 else tensor
    if path.suffix == ".pt":
        torch.save(torch.from_numpy(tensor.copy(order="K")), path)
    elif path.suffix == ".npz":
        np.savez_compressed(path, tensor)
    elif path.suffix == ".safetensors":
        save_file({"input": np.ascontiguousarray(tensor)}, path)
    elif path.suffix == ".npy":
        np.save(path, tensor)
    else:
        tensor.tofile(path)
    return path


def judge(photo: Path, tensor: Array, patterns: list[str], result: dict[str, Any]) -> str:
    texts = [cause["text"] for cause in result["causes"]]
    facts = [text for text in texts if not text.startswith(("likely: ", "and more"))]
    if not all(any(re.match(pattern, fact) for pattern in patterns) for fact in facts):
        return "wrong fact"
    if not result.get("mend", {}).get("reproduces"):
        return "missed"
    mended = resized(photo, ["-q", "--preset", "imagenet", *result["mend"]["options"]])
    if np.abs(mended.ravel() - tensor.ravel()).max() > 1e-5 * np.abs(tensor).max():
        return "wrong fact"
    return "named rightly" if len(facts) == len(patterns) else "missed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200, help="every second one has two mistakes")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    draws = random.Random(arguments.seed)
    photos = (sorted(IMAGES.glob("photos/**/*.JPEG")) if IMAGES else []) or [ROOT / "tests/inputs/photo.jpg"]
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        for index in range(arguments.cases):
            photo, mistakes = draw_case(draws, photos, 1 + index % 2, Path(name))
            tensor = preprocess(photo, port_with(mistakes))
            path = save(tensor, draws, Path(name))
            patterns = [pattern for mistake in mistakes for pattern in mistake.causes]
            if path.suffix == ".raw":  # it has no shape to be at odds with
                patterns = [pattern.replace("the channels lie last", "channels last") for pattern in patterns]
            report = json.loads(samepix(["compare", photo, path, "--preset", "imagenet", "--json", "-q"]))
            result = report["results"][1]
            outcome = judge(photo, tensor, patterns, result)
            outcomes[outcome] += 1
            if outcome != "named rightly":
                print(f"{outcome}: {photo.name}, {path.name}: {[mistake.changes for mistake in mistakes]}")
                print(f"    said: {[cause['text'] for cause in result['causes']]}", flush=True)
    share = outcomes["named rightly"] / arguments.cases
    print(f"{share:.1%} of {arguments.cases} named rightly, on {len(photos)} photos")
    print(f"{outcomes['wrong fact']} with a wrong cause stated as fact")
    return int(share < TARGET_SHARE or outcomes["wrong fact"] > 0)


if __name__ == "__main__":
    sys.exit(main())
