"""What Pillow and tifffile make of a file, in the form in which samepix gives it."""

import io
from typing import IO

import numpy as np
import tifffile
from PIL import Image, ImageCms

from common.command import Array


def pillow_pixels(image: Image.Image) -> Array:
    """samepix has one-bit images as 0 and 255, and converts the models that it cannot resize."""
    converted = {"1": "L", "CMYK": "RGB", "LAB": "RGB", "PA": "RGBA"}.get(image.mode)
    return np.atleast_3d(np.asarray(image.convert(converted) if converted else image))


def tifffile_pixels(file: IO[bytes]) -> Array:
    """The first page, channels last."""
    with tifffile.TiffFile(file) as tiff:
        page = tiff.pages.first
        array: Array = page.asarray()
        if page.axes.startswith("S"):
            array = np.moveaxis(array, 0, -1)
    return np.atleast_3d(array)


def in_srgb(image: Image.Image) -> Image.Image:
    profile = io.BytesIO(image.info["icc_profile"])
    if image.mode == "P" or image.has_transparency_data:
        image = image.convert("RGBA")
    mode = "RGBA" if image.mode == "RGBA" else "RGB"
    result = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode=mode)
    assert result
    return result
