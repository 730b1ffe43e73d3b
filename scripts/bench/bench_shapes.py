"""Looks for shapes that are slow out of proportion to their pixels."""

from functools import partial

import numpy as np

from bench.binding import Resize
from bench.report import common_arguments, figure, publish
from bench.workers import best_milliseconds, interleaved
from common.libraries import Method

# Width, height and channels, and the new size. The first is the yardstick.
SHAPES = {
    "1200x900 to 400x300": (1200, 900, 3, 400, 300),
    "Ten times the pixels": (3795, 2846, 3, 1265, 949),
    "Odd widths": (1201, 899, 3, 397, 301),
    "Rows of 4096 bytes": (1024, 900, 4, 341, 300),
    "100:1 wide": (10400, 104, 3, 3467, 35),
    "100:1 tall": (104, 10400, 3, 35, 3467),
    "Shrink by 100": (1200, 900, 3, 12, 9),
    "Enlarge by 100": (12, 9, 3, 1200, 900),
    "1 channel": (2100, 1560, 1, 700, 520),
    "7 channels": (780, 600, 7, 260, 200),
    "20 channels": (480, 330, 20, 160, 110),
    "256 channels": (120, 105, 256, 40, 35),
}
KINDS = {
    "Pillow, uint8": ("pillow", "uint8"),
    "torch, float32": ("torch", "float32"),
    "Pillow, float32": ("pillow", "float32"),
}


def main() -> None:
    options = common_arguments(__doc__).parse_args()
    columns = []
    for library, dtype in KINDS.values():
        turns, samples = {}, {}
        for title, (width, height, channels, *size) in SHAPES.items():
            image = (
                np.random.default_rng(0).integers(0, 256, (height, width, channels), np.uint8).astype(dtype)
            )
            resize = Resize(Method(library, "bicubic", antialias=True), image, (size[0], size[1]), "")
            turns[title], samples[title] = partial(best_milliseconds, resize), image.size + resize().size
        times = interleaved(dict(turns), options.rounds)
        costs = [times[title] / samples[title] for title in SHAPES]
        columns.append([figure(cost / costs[0]) for cost in costs])
    publish(["Time for each sample", *KINDS], zip(SHAPES, *columns, strict=True), options.page)


if __name__ == "__main__":
    main()
