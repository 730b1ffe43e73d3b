"""Small files of the rarer kinds that samepix reads, each with what the real library reads from it."""

import io
import struct
import zlib
from collections.abc import Iterator

import numpy as np
import tifffile
from PIL import Image

from common.command import Array
from common.drawn_files import picture, samples, saved, tiff
from common.loaders import pillow_pixels, tifffile_pixels

# A file's name, its bytes, samepix's options, and the pixels that must come of them.
Case = tuple[str, bytes, str, Array]


def by_pillow(name: str, data: bytes, mode: str | None = None) -> Case:
    image = Image.open(io.BytesIO(data))
    options = {None: "", "RGB": "--color rgb", "RGBA": "--color rgba"}[mode]
    return name, data, options, pillow_pixels(image.convert(mode) if mode else image)


def sparse_tiff() -> bytes:
    file = io.BytesIO()
    tile = samples("i2", 1, 999, -999)[:16, :16]
    nodata = [(42113, "s", 0, "-9999", True)]
    tiles = iter([tile, None, None, tile])
    tifffile.imwrite(file, tiles, shape=(19, 21), dtype="i2", tile=(16, 16), extratags=nodata, metadata=None)
    return file.getvalue()


def tiffs() -> Iterator[Case]:
    packed = {"compression": "packbits", "predictor": True}
    for name, data in {
        "packbits-predicted.tif": tiff(samples("u2", 3, 65535), photometric="rgb", byteorder=">", **packed),
        "packbits-floats.tif": tiff(samples("f4", 2), planarconfig="contig", byteorder=">", **packed),
        "lerc-predicted.tif": tiff(samples("u1"), compression="lerc", predictor=True, bigtiff=True),
        "sparse.tif": sparse_tiff(),
        "deep-white-is-0.tif": tiff(samples("u2", top=65535), photometric="miniswhite"),
        "deep-planes.tif": tiff(samples("u2", 3, 65535), photometric="rgb", planarconfig="separate"),
    }.items():
        yield name, data, "", tifffile_pixels(io.BytesIO(data))
    yield by_pillow("plain-ycbcr.tif", saved(picture("YCbCr"), "TIFF"), "RGB")
    pages = tiff(np.moveaxis(samples("u1", 10), -1, 0))
    yield "band-pages.tif", pages, "", np.moveaxis(tifffile.imread(io.BytesIO(pages)), 0, -1)
    frames = [picture("RGB").transpose(Image.Transpose.ROTATE_180)]
    yield by_pillow("color-pages.tif", saved(picture("RGB"), "TIFF", save_all=True, append_images=frames))


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def inserted(png: bytes, before: bytes, chunk: bytes) -> bytes:
    place = png.index(before) - 4
    return png[:place] + chunk + png[place:]


def pngs() -> Iterator[Case]:
    key = png_chunk(b"tRNS", np.asarray(picture("RGB"))[9, 9].astype(">u2").tobytes())
    keyed = inserted(saved(picture("RGB"), "PNG"), b"IDAT", key + png_chunk(b"PLTE", bytes(3)))
    yield by_pillow("key-before-palette.png", keyed, "RGBA")
    indexed, alphas = saved(picture("P"), "PNG"), png_chunk(b"tRNS", bytes(range(0, 250, 10)))
    for name, before in {"early": b"PLTE", "long": b"IDAT", "late": b"IEND"}.items():
        yield by_pillow(f"{name}-alphas.png", inserted(indexed, before, alphas), "RGBA")


def cases() -> Iterator[Case]:
    yield from tiffs()
    yield from pngs()
