"""Stores the hash of the .safetensors file that each real processor's outputs make, for the drawn inputs."""

import hashlib
import itertools
import json
import tempfile
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from random import Random

import numpy as np
import safetensors.torch
import torch

from common.command import ROOT, Array, samepix
from common.model_settings import Settings, draw_config, load_processor, save_config
from common.processors import IS_VERSION_4, offered_classes

INPUTS = ROOT / "tests" / "inputs"
BATCHES = [
    ["gray.jpg", "photo.jpg"],
    ["photo.jpg", "rgba.png", "rotated.jpg"],
    ["palette.png"],
    ["photo.jpg"],
]
# The classes whose differences in transformers 4 samepix follows.
FOLLOWED = {"Beit", "ConvNext", "Donut", "EfficientNet", "MaskFormer", "MobileViT", "Pvt", "Qwen2VL"}


# Arrays that are not 8-bit RGB, each with a class, a back end and settings that take it.
NOISE = np.random.default_rng(1).random((20, 40, 3))
ARRAYS: dict[str, Array] = {
    "gray": (NOISE[..., :1] * 255).astype(np.uint8),
    "unit": NOISE.astype(np.float32),
    "wide": NOISE[:8, :16],
    "planes": np.moveaxis(NOISE * 255, -1, 0).astype(np.uint8, order="C"),
    "deep-gray": (NOISE[..., :1] * 20000 + 22000).astype(np.uint16),
    "overshooting": (NOISE[:8, :16] > 0.5) * np.uint16(65535),
}
ONE_MEAN = {"do_convert_rgb": False, "image_mean": [0.5], "image_std": [0.5]}
ARRAY_CASES: list[tuple[str, str, Settings, str]] = [
    *[("ViT", backend, ONE_MEAN, "gray") for backend in ("torchvision", "pil")],
    *[("CLIP", backend, {}, array) for backend in ("torchvision", "pil") for array in ("gray", "planes")],
    *[
        (name, "torchvision", {"do_rescale": False}, array)
        for name in ("CLIP", "Qwen2VL")
        for array in ("unit", "wide")
    ],
    *[
        ("ViT", "torchvision", settings, "deep-gray")
        for settings in (ONE_MEAN, {"rescale_factor": 1 / 65535})
    ],
    ("ViT", "torchvision", {}, "gray"),
    ("CLIP", "torchvision", {"rescale_factor": 1 / 65535}, "overshooting"),
]


def as_tensor(array: Array) -> torch.Tensor:
    """Only the bits of bfloat16 come as uint16."""
    tensor = torch.from_numpy(array.copy())
    return tensor.view(torch.bfloat16) if array.dtype == np.uint16 else tensor


def stored_line(name: str, backend: str, config: Settings, files: list[str]) -> str | None:
    """None if the processor or samepix refuses the case."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, paths = Path(scratch) / "model", [INPUTS / file for file in files]
        save_config(folder, name, config)
        try:
            samepix([*paths, "--model", folder, "--model-backend", backend, "-o", folder / "out.safetensors"])
            outputs = load_processor(folder, name, backend)(paths)
        except Exception:
            return None
    file = safetensors.torch.save({key: as_tensor(value) for key, value in outputs.items()})
    digest = hashlib.sha256(file).hexdigest()[:16]
    return f"{digest} {backend} {','.join(files)} {json.dumps(config, separators=(',', ':'))}\n"


def drawn_lines(name: str, backend: str) -> Iterator[str | None]:
    """A batch of unequal sizes, if the class joins one."""
    random = Random(f"{name} {backend}")
    for attempt in range(200):
        config = draw_config(random, name, backend)
        if config.get("do_resize", True) and config.get("do_rescale", True):
            yield stored_line(
                name, backend, config, BATCHES[attempt % 2 if attempt < 12 else 2 + attempt % 2]
            )


def array_lines(folder: Path) -> Iterator[str]:
    for title, array in ARRAYS.items():
        np.save(folder / f"{title}.npy", array)
    for name, backend, settings, title in ARRAY_CASES:
        config = {"image_processor_type": f"{name}ImageProcessor"} | settings
        yield stored_line(name, backend, config, [f"../references/models/{title}.npy"]) or f"{title} failed\n"


def main() -> None:
    warnings.simplefilter("ignore")
    defaults: list[str] = []
    drawn: list[str] = []
    classes = offered_classes() | {"timm": ["pil"], "open_clip": ["pil"]}
    for name, backends in classes.items():
        if IS_VERSION_4:
            config = draw_config(Random(name), name, "pil", keeps_defaults=True)
            lines = [stored_line(name, backend, config, ["photo.jpg"]) for backend in backends[-1:]]
            drawn += filter(
                None, [*lines, *itertools.islice(drawn_lines(name, "pil"), 4 * (name in FOLLOWED))]
            )
            continue
        config = draw_config(Random(name), name, backends[0], keeps_defaults=True)
        defaults.append(stored_line(name, backends[0], config, ["photo.jpg"]) or f"{name} failed\n")
        drawn += [next(filter(None, drawn_lines(name, backend))) for backend in backends]
    folder = ROOT / "tests" / "references" / ("models-4" if IS_VERSION_4 else "models")
    folder.mkdir(exist_ok=True)
    releases = [f"{name}=={version(name)}\n" for name in ["pillow", "torch", "torchvision", "transformers"]]
    (folder / "releases.txt").write_text("".join(releases))
    if defaults:
        (folder / "defaults.txt").write_text("".join(defaults))
        (folder / "arrays.txt").write_text("".join(array_lines(folder)))
    (folder / "drawn.txt").write_text("".join(drawn))


if __name__ == "__main__":
    main()
