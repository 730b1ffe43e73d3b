"""Times --model beside transformers' torchvision back end, from JPEG bytes to tensors on one thread."""

import io
import json
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import samepix
import torch
import torchvision
import transformers
from PIL import Image

from bench.report import common_arguments, figure, geometric_mean, publish
from common.command import IMAGES
from common.drawing import scene_bytes
from common.processors import as_array, describe_releases, difference

PHOTOS = 20
# Each class's defaults, but for the sizes that its best-known models publish.
MODELS: dict[str, dict[str, Any]] = {
    "ViT": {},
    "CLIP": {},
    "Detr": {},
    "Siglip2": {},
    "Qwen2VL": {"max_pixels": 12845056},
    "LlavaNext": {"size": {"shortest_edge": 336}, "crop_size": 336},
    "Idefics3": {"size": {"longest_edge": 2048}, "max_image_size": {"longest_edge": 512}},
}


def photos() -> list[bytes]:
    if IMAGES:
        return [path.read_bytes() for path in sorted(IMAGES.glob("photos/*/*"))[::5][:PHOTOS]]
    files = [io.BytesIO() for _ in range(PHOTOS)]
    for seed, file in enumerate(files):
        Image.fromarray(scene_bytes(500 - seed, 375, seed=seed)).save(file, "JPEG", quality=92)
    return [file.getvalue() for file in files]


def contenders(name: str, folder: Path) -> dict[str, Callable[[bytes], Any]]:
    config = {"image_processor_type": f"{name}ImageProcessor"} | MODELS[name]
    (folder / "preprocessor_config.json").write_text(json.dumps(config))
    processor = partial(
        transformers.AutoImageProcessor.from_pretrained(folder, backend="torchvision"), return_tensors="pt"
    )

    def by_torchvision(data: bytes) -> Any:
        encoded = torch.frombuffer(bytearray(data), dtype=torch.uint8)
        return processor(torchvision.io.decode_jpeg(encoded, torchvision.io.ImageReadMode.RGB))

    return {
        "samepix": samepix.Pipeline(model=folder, releases="installed", quiet=True),
        "Pillow": lambda data: processor(Image.open(io.BytesIO(data)).convert("RGB")),
        "torchvision": by_torchvision,
    }


def milliseconds(name: str, files: list[bytes], rounds: int) -> dict[str, float]:
    """The mean over the photos of each one's least CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        works = contenders(name, Path(folder))
    for data in files:
        theirs = {key: as_array(value) for key, value in works["torchvision"](data).items()}
        if fault := difference(works["samepix"](data), theirs):
            sys.exit(f"{name}: {fault}")
    least = {title: np.full(len(files), np.inf) for title in works}
    for _ in range(rounds):
        for title, work in works.items():
            times = [timeit.timeit(partial(work, data), number=1, timer=time.process_time) for data in files]
            least[title] = np.minimum(least[title], times)
    return {title: float(times.mean()) * 1e3 for title, times in least.items()}


def main() -> None:
    options = common_arguments(__doc__).parse_args()
    print(describe_releases())
    files, rows, ratios = photos(), [], []
    for name in [name for name in MODELS if options.only in name]:
        times = milliseconds(name, files, options.rounds)
        ratios.append(min(times["Pillow"], times["torchvision"]) / times["samepix"])
        rows.append([name, *map(figure, times.values()), f"{ratios[-1]:.1f}"])
    rows.append(["Geometric mean", "", "", "", f"{geometric_mean(ratios):.1f}"])
    heading = [
        "Processor",
        "samepix, ms",
        "transformers, Pillow decoding",
        "torchvision decoding",
        "Ratio to the faster",
    ]
    publish(heading, rows, options.page)


if __name__ == "__main__":
    main()
