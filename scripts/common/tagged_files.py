"""Pictures with an orientation in each of the places where files keep one, sound and odd."""

import io
import struct
import zlib

from PIL import Image

from common.drawing import scene_bytes

WIDTH, HEIGHT = 12, 8
EXIF = b"Exif\0\0"
XMP = b"http://ns.adobe.com/xap/1.0/\0"
SHORT, LONG = 3, 4


def exif(*values: int, order: str = ">", kind: int = SHORT) -> bytes:
    """A TIFF structure with a resolution unit, and an orientation entry for each value."""
    field = "H2x" if kind == SHORT else "I"
    entries = [struct.pack(f"{order}HHI{field}", 0x112, kind, 1, value) for value in values]
    entries.append(struct.pack(f"{order}HHIH2x", 0x128, SHORT, 1, 2))
    head = (b"MM" if order == ">" else b"II") + struct.pack(f"{order}HIH", 42, 8, len(entries))
    return head + b"".join(entries) + bytes(4)


def xmp(value: int) -> bytes:
    return f'<x:xmpmeta><rdf:Description tiff:Orientation="{value}"/></x:xmpmeta>'.encode()


def plain(file_format: str, **options: object) -> bytes:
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
