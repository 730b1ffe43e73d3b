"""Draws the files in tests/formats, and records what the real libraries read from them."""

import hashlib
import io
from collections.abc import Iterator

import numpy as np
from PIL import Image

from common import drawn_files, drawn_formats
from common.command import ROOT, Array
from common.loaders import in_srgb, pillow_pixels, tifffile_pixels
from common.tagged_files import LOADERS, shown_orientation, tagged_files

FOLDER = ROOT / "tests" / "formats"
# It starts inside one tile, strip or block and ends inside another.
REGION = (7, 9, 18, 18)


def digest(array: Array) -> str:
    return hashlib.sha256(array.astype(array.dtype.newbyteorder("=")).tobytes()).hexdigest()[:16]


def case(name: str, options: str, pixels: Array) -> str:
    left, top, right, bottom = REGION
    return f"{name}|{options}|{digest(pixels)}|{digest(pixels[top:bottom, left:right])}"


def pixel_cases() -> Iterator[str]:
    for name, data in (drawn_files.webps() | drawn_files.tiffs_for_pillow()).items():
        image = Image.open(io.BytesIO(data))
        yield case(name, "", pillow_pixels(image))
        if image.mode == "P":
            yield case(name, "--color rgb", np.asarray(image.convert("RGB")))
    for name, data in drawn_files.tiffs_for_tifffile().items():
        yield case(name, "", tifffile_pixels(io.BytesIO(data)))
        if name in ("infrared.tif", "big-endian.tif"):
            yield case(name, "--color rgb", np.asarray(Image.open(io.BytesIO(data)).convert("RGB")))
    for name, data in drawn_files.profiled_files().items():
        options = "--to-srgb --color rgba" if "palette" in name or "deep" in name else "--to-srgb"
        converted = in_srgb(Image.open(io.BytesIO(data)))
        yield case(name, options, np.asarray(converted.convert("RGBA") if "rgba" in options else converted))
    small = Image.open(io.BytesIO(drawn_files.huge_strips())).resize((21, 19), Image.Resampling.NEAREST)
    yield f"../other/huge-strips.tif|--size 21x19 --mode nearest|{digest(np.asarray(small))}|"
    for name, _, options, pixels in drawn_formats.cases():
        yield case(name, options, pixels)


def write_animations() -> None:
    lines = []
    for name, data, frames in drawn_formats.animations():
        (FOLDER / "other" / name).write_bytes(data)
        lines.append(f"{name} {digest(frames)}\n")
    (FOLDER / "frames.txt").write_text("".join(lines))


def main() -> None:
    drawn = drawn_files.webps() | drawn_files.tiffs_for_pillow() | drawn_files.tiffs_for_tifffile()
    folders = {
        "read": drawn
        | drawn_files.profiled_files()
        | {name: data for name, data, *_ in drawn_formats.cases()},
        "refused": drawn_files.refused_tiffs(),
        "other": drawn_files.other_files(),
        "tagged": tagged_files(),
    }
    for folder, files in folders.items():
        (FOLDER / folder).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (FOLDER / folder / name).write_bytes(data)
    write_animations()
    (FOLDER / "pixels.txt").write_text("".join(f"{line}\n" for line in pixel_cases()))
    (FOLDER / "orientations.txt").write_text(
        "".join(
            " ".join([name, *(str(shown_orientation(loader, data) or "-") for loader in LOADERS)]) + "\n"
            for name, data in tagged_files().items()
        )
    )


if __name__ == "__main__":
    main()
