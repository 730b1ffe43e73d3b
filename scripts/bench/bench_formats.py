"""Times WebP and TIFF from a folder to ImageNet's tensor, by CPU time on one thread.

Commands are timed with their start-up; Python without."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision import transforms

from bench.report import common_arguments, figure, publish
from bench.workers import interleaved
from common.command import ENVIRONMENT, IMAGES, SAMEPIX, Array
from common.drawing import scene_bytes

KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "WebP, quality 80": ("webp", {"quality": 80}),
    "WebP, lossless": ("webp", {"lossless": True, "method": 2}),
    "TIFF, uncompressed": ("tif", {}),
    "TIFF, Deflate": ("tif", {"compression": "tiff_adobe_deflate"}),
    "TIFF, LZW": ("tif", {"compression": "tiff_lzw"}),
}
IMAGENET = transforms.Compose(
    [
        transforms.Resize(256),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


def photos() -> list[Image.Image]:
    if not IMAGES:
        return [Image.fromarray(scene_bytes(500, 375, seed=seed)) for seed in range(100)]
    return [Image.open(path).convert("RGB") for path in sorted((IMAGES / "photos").rglob("*.JPEG"))]


def command_milliseconds(words: Sequence[object]) -> float:
    process = subprocess.Popen([str(word) for word in words], env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{words[0]} failed")
    return (usage.ru_utime + usage.ru_stime) * 1e3


def tensors(files: list[Path]) -> Iterator[Array]:
    return (IMAGENET(Image.open(path).convert("RGB")).numpy() for path in files)


def torchvision_milliseconds(files: list[Path]) -> float:
    start = time.thread_time()
    for _ in tensors(files):
        pass
    return (time.thread_time() - start) * 1e3


def format_row(title: str, images: list[Image.Image], scratch: Path, rounds: int) -> list[str]:
    suffix, options = KINDS[title]
    folder = Path(tempfile.mkdtemp(dir=scratch))
    files = [folder / f"{index:04}.{suffix}" for index in range(len(images))]
    for image, path in zip(images, files, strict=True):
        image.save(path, **options)
    ours = [SAMEPIX, str(folder), "--preset", "imagenet", "-j1", "-q", "--format", "raw", "-o", "-"]
    if subprocess.check_output(ours, env=ENVIRONMENT) != np.stack(list(tensors(files))).tobytes():
        sys.exit(f"{title}: the tensors differ")
    turns = {
        "samepix": partial(command_milliseconds, ours),
        "torchvision": partial(torchvision_milliseconds, files),
        "decoder": partial(command_milliseconds, [scratch / "floor", *files]),
    }
    times = interleaved(dict(turns), rounds)
    return [
        title,
        *(figure(times[name] / len(files)) for name in turns),
        f"{times['torchvision'] / times['samepix']:.2f}×",
    ]


def main() -> None:
    arguments = common_arguments(__doc__).parse_args()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        scratch, images = Path(name), photos()
        source = Path(__file__).with_name("decode_floor.c")
        subprocess.run(["cc", "-O2", source, "-lwebp", "-ltiff", "-o", scratch / "floor"], check=True)
        rows = [
            format_row(title, images, scratch, arguments.rounds) for title in KINDS if arguments.only in title
        ]
        heading = ["Files", "samepix", "Pillow with torchvision", "The decoding library alone", "Speed-up"]
        publish(heading, rows, arguments.page)


if __name__ == "__main__":
    main()
