"""A Pillow image that is still a file, or an array that C made, until Pillow needs its pixels."""

from __future__ import annotations

import functools
import io
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageFilter

from samepix import _core
from samepix._generators import NO_HOST
from samepix._options import spell
from samepix._results import array_of
from samepix._sources import BYTES, TYPES

if TYPE_CHECKING:
    from samepix._core import Data, Handle

U8 = TYPES[np.dtype(np.uint8)]
MODES = {1: "L", 3: "RGB"}
# Those that samepix decodes as Pillow does, if their samples are bytes.
FORMATS = {"jpeg", "png", "webp"}
PILLOW_ATTRIBUTES = {*vars(Image.Image()), "im"}
DECODING = {"exif": "ignore", "mask": False, "input_layout": "hwc"}


class LazyImage(Image.Image):
    def __init__(
        self, mode: str, size: tuple[int, int], file: bytes | None, pixels: np.ndarray | None, origin: Any
    ):
        """`origin` gives the `info`: it is the bytes of a file, or that dict."""
        self._mode, self._size = mode, size
        self._samepix_file, self._samepix_pixels, self._samepix_origin = file, pixels, origin
        self._samepix_uses = 0

    def __getattr__(self, name: str) -> Any:
        if name not in PILLOW_ATTRIBUTES:
            raise AttributeError(f"'Image' object has no attribute {name!r}")
        return getattr(made_plain(self), name)

    def __eq__(self, other: object) -> bool:
        return bool(made_plain(self) == made_plain(other))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return made_plain(self).__reduce_ex__(protocol)

    def copy(self) -> Image.Image:
        return LazyImage(self.mode, self.size, self._samepix_file, self._samepix_pixels, self._samepix_origin)

    def convert(self, mode: str | None = None, *more: Any, **keywords: Any) -> Image.Image:
        if mode == self.mode and not more and not keywords:
            return self.copy()
        return made_plain(self).convert(mode, *more, **keywords)  # type: ignore[no-any-return]

    # These two are what the blur and the solarization of self-supervised recipes call.
    def filter(self, filter: Any) -> Image.Image:
        pixels = self._samepix_pixels
        is_blur = type(filter) is ImageFilter.GaussianBlur and type(filter.radius) in (int, float)
        if pixels is not None and is_blur and blurs_alike():
            try:
                return image_of(blurred(pixels, filter.radius), self)
            except _core.Failure:
                pass
        return made_plain(self).filter(filter)  # type: ignore[no-any-return]

    def point(self, lut: Any, mode: str | None = None) -> Image.Image:
        pixels = self._samepix_pixels
        if pixels is not None and mode is None and type(lut) is list and lut == lut[:256] * pixels.shape[2]:
            try:
                return image_of(
                    np.ndarray(pixels.shape, np.uint8, pixels.tobytes().translate(bytes(lut[:256]))), self
                )
            except (TypeError, ValueError):
                pass
        return made_plain(self).point(lut, mode)  # type: ignore[no-any-return]


def by_pillow(file: Any) -> Image.Image:
    with Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as image:
        return image.convert("RGB")


def info_of(origin: Any) -> dict[Any, Any]:
    if not isinstance(origin, bytes):
        return dict(origin)
    info = Image.open(io.BytesIO(origin)).info
    return by_pillow(origin).info if "transparency" in info else info


def made_plain(image: Any) -> Any:
    """Turns a lazy image, in place, into a plain one. Anything else stays as it is."""
    if type(image) is not LazyImage:
        return image
    if image._samepix_file is not None:
        plain = by_pillow(image._samepix_file)
    else:
        plain = Image.frombytes(image.mode, image.size, image._samepix_pixels)  # type: ignore[arg-type]
        plain.info = info_of(image._samepix_origin)
    own = {name: value for name, value in vars(image).items() if not name.startswith("_samepix_")}
    image.__class__, image.__dict__ = Image.Image, vars(plain) | own  # type: ignore[assignment]
    return image


def image_of(pixels: np.ndarray, source: Image.Image) -> LazyImage:
    height, width, channels = pixels.shape
    origin = source._samepix_origin if type(source) is LazyImage else source.info
    return LazyImage(MODES[channels], (width, height), None, pixels, origin)


@functools.cache
def decoder() -> Handle:
    return _core.pipeline(spell({"color": "rgb", **DECODING}), None)


def decode(file: bytes) -> np.ndarray:
    shape, memory = _core.run_steps(decoder(), [((BYTES, file, None), None)], NO_HOST)
    return np.ndarray(shape, np.uint8, memory)


def expect_views(image: Any) -> None:
    """It will be read several times, so it is best decoded once, and whole."""
    if type(image) is LazyImage:
        image._samepix_uses += 1


def data_of(image: Image.Image) -> Data:
    """Only the part of a file that is needed gets decoded, unless this is not its first use."""
    if type(image) is not LazyImage:
        pixels = np.ndarray((image.height, image.width, len(image.mode)), np.uint8, image.tobytes())
        return U8, pixels, None
    if image._samepix_pixels is None and image._samepix_file is not None:
        image._samepix_uses += 1
        if image._samepix_uses == 1:
            return BYTES, image._samepix_file, None
        image._samepix_pixels = decode(image._samepix_file)
    return U8, image._samepix_pixels, None


def test_image(width: int, height: int, mode: str) -> Image.Image:
    """Slopes with noise on them, in levels that leave contrast to be stretched."""
    noise = np.random.Generator(np.random.PCG64(0)).integers(0, 90, (height, width, 3))
    slopes = np.add.outer(np.arange(height) * 5, np.arange(width) * 3)[..., None] * [1, 2, 3] % 150
    return Image.fromarray((noise + slopes + 9).astype(np.uint8)).convert(mode)


def blurred(pixels: np.ndarray, radius: float) -> np.ndarray:
    """A user's own code chooses each radius, so each gets a pipeline."""
    step = (b"step", f"pillow-blur:radius={radius!r}".encode())
    pipeline = _core.pipeline((step, (b"input-layout", b"hwc")), None)
    tensors, _, _ = _core.run(pipeline, [((U8, pixels, None), None)], None, None, None, False)
    return array_of(tensors[0])


@functools.cache
def blurs_alike() -> bool:
    image = test_image(13, 11, "RGB")
    return all(
        blurred(np.asarray(image), radius).tobytes()
        == image.filter(ImageFilter.GaussianBlur(radius)).tobytes()
        for radius in (0.4, 1.7, 3)
    )


@functools.cache
def decodes_alike() -> bool:
    """Pillow may have been built on another libjpeg."""
    test_image(37, 29, "RGB").save(file := io.BytesIO(), "JPEG")
    return decode(file.getvalue()).tobytes() == by_pillow(file.getvalue()).tobytes()


def open_lazily(source: Any) -> Image.Image:
    if isinstance(source, str | os.PathLike):
        with open(source, "rb", buffering=0) as stream:
            file = stream.read()
    else:
        file = bytes(source.read() if hasattr(source, "read") else source)
        source = file
    try:
        format, width, height, _, kind, *_ = _core.probe([((BYTES, file, None), None)])
    except _core.Failure:
        return by_pillow(source)
    is_small = Image.MAX_IMAGE_PIXELS is None or width * height <= Image.MAX_IMAGE_PIXELS
    if format in FORMATS and kind == U8 and is_small and decodes_alike():
        return LazyImage("RGB", (width, height), file, None, file)
    return by_pillow(source)
