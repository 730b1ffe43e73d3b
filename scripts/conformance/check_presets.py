"""Compares each preset with its real pipeline, bit for bit, from file to tensor."""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from common.command import IMAGES, resized
from common.drawing import scene_bytes
from common.preset_pipelines import drawn_pictures, known_departure, preset_pipelines

RANDOM_SIZES = 30


def odd_sizes(folder: Path) -> list[Path]:
    """Sizes decide how a resize, a crop and a letterbox round."""
    random = Random(4)
    sizes = [(224, 224), (640, 640), (1280, 1280), (640, 427), (427, 640), (84, 84), (299, 299), (900, 31)]
    sizes += [(random.randint(20, 900), random.randint(20, 900)) for _ in range(RANDOM_SIZES)]
    for width, height in sizes:
        Image.fromarray(scene_bytes(width, height)).save(folder / f"{width}x{height}.jpg")
    return sorted(folder.iterdir())


def main() -> int:
    photos = sorted([*IMAGES.glob("photos/*/*"), *IMAGES.glob("png/*.png")]) if IMAGES else []
    if not photos:
        print("skipped: real photographs, as no folder of images was given")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        paths = [*drawn_pictures(), *odd_sizes(Path(folder)), *photos]
        for options, pipeline in preset_pipelines().items():
            counts: Counter[str] = Counter()
            for path in paths:
                ours, theirs = resized(path, options.split()), np.asarray(pipeline(path))
                if departure := known_departure(options, path):
                    counts[f"off by {np.abs(ours - theirs).max():.2g} ({departure})"] += 1
                    continue
                is_same = ours.dtype == theirs.dtype and np.array_equal(ours, theirs)
                counts["identical" if is_same else "different"] += 1
                if not is_same:
                    gap = np.abs(ours - theirs).max() if ours.shape == theirs.shape else theirs.shape
                    print(f"differs: {path.name} {options}: {gap}")
            failures += counts["different"]
            print(f"{options}: " + ", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
