"""Paths, bytes, arrays, Pillow images and Arrow columns, as inputs of the C API."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from samepix import _core
from samepix._errors import FileError, InputError, OptionError

if TYPE_CHECKING:
    from samepix._core import Data


class Readable(Protocol):
    def read(self) -> bytes: ...


class HasArray(Protocol):
    def __array__(self) -> Any: ...


class HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


Source: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | Readable | HasArray | HasArrayInterface
)

PATH, BYTES, BF16 = -1, 0, 5
DTYPES = {
    number: np.dtype(name)
    for number, name in enumerate(["u1", "u2", "i4", "f2", None, "f4", "f8", "i8", "?", "i1", "i2", "u4"], 1)
    if name
}
TYPES = {dtype: number for number, dtype in DTYPES.items()}
COLORS = ("channels", "gray", "gray-alpha", "rgb", "rgba", "bilevel", "palette", "cmyk")
PILLOW_COLORS = {
    **dict.fromkeys(("L", "I", "F", "I;16", "I;16L", "I;16B", "I;16N"), "gray"),
    **{"LA": "gray-alpha", "RGB": "rgb", "RGBA": "rgba", "1": "bilevel", "P": "palette", "CMYK": "cmyk"},
}
EXIF_ORIENTATION = 0x0112


def array_data(array: np.ndarray) -> Data:
    kind = TYPES.get(array.dtype)
    if kind is None:
        if not array.dtype.isnative:
            return array_data(array.astype(array.dtype.newbyteorder("=")))
        if array.dtype.name != "bfloat16":
            names = ", ".join(dtype.name for dtype in TYPES)
            raise InputError(f"its type is {array.dtype}, not one of {names}")
        kind, array = BF16, array.view(np.uint16)
    if array.ndim == 1 and array.dtype == np.uint8:
        return BYTES, np.ascontiguousarray(array), None
    if not 2 <= array.ndim <= 4:
        raise InputError("an array has 2 to 4 axes, or is the bytes of a file as uint8")
    return kind, array, None


def saved_data(image: Any) -> Data:
    """A Pillow image as a file that loses nothing of it."""
    file = io.BytesIO()
    if image.mode in ("CMYK", "I", "F"):
        image.save(file, "TIFF", compression="raw", exif=image.getexif())
    else:
        image.save(file, "PNG", compress_level=0, exif=image.getexif())
    return BYTES, file.getbuffer(), None


def palette_of(image: Any) -> bytes:
    """In RGBA. For an image without one, its transparent colour, if any."""
    key = image.info.get("transparency")
    if image.mode == "P":
        palette = bytearray(image.getpalette("RGBA"))
        alphas = b"\xff" * key + b"\0" if isinstance(key, int) else key or b""
        count = min(len(alphas), len(palette) // 4)
        palette[3 : 4 * count : 4] = alphas[:count]
        return bytes(palette)
    if key is None or image.mode not in ("1", "L", "RGB"):
        return b""
    return bytes(level & 255 for level in (key if isinstance(key, tuple) else (key,) * 3))[:3] + b"\0"


def pillow_data(image: Any, stays_pixels: bool = False) -> Data:
    if image.mode not in PILLOW_COLORS:
        raise InputError(f"its mode is {image.mode}; convert it, as with image.convert('RGB')")
    try:
        image.load()
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"Pillow cannot decode it: {error}") from None
    if "transparency" in image.info and not stays_pixels and image.mode in ("1", "L", "I;16", "RGB", "P"):
        # Pillow keeps this apart from the pixels and the palette, as a PNG does.
        return saved_data(image)
    color = COLORS.index(PILLOW_COLORS[image.mode])
    orientation = image.getexif().get(EXIF_ORIENTATION)
    orientation = int(orientation) if orientation in range(1, 9) else 0
    kind, array, _ = array_data(np.atleast_3d(np.asarray(image.convert("L") if image.mode == "1" else image)))
    return kind, array, (color, palette_of(image), orientation, image.info.get("icc_profile") or b"")


def data_of(source: Any) -> Data:
    """The message of a failure does not name the source."""
    if isinstance(source, bytes):
        return BYTES, source, None
    if isinstance(source, np.ndarray):
        return array_data(source)
    if isinstance(source, str | os.PathLike):
        path = os.fsencode(source)
        if b"\0" in path:
            raise InputError("a path cannot hold a NUL character")
        return PATH, path, None
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(source, pillow.Image):
        return pillow_data(source)
    if hasattr(source, "__array__") or hasattr(source, "__array_interface__"):
        try:
            array = np.asarray(source)
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"NumPy cannot read it: {error}") from None
        return array_data(array)
    try:
        view = memoryview(source)
    except TypeError:
        return BYTES, contents_of(source), None
    return (BYTES, view, None) if view.ndim == 1 and view.contiguous else array_data(np.asarray(view))


def file_data_of(source: Any) -> Data:
    """As data_of(), but pixels in memory become the bytes of a file."""
    kind, content, picture = data_of(source)
    if picture:
        return saved_data(source)
    if kind == BF16:
        raise InputError("bfloat16 cannot be examined; convert it to float32")
    if kind > BYTES:
        np.save(file := io.BytesIO(), content)
        return BYTES, file.getbuffer(), None
    # For the command, this name is standard input.
    return kind, b"./-" if kind == PATH and content == b"-" else content, None


def profiled_data_of(source: Any) -> Data:
    """For to_srgb, which converts as it decodes."""
    data = _, _, picture = data_of(source)
    return saved_data(source) if picture and picture[3] else data


def model_data_of(source: Any) -> Data:
    """A model treats a Pillow image unlike a file, so one with a transparent colour must stay pixels."""
    pillow = sys.modules.get("PIL.Image")
    return (
        pillow_data(source, stays_pixels=True)
        if pillow and isinstance(source, pillow.Image)
        else data_of(source)
    )


def contents_of(file: Any) -> bytes:
    if not hasattr(file, "read") or isinstance(file, io.TextIOBase):
        kind = "None" if file is None else f"of type {type(file).__name__}"
        raise InputError(f"it is {kind}, not a path, bytes, a binary file, an array or a Pillow image")
    try:
        return bytes(file.read())
    except OSError as error:
        raise FileError(f"cannot read: {error}") from None


def arrow_cells(column: Any) -> list[Any] | None:
    # pandas would import pyarrow, which it does not need otherwise, and copy the column.
    if hasattr(column, "dtype") and hasattr(column, "iloc") and not hasattr(column.dtype, "pyarrow_dtype"):
        return None
    if hasattr(column, "__arrow_c_array__"):
        return _core.arrow_array(*column.__arrow_c_array__())
    return _core.arrow_stream(column.__arrow_c_stream__()) if hasattr(column, "__arrow_c_stream__") else None


def list_of(sources: Any) -> list[Any]:
    if hasattr(type(sources), "columns"):
        raise OptionError(f"a batch takes one column of a {type(sources).__name__}, as in table['path']")
    if (cells := arrow_cells(sources)) is not None:
        return cells
    if hasattr(sources, "to_pylist"):
        return list(sources.to_pylist())
    if isinstance(sources, str | bytes | bytearray | Mapping | io.IOBase) or not isinstance(
        sources, Iterable
    ):
        raise OptionError(f"a batch takes a list of sources, not one {type(sources).__name__}")
    shape: tuple[int, ...] = tuple(getattr(sources, "shape", ()))
    if len(shape) == 3 and shape[2] <= 4:
        raise OptionError(f"a batch takes a list of sources, not one image of shape {shape}")
    return list(sources)
