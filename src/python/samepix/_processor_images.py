"""The images of a call to an image processor: how they are listed, and what each of them is."""

from __future__ import annotations

import base64
import io
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, JpegImagePlugin

from samepix._errors import Error, InputError
from samepix._probe import probe

CHANNEL_COUNTS = (1, 3, 4)
PLAIN_MODES = ("RGB", "L", "RGBA", "P")
# The libraries that load a file agree on these. Others go to the processor's own loader.
PLAIN_FILES = {("jpeg", "rgb"), ("jpeg", "gray"), ("png", "rgb"), ("png", "gray"), ("png", "rgba")}
FIRST_TRANSPOSED = 5


class Kind(NamedTuple):
    """What must be alike in two images for a check of one to speak for the other."""

    holder: str  # "file", "pillow", "numpy" or "torch"
    mode: str  # of a Pillow image, or an array's dtype
    channels: int = 3  # of an array; 0 if it has no axis for them
    is_planar: bool = False

    @property
    def dtype(self) -> str:
        return "uint8" if self.holder in ("file", "pillow") else self.mode


FILE = Kind("file", "RGB")
PILLOW_RGB = Kind("pillow", "RGB")


class Taken(NamedTuple):
    """An image as a pipeline takes it. A Pillow image that is not decoded yet also has its file."""

    kind: Kind
    source: Any
    pixels: int
    file: bytes | None = None


class Fetched(Image.Image):
    """A file that a processor of text and images has asked for, decoded only when it is read."""

    def __init__(self, taken: Taken, load: Callable[[Any], Any]) -> None:
        super().__init__()
        header = probe(taken.source)
        size = header.width, header.height
        self._size = size[::-1] if (header.orientation or 1) >= FIRST_TRANSPOSED else size
        self._mode = "RGB"
        self.taken: Taken | None = taken
        self._load = load

    def load(self) -> Any:
        if self.taken:
            image = self._load(self.taken.source)
            if not isinstance(image, Image.Image):
                image = Image.fromarray(np.moveaxis(np.asarray(image), 0, -1))
            self.im, self._size, self.taken = image.im, image.size, None
        return super().load()


def holds_image(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(holds_image, value))
    return getattr(value, "ndim", 0) > 1 or isinstance(value, Image.Image)


def is_file(image: object) -> bool:
    return isinstance(image, str | os.PathLike | bytes | bytearray | memoryview)


def map_images(change: Callable[[Any], Any], images: Any) -> Any:
    if type(images) in (list, tuple):
        return type(images)(map_images(change, each) for each in images)
    return change(images)


def has_transparent_colour(file: Any) -> bool:
    try:
        with Image.open(file if isinstance(file, str | os.PathLike) else io.BytesIO(file)) as image:
            return "transparency" in image.info
    except OSError:
        return True


def plain_file(image: Any) -> Taken | None:
    if isinstance(image, str) and image.startswith("data:image/"):
        image = base64.decodebytes(image.partition(",")[2].encode())
    try:
        header = probe(image)
    except Error:
        return None
    is_plain = header.dtype == "uint8" and (header.format, header.color) in PLAIN_FILES
    if not is_plain or (header.format == "png" and (header.orientation or has_transparent_colour(image))):
        return None
    return Taken(FILE, image, header.width * header.height)


def undecoded_file(image: Any) -> bytes | None:
    """The JPEG that Image.open() has opened, if nothing has read or changed its pixels."""
    if type(image) is not JpegImagePlugin.JpegImageFile or not image.tile or image.decoderconfig:
        return None
    # A grey file is loaded as RGB, but a grey Pillow image may stay grey.
    if image.mode != "RGB" or image.fp is None or image.fp.closed:
        return None
    image.fp.seek(0)
    file = io.BytesIO(image.fp.read())
    keep_without_file(image, file)
    return file.getvalue()


def keep_without_file(image: Any, contents: io.BytesIO) -> None:
    """The real processor would have decoded it, so that it closes its file and outlives a `with` block."""
    own: Any = weakref.proxy(image)

    def load() -> Any:
        vars(own).pop("load", None)
        own.fp = contents
        return own.load()

    if image._exclusive_fp:
        image.fp.close()
    image.fp, image._exclusive_fp, image.load = contents, False, load


