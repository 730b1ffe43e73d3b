"""Times reading alone against Pillow, and PNG jobs against OpenCV, by CPU time on one thread.

Commands are timed with their start-up; Python without."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import AvifImagePlugin, Image

from bench.report import common_arguments, figure, publish
from common.command import ENVIRONMENT, IMAGES, SAMEPIX
from common.drawing import scene_bytes

# Each file is linked this many times, so that start-up counts for little.
COPIES = 5


def photos(pattern: str, count: int, size: tuple[int, int]) -> list[Image.Image]:
    if not IMAGES:
        return [Image.fromarray(scene_bytes(*size, seed=seed)) for seed in range(count)]
    return [Image.open(path).convert("RGB") for path in sorted(IMAGES.glob(pattern))[:count]]


def folder_of(
    scratch: Path, images: list[Image.Image], suffix: str, save: Callable[[Image.Image, Path], object]
) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for index, image in enumerate(images):
        save(image, first := folder / f"{index}.{suffix}")
        for copy in range(1, COPIES):
            os.link(first, folder / f"{index}-{copy}.{suffix}")
    return folder


def command_seconds(words: Sequence[object]) -> float:
    process = subprocess.Popen(
        [SAMEPIX, *map(str, words), "-q", "-j1"], env=ENVIRONMENT, stdout=subprocess.DEVNULL
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{words} failed")
    return usage.ru_utime + usage.ru_stime


def row(
    title: str, folder: Path, words: Sequence[object], peer: Callable[[Path], object], rounds: int
) -> list[str]:
    files, times = list(folder.iterdir()), []
    for _ in range(rounds):
        start = time.process_time()
        for path in files:
            peer(path)
        times.append((time.process_time() - start, command_seconds(words)))
    theirs, ours = np.min(times, axis=0) * 1e3 / len(files)
    return [title, figure(ours), figure(theirs), f"{theirs / ours:.2f}×"]


def reading_rows(scratch: Path, rounds: int) -> Iterator[list[str]]:
    images = photos("photos/**/*.JPEG", 20, (500, 375))
    for title, suffix in {"BMP": "bmp", "PPM": "ppm", "GIF": "gif", "AVIF": "avif", "HEIC": "heic"}.items():
        folder = folder_of(scratch, images, suffix, Image.Image.save)
        yield row(title, folder, ["check", folder], lambda path: Image.open(path).load(), rounds)


def save_by_opencv(image: Image.Image, path: Path, deep: bool = False) -> None:
    pixels = np.asarray(image)
    cv2.imwrite(str(path), cv2.blur(pixels.astype(np.uint16) * 257, (2, 2)) if deep else pixels)


def shrink_by_opencv(path: Path, encodes: bool) -> None:
    small = cv2.resize(np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), (224, 224))
    if encodes:
        cv2.imencode(".png", small)


def png_rows(scratch: Path, rounds: int) -> Iterator[list[str]]:
    large, small = photos("large/j*.jpg", 1, (3264, 2448)), photos("png/*.png", 4, (768, 512))
    kinds: dict[str, tuple[list[Image.Image], Callable[[Image.Image, Path], object]]] = {
        "8 megapixels, as Pillow saves": (large, Image.Image.save),
        "8 megapixels, as OpenCV saves": (large, save_by_opencv),
        "8 megapixels, 1 bit": ([large[0].convert("1")], Image.Image.save),
        "768x512": (small, Image.Image.save),
        "768x512, 16 bits": (small, partial(save_by_opencv, deep=True)),
    }
    for title, (images, save) in kinds.items():
        folder = folder_of(scratch, images, "png", save)
        for goal, output in {"pixels": ["-f", "raw"], "PNG": ["-f", "tar"]}.items():
            words = [folder, "-s", 224, "--like", "opencv", "--color", "keep", *output, "-o", "-"]
            yield row(
                f"{title}, to {goal}", folder, words, partial(shrink_by_opencv, encodes=goal == "PNG"), rounds
            )


def main() -> None:
    arguments = common_arguments(__doc__).parse_args()
    pillow_heif.register_heif_opener(decode_threads=1)
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        rows = list(reading_rows(Path(name), arguments.rounds))
        publish(["Reading, ms", "samepix", "Pillow", "Speed-up"], rows, arguments.page)
        rows = list(png_rows(Path(name), arguments.rounds))
        publish(["PNG to 224x224, ms", "samepix", "OpenCV", "Speed-up"], rows, arguments.page)


if __name__ == "__main__":
    main()
