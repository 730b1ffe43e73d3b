"""Compares samepix with live Pillow on every picture under a folder, and with tifffile on deep TIFFs."""

import argparse
import io
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, SAMPLEFORMAT, TiffImageFile

from common.command import IMAGES, Array, CommandError, resized, samepix
from common.libraries import pillow_filter
from common.loaders import in_srgb, pillow_pixels, tifffile_pixels

MODES = ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos")
SUFFIXES = (".png", ".jpg", ".jpeg", ".mpo", ".webp", ".tif", ".tiff")
SIGNED = 2
# Pillow's default block size makes it fail on long arithmetic-coded files.
ImageFile.MAXBLOCK = 1 << 26


def is_broken(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            image.verify()  # load() overlooks a wrong checksum on PNG data
        with Image.open(path) as image:
            image.load()
    except (OSError, SyntaxError, IndexError):
        return True
    return False


def decoder_limit(path: Path) -> str | None:
    """Files on which libjpeg-turbo 2 and the version 3 in Pillow's wheel disagree."""
    data, image = path.read_bytes(), Image.open(path)
    if image.format == "JPEG" and b"\xff\xc3\x00" in data[: data.index(b"\xff\xda")]:
        return "lossless JPEG"
    if image.info.get("progressive") and data.count(b"\xff\xda") < 4:
        return "progressive JPEG with scans missing"
    return None


def has_usable_profile(image: Image.Image) -> bool:
    return bool(image.info.get("icc_profile", b"")[16:20] == (b"CMYK" if image.mode == "CMYK" else b"RGB "))


def is_deep_tiff(image: Image.Image) -> bool:
    """Pillow narrows these, resizes them otherwise than their arrays, or takes signed bytes as unsigned."""
    if not isinstance(image, TiffImageFile):
        return False
    return bool(
        max(image.tag_v2.get(BITSPERSAMPLE, (1,))) > 8 or SIGNED in image.tag_v2.get(SAMPLEFORMAT, ())
    )


def deep_comparisons(path: Path) -> Iterator[tuple[str, Image.Image | Array]]:
    image = Image.open(path)
    with path.open("rb") as file:
        yield "", pillow_pixels(image) if image.mode == "CMYK" else tifffile_pixels(file)
    if image.mode in ("RGB", "RGBA", "CMYK"):
        yield "--color rgba", image.convert("RGBA")


def comparisons(path: Path) -> Iterator[tuple[str, Image.Image | Array]]:
    """Options and Pillow's result for them, with the departures that the manual lists."""
    image: Image.Image = Image.open(path)
    if is_deep_tiff(image):
        yield from deep_comparisons(path)
        return
    if image.mode in ("RGB", "RGBA", "CMYK") and has_usable_profile(image):
        yield "--to-srgb", in_srgb(image)
    if image.mode in ("LAB", "PA"):
        image = Image.fromarray(pillow_pixels(image))
    depth = path.read_bytes()[24] if image.format == "PNG" else 8
    size = (max(image.width * 5 // 13, 3) % 500 + 1, max(image.height * 7 // 11, 5) % 400 + 1)
    sized = f"--size {size[0]}x{size[1]}"
    if image.format == "JPEG":
        drafted = Image.open(path)
        drafted.draft(None, (image.width // 5 + 1, image.height // 5 + 1))
        small = drafted.convert("RGB").resize((image.width // 5 + 1, image.height // 5 + 1))
        yield f"--draft --color rgb --size {small.width}x{small.height}", small
    if depth < 16 or image.mode == "I;16":
        kept = image.convert("RGB") if image.mode == "CMYK" else image
        for mode in MODES:
            result = kept.resize(size, pillow_filter(mode))
            yield f"{sized} --mode {mode}", result.convert("L") if result.mode == "1" else result
    if image.mode == "I;16":
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image.info = Image.open(path).info
    if "transparency" not in image.info or image.mode == "P" or depth in (1, 8):
        yield f"{sized} --color rgba", image.convert("RGBA").resize(size)
    image.info.pop("transparency", None)
    yield f"{sized} --color gray", image.convert("L").resize(size)
    yield f"{sized} --color rgb --exif apply", ImageOps.exif_transpose(image).convert("RGB").resize(size)
    left, top, width, height = (
        image.width // 3,
        image.height // 3,
        image.width // 4 + 1,
        image.height // 4 + 1,
    )
    box = (left, top, left + width, top + height)
    yield f"--color rgb --box {','.join(map(str, box))}", image.convert("RGB").crop(box)


def problems(path: Path) -> Iterator[str]:
    if is_broken(path):
        try:
            resized(path, [])
            yield "is broken, but was accepted"
        except CommandError as error:
            if ": status 1: samepix: " not in str(error):
                yield str(error)
        return
    for options, expected in comparisons(path):
        if not np.array_equal(resized(path, options.split()), np.atleast_3d(np.asarray(expected))):
            yield f"differs with {options}"
    if is_deep_tiff(Image.open(path)):
        return
    original, written = Image.open(path), Image.open(io.BytesIO(samepix([path, "--format", "png"])))
    same_colours = original.convert("RGBA").tobytes() == written.convert("RGBA").tobytes()
    # Pillow misreads the key of 2-bit and 4-bit grey, and reads it rightly once that is 8-bit.
    same_greys = original.mode == "L" and original.tobytes() == written.tobytes()
    if original.mode != "CMYK" and not same_colours and not same_greys:
        yield "changes when written as PNG"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=IMAGES)
    folder = parser.parse_args().folder
    if not folder:
        print("skipped: no folder of images was given")
        return 0
    matched = refused = failed = skipped = 0
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES):
        broken = is_broken(path)
        if not broken and (limit := decoder_limit(path)):
            print(f"skipped: {path.name}: {limit}")
            skipped += 1
            continue
        try:
            found = list(problems(path))
        except CommandError as error:
            found = [str(error)]
        for problem in found:
            print(f"{path.name}: {problem}")
        failed += bool(found)
        refused += broken and not found
        matched += not broken and not found
    print(f"{matched} files match, and {refused} broken ones are refused")
    print(f"{matched + refused} passed, {failed} failed, {skipped} skipped")
    return int(failed > 0 or not matched)


if __name__ == "__main__":
    sys.exit(main())
