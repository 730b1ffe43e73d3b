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

import safetensors.numpy

from common.command import ROOT, samepix
from common.model_settings import Settings, draw_config, load_processor, save_config
from common.processors import IS_VERSION_4, offered_classes

INPUTS = ROOT / "tests" / "inputs"
BATCHES = [
    ["gray.jpg", "photo.jpg"],
    ["photo.jpg", "rgba.png", "rotated.jpg"],
    ["palette.png"],
    ["photo.jpg"],
]
# The settings that the processor takes and samepix refuses.
REFUSED = {"Pixtral": "do_center_crop"}
# The classes whose differences in transformers 4 samepix follows.
FOLLOWED = {"Beit", "ConvNext", "Donut", "EfficientNet", "MobileViT", "Pvt", "Qwen2VL"}


def stored_line(name: str, backend: str, config: Settings, files: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        save_config(folder, name, config)
        try:
            if IS_VERSION_4:
                samepix(["explain", "--model", folder, "--model-backend", backend])
            outputs = load_processor(folder, name, backend)([INPUTS / file for file in files])
        except Exception:
            return None
    digest = hashlib.sha256(safetensors.numpy.save(outputs)).hexdigest()[:16]
    return f"{digest} {backend} {','.join(files)} {json.dumps(config, separators=(',', ':'))}\n"


def drawn_lines(name: str, backend: str) -> Iterator[str | None]:
    """A batch of unequal sizes, if the class joins one."""
    random = Random(f"{name} {backend}")
    for attempt in range(200):
        config = draw_config(random, name, backend)
        if (
            config.get("do_resize", True)
            and config.get("do_rescale", True)
            and not config.get(REFUSED.get(name, ""))
        ):
            yield stored_line(
                name, backend, config, BATCHES[attempt % 2 if attempt < 12 else 2 + attempt % 2]
            )


def main() -> None:
    warnings.simplefilter("ignore")
    defaults, drawn = [], []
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
    (folder / "drawn.txt").write_text("".join(drawn))


if __name__ == "__main__":
    main()
