"""Checks regions of random WebPs and TIFFs, and that libraries show an output as they did its input."""

import io
import sys
from collections.abc import Iterator
from random import Random

import numpy as np
from PIL import Image

from common import drawn_files
from common.command import Array, samepix
from common.drawing import scene, scene_bytes
from common.loaders import pillow_pixels, tifffile_pixels
from common.tagged_files import LOADERS, shown_orientation, tagged_files

# Libraries that heed these files' tags find different values there, and one tag cannot give both.
CONTRADICTORY = (
    "two-entries.jpg",
    "second-segment.jpg",
    "other-prefix.jpg",
    "exif-twice.png",
    "early-and-late-exif.png",
)


def orientation_checks() -> Iterator[tuple[str, bool]]:
    for name, data in tagged_files().items():
        # A TIFF is turned as it is read, for every loader alike.
        if name in CONTRADICTORY or name.endswith(".tif"):
            continue
        for file_format in ("jpeg", "png", "webp", "tiff"):
            written = samepix(["--format", file_format], data)
            # torchvision turns no WebP, and reads no TIFF.
            for loader in LOADERS if file_format in ("jpeg", "png") else LOADERS[:2]:
                same = shown_orientation(loader, written) == shown_orientation(loader, data)
                yield f"{name} as {file_format}, in {loader}", same


def pixel_checks() -> Iterator[tuple[str, bool]]:
    for name, data in drawn_files.tiffs_for_tifffile().items():
        written = io.BytesIO(samepix(["--format", "tiff"], data))
        yield f"{name} as TIFF", np.array_equal(tifffile_pixels(written), tifffile_pixels(io.BytesIO(data)))
    for name, data in (drawn_files.webps() | drawn_files.tiffs_for_pillow()).items():
        image = Image.open(io.BytesIO(data))
        copy = Image.open(io.BytesIO(samepix(["--format", "tiff"], data)))
        yield f"{name} as TIFF", np.array_equal(pillow_pixels(copy), pillow_pixels(image))
        copy = Image.open(io.BytesIO(samepix(["--format", "webp", "--lossless"], data)))
        colors = image.convert("RGB") if image.mode in ("CMYK", "LAB") else image
        yield f"{name} as lossless WebP", copy.convert("RGBA").tobytes() == colors.convert("RGBA").tobytes()
    for name, data in drawn_files.profiled_files().items():
        profile = Image.open(io.BytesIO(data)).info["icc_profile"]
        for file_format in ("jpeg", "png", "webp", "tiff") if "wide" in name else ():
            copy = Image.open(io.BytesIO(samepix(["--format", file_format], data)))
            yield f"the profile of {name} as {file_format}", copy.info.get("icc_profile") == profile


def random_tiff(random: Random, width: int, height: int) -> tuple[bytes, Array]:
    channels, dtype = random.randint(1, 6), random.choice(["u1", "u1", "u2", "i2", "i4", "f2", "f4", "f8"])
    compression = random.choice([None, "zlib", "lzw", "packbits", "zstd", "lzma"])
    data = drawn_files.tiff(
        (scene(width, height, channels, random.getrandbits(16)) * 250).astype(dtype)[
            ..., 0 if channels == 1 else slice(None)
        ],
        planarconfig=random.choice(["contig", "separate"]) if channels > 1 else None,
        tile=random.choice([None, (16, 48), (64, 32)]),
        rowsperstrip=random.randint(1, height),
        compression=compression,
        predictor=compression in ("zlib", "lzw") and random.random() < 0.5,
        byteorder=random.choice("<>"),
        bigtiff=random.random() < 0.3,
    )
    return data, tifffile_pixels(io.BytesIO(data))


def random_photo(random: Random, width: int, height: int) -> tuple[bytes, Array]:
    pixels = scene_bytes(width, height, random.randint(3, 4), random.getrandbits(16), grain=0.05)
    if random.random() < 0.7:
        options = {"quality": random.randint(1, 100), "alpha_quality": random.choice([50, 100])}
        data = drawn_files.saved(Image.fromarray(pixels), "WEBP", lossless=random.random() < 0.2, **options)
    else:
        tile = random.choice([None, (32, 48)])
        data = drawn_files.tiff(
            pixels[..., :3], photometric="rgb", compression="jpeg", tile=tile, rowsperstrip=32
        )
    return data, pillow_pixels(Image.open(io.BytesIO(data)))


def region_checks() -> Iterator[tuple[str, bool]]:
    for seed in range(600):
        random = Random(seed)
        width, height = random.randint(2, 150), random.randint(2, 150)
        data, pixels = (random_tiff if seed % 2 else random_photo)(random, width, height)
        (left, right), (top, bottom) = (sorted(random.sample(range(side + 1), 2)) for side in (width, height))
        ours = samepix(["--region", f"{left},{top},{right},{bottom}", "--format", "raw"], data)
        yield f"the region of seed {seed}", ours == pixels[top:bottom, left:right].tobytes()


def main() -> int:
    checks = [*orientation_checks(), *pixel_checks(), *region_checks()]
    failed = [name for name, passed in checks if not passed]
    for name in failed:
        print(f"differs: {name}")
    print(f"{len(checks) - len(failed)} passed, {len(failed)} failed")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
