"""Pictures with an orientation in each of the places where files keep one, sound and odd."""

import io
import struct
import zlib
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from common.command import Array
from common.drawing import scene_bytes

WIDTH, HEIGHT = 12, 8
EXIF = b"Exif\0\0"
XMP = b"http://ns.adobe.com/xap/1.0/\0"
SHORT, LONG = 3, 4
LOADERS = ("pillow", "opencv", "torchvision")


def exif(*values: int, order: str = ">", kind: int = SHORT) -> bytes:
    """A TIFF structure with a resolution unit, and an orientation entry for each value."""
    field = "H2x" if kind == SHORT else "I"
    entries = [struct.pack(f"{order}HHI{field}", 0x112, kind, 1, value) for value in values]
    entries.append(struct.pack(f"{order}HHIH2x", 0x128, SHORT, 1, 2))
    head = (b"MM" if order == ">" else b"II") + struct.pack(f"{order}HIH", 42, 8, len(entries))
    return head + b"".join(entries) + bytes(4)


def xmp(value: int) -> bytes:
    return f'<x:xmpmeta><rdf:Description tiff:Orientation="{value}"/></x:xmpmeta>'.encode()


def plain(file_format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(scene_bytes(WIDTH, HEIGHT)).save(file, file_format, **options)
    return file.getvalue()


def jpeg(*segments: bytes) -> bytes:
    data = plain("JPEG")
    markers = b"".join(b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body for body in segments)
    return data[:20] + markers + data[20:]


def chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(*before: bytes, after: bytes = b"") -> bytes:
    data = plain("PNG")
    return data[:33] + b"".join(before) + data[33:-12] + after + data[-12:]


def png_xmp(value: int, compress: bool = False) -> bytes:
    body = b"\1\0\0\0" + zlib.compress(xmp(value)) if compress else b"\0\0\0\0" + xmp(value)
    return chunk(b"iTXt", b"XML:com.adobe.xmp\0" + body)


def png_text(block: bytes, kind: bytes = b"tEXt", name: bytes = b"exif") -> bytes:
    """ImageMagick's form."""
    text = b"\n%s\n%8d\n%s\n" % (name, len(block), block.hex().encode())
    body = {b"tEXt": text, b"zTXt": b"\0" + zlib.compress(text), b"iTXt": b"\0\0\0\0" + text}[kind]
    return chunk(kind, b"Raw profile type " + name + b"\0" + body)


def tagged_files() -> dict[str, bytes]:
    six, three = EXIF + exif(6), EXIF + exif(3)
    return {
        "exif.jpg": jpeg(six),
        "little-endian.jpg": jpeg(EXIF + exif(8, order="<")),
        "long.jpg": jpeg(EXIF + exif(6, kind=LONG)),
        "long-little-endian.jpg": jpeg(EXIF + exif(6, order="<", kind=LONG)),
        "two-entries.jpg": jpeg(EXIF + exif(6, 3)),
        "two-segments.jpg": jpeg(six, three),
        "second-segment.jpg": jpeg(EXIF + exif(), three),
        "two-prefixes.jpg": jpeg(EXIF + six),
        "no-prefix.jpg": jpeg(exif(6)),
        "other-prefix.jpg": jpeg(b"Exif\0\xff" + exif(6)),
        "xmp.jpg": jpeg(XMP + xmp(6)),
        "xmp-twice.jpg": jpeg(XMP + xmp(6), XMP + xmp(3)),
        "xmp-element.jpg": jpeg(XMP + b"<tiff:Orientation/><tiff:Orientation>5</tiff:Orientation>"),
        "xmp-extension.jpg": jpeg(b"http://ns.adobe.com/xmp/extension/\0" + xmp(6)),
        "exif-then-xmp.jpg": jpeg(six, XMP + xmp(3)),
        "xmp-then-exif.jpg": jpeg(XMP + xmp(3), six),
        "untagged-exif-and-xmp.jpg": jpeg(EXIF + exif(), XMP + xmp(3)),
        "zero-and-xmp.jpg": jpeg(EXIF + exif(0), XMP + xmp(6)),
        "one-and-xmp.jpg": jpeg(EXIF + exif(1), XMP + xmp(6)),
        "nine-and-xmp.jpg": jpeg(EXIF + exif(9), XMP + xmp(6)),
        "exif.png": png(chunk(b"eXIf", exif(6))),
        "late-exif.png": png(after=chunk(b"eXIf", exif(6))),
        "exif-twice.png": png(chunk(b"eXIf", exif(6)), chunk(b"eXIf", exif(3))),
        "early-and-late-exif.png": png(chunk(b"eXIf", exif(6)), after=chunk(b"eXIf", exif(3))),
        "prefixed.png": png(chunk(b"eXIf", six)),
        "xmp.png": png(png_xmp(6)),
        "late-xmp.png": png(after=png_xmp(6)),
        "compressed-xmp.png": png(png_xmp(6, compress=True)),
        "text-xmp.png": png(chunk(b"tEXt", b"XML:com.adobe.xmp\0" + xmp(6))),
        "text.png": png(png_text(six)),
        "late-text.png": png(after=png_text(six)),
        "compressed-text.png": png(png_text(six, b"zTXt")),
        "international-text.png": png(png_text(six, b"iTXt")),
        "unprefixed-text.png": png(png_text(exif(6))),
        "app1-text.png": png(png_text(six, name=b"APP1")),
        "text-and-exif.png": png(png_text(three), chunk(b"eXIf", exif(6))),
        "text-and-untagged-exif.png": png(png_text(three), chunk(b"eXIf", exif())),
        "zero-and-xmp.png": png(chunk(b"eXIf", exif(0)), png_xmp(6)),
        "exif.webp": plain("WEBP", exif=exif(6)),
        "prefixed.webp": plain("WEBP", exif=EXIF + six),
        "xmp.webp": plain("WEBP", xmp=xmp(6)),
        "zero-and-xmp.webp": plain("WEBP", exif=exif(0), xmp=xmp(6)),
        "tag.tif": plain("TIFF", tiffinfo={0x112: 6}, compression="tiff_lzw"),
        "mirrored.tif": plain("TIFF", tiffinfo={0x112: 2}, compression="tiff_lzw"),
        "xmp.tif": plain("TIFF", tiffinfo={700: xmp(3)}, compression="tiff_lzw"),
    }


def load(loader: str, data: bytes) -> Array | None:
    """Upright RGB, or None if the library does not read the format."""
    import cv2
    import torch
    from torchvision.io import decode_image

    if loader == "pillow":
        return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    if loader == "opencv":
        return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB))
    if data[:2] in (b"II", b"MM"):
        return None
    tensor = decode_image(torch.frombuffer(bytearray(data), dtype=torch.uint8), apply_exif_orientation=True)
    return np.asarray(tensor.permute(1, 2, 0))


def shown_orientation(loader: str, data: bytes) -> int | None:
    """The orientation that the library applies to one of these pictures, found from the pixels."""
    shown = load(loader, data)
    if shown is None:
        return None
    stored = scene_bytes(WIDTH, HEIGHT).astype(int)
    swapped = stored.swapaxes(0, 1)
    turns = [turn for a in (stored, swapped) for turn in (a, a[:, ::-1], a[::-1, ::-1], a[::-1])]
    return 1 + int(np.argmin([abs(a - shown).mean() if a.shape == shown.shape else 256 for a in turns]))