def take_array(image: Any, holder: str, data_format: str | None) -> Taken:
    if holder == "torch" and (image.device.type != "cpu" or image.requires_grad):
        raise InputError("a tensor is on a device, or has a gradient")
    try:
        array = np.asarray(image)
    except TypeError as error:
        raise InputError(f"NumPy cannot read a tensor: {error}") from None
    if array.ndim == 2:
        return Taken(Kind(holder, array.dtype.name, 0), array, array.size)
    is_planar = (
        data_format == "channels_first"
        if data_format
        else array.shape[:1] in zip(CHANNEL_COUNTS, strict=False)
    )
    if array.ndim != 3 or array.shape[0 if is_planar else 2] not in CHANNEL_COUNTS:
        raise InputError(f"an array of shape {array.shape} is no image")
    array = np.moveaxis(array, 0, -1) if is_planar else array
    # Later steps of some processors look for the channels again.
    if min(array.shape[:2]) <= max(CHANNEL_COUNTS):
        raise InputError("an array is so thin that its channels could be on either side")
    return Taken(Kind(holder, array.dtype.name, array.shape[2], is_planar), array, array[..., 0].size)


def take(image: Any, load: Callable[[Any], Any], data_format: str | None) -> Taken:
    """`load` is the processor's own way to read a file."""
    if isinstance(image, Fetched) and image.taken:
        return image.taken
    if is_file(image):
        return plain_file(image) or take(load(image), load, data_format)
    if (file := getattr(image, "_samepix_file", None)) and plain_file(file):
        return Taken(PILLOW_RGB, image, image.width * image.height, file)
    if isinstance(image, Image.Image):
        if image.mode not in PLAIN_MODES or "transparency" in image.info:
            raise InputError(f"a Pillow image has mode {image.mode}, or a transparent colour")
        if min(image.size) <= max(CHANNEL_COUNTS):
            raise InputError("an image is so thin that its channels could be on either side")
        return Taken(Kind("pillow", image.mode), image, image.width * image.height, undecoded_file(image))
    if isinstance(image, np.ndarray):
        return take_array(image, "numpy", data_format)
    if (torch := sys.modules.get("torch")) and isinstance(image, torch.Tensor):
        return take_array(image, "torch", data_format)
    raise InputError(f"an image is a {type(image).__name__}")


class Listing(NamedTuple):
    """How the images of a call are listed. A length of 2 stands for any above 1."""

    length: int | None  # None for an image by itself
    inner_lengths: frozenset[int] = frozenset()  # of the lists in a list
    is_stacked: bool = False  # one array holds them

    def of(self, images: Iterator[Any]) -> Any:
        """Lists other images in the same way."""
        if self.length is None:
            return next(images)
        if not self.inner_lengths:
            return [next(images) for _ in range(self.length)]
        counts = sorted(self.inner_lengths, reverse=True)
        return [
            [next(images) for _ in range(count)] for count in (counts * 2)[: max(self.length, len(counts))]
        ]


def unlist(images: Any) -> tuple[Listing, list[Any]]:
    if getattr(images, "ndim", 0) == 4:
        return Listing(min(len(images), 2), is_stacked=True), list(images)
    if not isinstance(images, list | tuple):
        return Listing(None), [images]
    if not images or not all(isinstance(each, list | tuple) for each in images):
        return Listing(min(len(images), 2)), list(images)
    counts = frozenset(min(len(each), 2) for each in images)
    return Listing(min(len(images), 2), counts), [image for each in images for image in each]


def are_pairs(images: Any) -> bool:
    def is_pair(value: Any) -> bool:
        return (
            isinstance(value, list)
            and len(value) == 2
            and not any(isinstance(each, list | tuple) for each in value)
        )

    return is_pair(images) or (isinstance(images, list) and all(map(is_pair, images)))


def sample_of(kind: Kind, width: int, height: int) -> Any:
    """An image of noise, which shows a wrong tap or offset in every pixel."""
    noise = np.random.default_rng([width, height]).integers(0, 256, (height, width, 4), np.uint8)
    if kind == FILE:
        Image.fromarray(noise[..., :3]).save(file := io.BytesIO(), "JPEG")
        return file.getvalue()
    if kind.holder == "pillow":
        return Image.fromarray(noise if kind.mode == "RGBA" else noise[..., :3]).convert(kind.mode)
    array: np.ndarray = noise[..., : kind.channels] if kind.channels else noise[..., 0]
    # A filter must overshoot both ends of an integer's range.
    array = (
        array / 255
        if kind.mode.startswith("float")
        else array * np.uint16(257 if kind.mode == "uint16" else 1)
    )
    array = np.ascontiguousarray(np.moveaxis(array, -1, 0) if kind.is_planar else array, kind.mode)
    return sys.modules["torch"].from_numpy(array) if kind.holder == "torch" else array
