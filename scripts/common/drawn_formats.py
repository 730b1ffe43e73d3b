"""Small files of the rarer kinds that samepix reads, each with what the real library reads from it."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageOps, ImageSequence

from common.command import Array
from common.drawn_files import HEIGHT, WIDTH, picture, samples, saved, tiff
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


def bitmap(bits: int, data: bytes, extra: bytes = b"", compression: int = 0, height: int = HEIGHT) -> bytes:
    """`extra` is a palette, or masks. A fourth mask needs a longer header."""
    size, colors = 56 if len(extra) == 16 and compression == 3 else 40, len(extra) // 4 * (bits <= 8)
    header = struct.pack("<IiiHHI12xI4x", size, WIDTH, height, 1, bits, compression, colors)
    start = 14 + len(header) + len(extra)
    return struct.pack("<2sI4xI", b"BM", start + len(data), start) + header + extra + data


def bmps() -> Iterator[Case]:
    noise, colors = samples("u1", 4).tobytes(), samples("u1", 4).tobytes()[:64]
    for name, mode in {"bits": "1", "gray": "L", "palette": "P", "rgb": "RGB"}.items():
        yield by_pillow(f"{name}.bmp", saved(picture(mode), "BMP"))
    yield by_pillow("nibbles.bmp", bitmap(4, noise, colors), "RGB")
    yield by_pillow("555-top-down.bmp", bitmap(16, noise, height=-HEIGHT))
    yield by_pillow("565.bmp", bitmap(16, noise, struct.pack("<3I", 0xF800, 0x7E0, 0x1F), 3))
    yield by_pillow(
        "abgr.bmp", bitmap(32, noise, struct.pack("<4I", 0xFF << 24, 0xFF << 16, 0xFF00, 0xFF), 3)
    )
    # A run, five indices as they are, a jump, and the end of the row.
    row = bytes([7, 9, 0, 5, 1, 2, 3, 4, 5, 0, 0, 2, 3, 0, 4, 11, 0, 0])
    yield by_pillow("runs.bmp", bitmap(8, row * HEIGHT, colors, 1), "RGB")
    yield by_pillow(
        "nibble-runs.bmp", bitmap(4, bytes([9, 0x3C, 0, 6, 0x12, 0x34, 0x56, 0, 0, 0]) * HEIGHT, colors, 2)
    )


def netpbms() -> Iterator[Case]:
    def header(kind: str, last: object) -> bytes:
        return f"{kind}\r\n# made by a test\n{WIDTH} {HEIGHT}\n{last}\n".encode()

    def text(array: Array) -> bytes:
        return " ".join(map(str, array.ravel())).encode()

    for name, mode in {"bits.pbm": "1", "gray.pgm": "L", "rgb.ppm": "RGB"}.items():
        yield by_pillow(name, saved(picture(mode), "PPM"))
    yield by_pillow("floats.pfm", header("Pf", "1.0") + samples(">f4").tobytes())
    yield by_pillow("text.pbm", header("P1", "") + text(samples("u1") // 128).replace(b" ", b""))
    yield by_pillow("text.ppm", header("P3", 100) + text(samples("u1", 3, 100)))
    yield by_pillow("deep.ppm", header("P6", 1023) + samples(">u2", 3, 1023).tobytes(), "RGB")
    name, data, options, pixels = by_pillow(
        "deep.pgm", header("P5", 4095) + samples(">u2", 1, 4095).tobytes()
    )
    yield name, data, options, pixels.astype(np.uint16)


def gifs() -> Iterator[Case]:
    yield by_pillow("interlaced.gif", saved(picture("P"), "GIF", comment="secret"))
    yield by_pillow("clear.gif", saved(picture("P"), "GIF", transparency=3, interlace=False), "RGBA")
    yield by_pillow("gray.gif", saved(picture("L"), "GIF", optimize=False))


def avifs() -> Iterator[Case]:
    yield by_pillow("rgba.avif", saved(picture("RGBA"), "AVIF"))
    yield by_pillow("gray.avif", saved(picture("L"), "AVIF"), "RGB")
    deep = imagecodecs.avif_encode(samples("u2", 3, 1023), 80, bitspersample=10, pixelformat="yuv420")
    yield by_pillow("deep.avif", bytes(deep))
    exif = Image.Exif()
    exif[0x112] = 7
    data = saved(picture("RGB"), "AVIF", exif=exif)
    yield (
        "turned.avif",
        data,
        "--exif apply",
        pillow_pixels(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))),
    )


def animations() -> Iterator[tuple[str, bytes, Array]]:
    """Each with all its frames. They differ in a small part, which is all that the later ones store."""
    kinds: list[tuple[str, str, dict[str, Any]]] = [
        ("gif", "RGB", {"disposal": [1, 3, 2, 1]}),
        ("png", "RGBA", {"disposal": [0, 2, 1, 0], "blend": [0, 1, 0, 1]}),
        ("webp", "RGBA", {"lossless": True}),
        ("avif", "RGB", {}),
    ]
    for suffix, mode, options in kinds:
        frames = [picture("P").convert(mode) for _ in range(4)]
        for index, frame in enumerate(frames):
            frame.paste("red", (3 * index, 2, 3 * index + 5, 9))
        data = saved(
            frames[0], suffix, save_all=True, append_images=frames[1:], duration=[40, 70, 10, 500], **options
        )
        shown = [
            np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data)))
        ]
        yield f"moving.{suffix}", data, np.stack(shown)


def cases() -> Iterator[Case]:
    yield from tiffs()
    yield from pngs()
    yield from bmps()
    yield from netpbms()
    yield from gifs()
    yield from avifs()
