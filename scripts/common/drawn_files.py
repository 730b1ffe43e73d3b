"""Small WebP and TIFF files of every kind that samepix reads, and pictures with ICC profiles."""

import io
import struct
import zlib
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from common.command import Array
from common.drawing import scene, scene_bytes

# No multiple of a tile, a JPEG block or a byte of bits.
WIDTH, HEIGHT = 21, 19


def picture(mode: str) -> Image.Image:
    if mode in ("1", "P"):
        return picture("L").convert("1") if mode == "1" else picture("RGB").quantize(13)
    channels = Image.getmodebands(mode)
    return Image.frombytes(mode, (WIDTH, HEIGHT), scene_bytes(WIDTH, HEIGHT, channels, channels).tobytes())


def saved(image: Image.Image, file_format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def samples(dtype: str, channels: int = 1, top: float = 255, bottom: float = 0) -> Array:
    return (scene(WIDTH, HEIGHT, channels) * (top - bottom) + bottom).astype(dtype).squeeze()


def tiff(array: Array, **options: Any) -> bytes:
    file = io.BytesIO()
    if options.get("planarconfig") == "separate":
        array = np.moveaxis(array, -1, 0)
    options = {"photometric": "minisblack", "rowsperstrip": 8, "metadata": None, **options}
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def webps() -> dict[str, bytes]:
    # The encoder leaves the transparent border out of the first frame, which is then smaller than the canvas.
    framed = Image.new("RGBA", (WIDTH + 8, HEIGHT + 6))
    framed.paste(picture("RGB"), (4, 2))
    frames = [framed.transpose(Image.Transpose.ROTATE_180)]
    return {
        "lossy.webp": saved(picture("RGB"), "WEBP"),
        "lossy-alpha.webp": saved(picture("RGBA"), "WEBP"),
        "lossless.webp": saved(picture("RGB"), "WEBP", lossless=True),
        "lossless-alpha.webp": saved(picture("RGBA"), "WEBP", lossless=True, exact=True),
        "animated.webp": saved(framed, "WEBP", save_all=True, append_images=frames),
    }


def tiffs_for_pillow() -> dict[str, bytes]:
    rgb, tile = samples("u1", 3), (16, 16)
    colors = (scene(16, 1)[0].T * 65535).astype(np.uint16)
    files = {
        f"{name}.tif": saved(picture("RGB"), "TIFF", compression=compression, strip_size=8 * 3 * WIDTH)
        for name, compression in {
            "plain": "raw",
            "lzw": "tiff_lzw",
            "packbits": "packbits",
            "zstd": "zstd",
            "lzma": "lzma",
            "jpeg": "jpeg",
        }.items()
    }
    for orientation in range(2, 9):
        files[f"turned-{orientation}.tif"] = saved(
            picture("1"), "TIFF", compression="group4", tiffinfo={0x112: orientation}
        )
    return files | {
        "fax.tif": saved(picture("1"), "TIFF", compression="group3"),
        "gray-alpha.tif": saved(picture("LA"), "TIFF"),
        "rgba.tif": saved(picture("RGBA"), "TIFF", compression="tiff_adobe_deflate"),
        "palette.tif": saved(picture("P"), "TIFF"),
        "cmyk.tif": saved(picture("CMYK"), "TIFF", compression="tiff_lzw"),
        "lab.tif": saved(picture("LAB"), "TIFF"),
        "ycbcr.tif": saved(picture("YCbCr"), "TIFF", compression="tiff_lzw", strip_size=8 * 3 * WIDTH),
        "pages.tif": saved(picture("L"), "TIFF", save_all=True, append_images=[picture("1")]),
        "ycbcr-jpeg-tiles.tif": tiff(rgb, photometric="rgb", compression="jpeg", tile=tile),
        "big-tiles.tif": tiff(rgb, photometric="rgb", bigtiff=True, tile=tile, compression="zlib"),
        "planar.tif": tiff(rgb, photometric="rgb", planarconfig="separate"),
        "premultiplied.tif": tiff(samples("u1", 4), photometric="rgb", extrasamples=["assocalpha"]),
        "white-is-0.tif": tiff(samples("u1"), photometric="miniswhite"),
        "2-bit.tif": tiff(samples("u1", top=3), bitspersample=2),
        "4-bit-palette.tif": with_short_palette(samples("u1", top=15), colors),
    }


def with_short_palette(indices: Array, colors: Array) -> bytes:
    """tifffile writes palettes of 8 and 16 bits only, so this is grey with a palette and one tag changed."""
    grey = tiff(indices, bitspersample=4, extratags=[(65000, "H", 48, colors.ravel().tolist(), True)])
    photometric = struct.pack("<HHI", 262, 3, 1)
    data = grey.replace(photometric + b"\1", photometric + b"\3")
    return data.replace(struct.pack("<HH", 65000, 3), struct.pack("<HH", 320, 3))


def tiffs_for_tifffile() -> dict[str, bytes]:
    planar_tiles = {"planarconfig": "separate", "tile": (16, 16), "compression": "lzw"}
    return {
        "6-bit.tif": tiff(samples("u1", top=63), bitspersample=6),
        "12-bit.tif": tiff(samples("u2", top=4095), bitspersample=12),
        "big-endian.tif": tiff(samples("u2", 3, 65535), photometric="rgb", byteorder=">"),
        "predicted.tif": tiff(samples("u2", top=65535), compression="zlib", predictor=True, byteorder=">"),
        "int8.tif": tiff(samples("i1", 1, 127, -128)),
        "int16.tif": tiff(samples("i2", 1, 30000, -30000), byteorder=">"),
        "uint32.tif": tiff(samples("u4", top=2e9)),
        "int64.tif": tiff(samples("i8", 1, 1e15, -1e15), byteorder=">"),
        "float16.tif": tiff(samples("f2")),
        "float32.tif": tiff(samples("f4", 1, 1, -1), compression="zlib", predictor=True),
        "float64.tif": tiff(samples("f8"), byteorder=">"),
        "bands.tif": tiff(samples("u2", 5, 9999), **planar_tiles),
        "infrared.tif": tiff(samples("u1", 4), photometric="rgb", extrasamples=["unspecified"]),
    }


def refused_tiffs() -> dict[str, bytes]:
    return {
        "complex.tif": tiff(np.zeros((2, 2), "c8")),
        "jpeg-2000.tif": tiff(samples("u1"), compression="jpeg2000", rowsperstrip=HEIGHT),
        "mosaic.tif": tiff(np.zeros((2, 2), "u2"), photometric="cfa"),
        "past-int64.tif": tiff(np.full((2, 2), 2**63, "u8")),
    }


def huge_strips() -> bytes:
    """Three planes of one strip each, which are too large to be decoded whole."""
    rows = np.arange(3000)[:, None, None] // 100 * 8 + np.arange(3)
    array = (rows + np.arange(4000)[:, None] // 1000).astype(np.uint8)
    return tiff(array, photometric="rgb", planarconfig="separate", compression="zstd", rowsperstrip=3000)


def gigapixel() -> bytes:
    """32768x32768 pixels of grey 77, in 1024 tiles that share their data."""
    tile, count = zlib.compress(bytes([77]) * 1024**2), 1024
    tags = {256: 32768, 257: 32768, 258: 8, 259: 8, 262: 1, 322: 1024, 323: 1024}
    lists = 8 + 2 + 12 * (len(tags) + 2) + 4
    entries = [(tag, 4, 1, value) for tag, value in tags.items()]
    entries += [(324, 4, count, lists), (325, 4, count, lists + 4 * count)]
    directory = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    places = struct.pack("<I", lists + 8 * count) * count + struct.pack("<I", len(tile)) * count
    return struct.pack("<2sHIH", b"II", 42, 8, len(entries)) + directory + bytes(4) + places + tile


def other_files() -> dict[str, bytes]:
    color = PngInfo()
    color.add(b"gAMA", struct.pack(">I", 100000))
    color.add(b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
    color.add(b"sRGB", bytes(1))
    color.add(b"cICP", bytes([12, 13, 0, 1]))
    frames = [picture("RGB").transpose(Image.Transpose.ROTATE_180)]
    return {
        "huge-strips.tif": huge_strips(),
        "gigapixel.tif": gigapixel(),
        "color-chunks.png": saved(picture("RGB"), "PNG", pnginfo=color),
        "animated.png": saved(picture("RGB"), "PNG", save_all=True, append_images=frames),
        "stereo.mpo": saved(picture("RGB"), "MPO", save_all=True, append_images=frames),
        "lossless.jpg": bytes(imagecodecs.jpeg8_encode(samples("u1"), lossless=True)),
        "12-bit.jpg": bytes(imagecodecs.jpeg8_encode(samples("u2", top=4095), bitspersample=12)),
    }


def cmyk_profile() -> bytes:
    """A printer of made-up inks: a table from the 16 corners of CMYK to L*a*b*, in the ICC's 8-bit form."""
    inks = np.array(list(np.ndindex(2, 2, 2, 2)))
    lightness = 255 * np.prod(1 - inks * [0.42, 0.5, 0.1, 0.88], axis=1)
    opposing = 128 + (inks[:, :3] @ [[-37, -50], [74, -3], [-5, 93]]) * (1 - 0.8 * inks[:, 3:])
    corners = np.column_stack([lightness, opposing]).astype(np.uint8).tobytes()
    identity = struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    table = b"mft1" + bytes(4) + bytes([4, 3, 2, 0]) + identity + bytes(range(256)) * 4
    table += corners + bytes(range(256)) * 3
    header = struct.pack(
        ">I4x4s4s4s4s12x4s28x", 144 + len(table), b"\2\x10\0\0", b"prtr", b"CMYK", b"Lab ", b"acsp"
    )
    header += struct.pack(">3i48x", 63190, 65536, 54061)
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


def undated(profile: bytes) -> bytes:
    return profile[:24] + bytes(12) + profile[36:]


def profiled_files() -> dict[str, bytes]:
    """The wide profile has Display P3's primaries."""
    primaries = [0.68, 0.32, 1, 0.265, 0.69, 1, 0.15, 0.06, 1]
    wide = undated(
        imagecodecs.cms_profile("rgb", whitepoint=[0.3127, 0.329, 1], primaries=primaries, gamma=2.2)
    )
    gray = undated(imagecodecs.cms_profile("gray", gamma=1.8))
    key = picture("RGB").getpixel((5, 5))
    return {
        "wide.jpg": saved(picture("RGB"), "JPEG", icc_profile=wide),
        "wide.webp": saved(picture("RGBA"), "WEBP", icc_profile=wide),
        "wide.tif": saved(picture("RGB"), "TIFF", icc_profile=wide),
        "wide-deep.tif": tiff(samples("u2", 3, 65535), photometric="rgb", iccprofile=wide),
        "wide-palette.png": saved(picture("P"), "PNG", icc_profile=wide, transparency=bytes([0, 90])),
        "wide-keyed.png": saved(picture("RGB"), "PNG", icc_profile=wide, transparency=key),
        "gamma.png": saved(picture("L"), "PNG", icc_profile=gray),
        "inks.jpg": saved(picture("CMYK"), "JPEG", icc_profile=cmyk_profile()),
    }
