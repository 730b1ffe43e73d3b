"""samepix.open, which needs only Pillow. make conformance-augmentations has what needs torch."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
import samepix
from PIL import Image, ImageDraw, ImageOps
from support import INPUTS, PHOTO


@pytest.mark.filterwarnings("ignore:Palette images")
@pytest.mark.parametrize(
    "name", ["rotated.jpg", "gray.jpg", "cmyk.jpg", "palette.png", "rgba.png", "gray16.png"]
)
def test_it_is_what_pillow_opens(name):
    path, expected = INPUTS / name, Image.open(INPUTS / name).convert("RGB")
    for source in (path, str(path), path.read_bytes(), io.BytesIO(path.read_bytes())):
        assert samepix.open(source) == expected
    assert np.array_equal(samepix.open(path), expected)
    assert pickle.loads(pickle.dumps(samepix.open(path))) == expected
    assert ImageOps.exif_transpose(samepix.open(path)) == ImageOps.exif_transpose(expected)


def test_it_decodes_only_when_pixels_are_asked_for():
    image = samepix.open(PHOTO.read_bytes()[:2000])
    assert (image.size, image.convert("RGB").mode) == ((331, 250), "RGB")
    with pytest.raises(OSError, match="truncated"):
        image.load()


def test_drawing_on_it_leaves_its_copy_alone():
    image = samepix.open(PHOTO)
    twin = image.copy()
    ImageDraw.Draw(image).point((0, 0), (1, 2, 3))
    assert image.getpixel((0, 0)) == (1, 2, 3) and twin == Image.open(PHOTO).convert("RGB")


def test_what_is_no_image_raises_as_in_pillow():
    with pytest.raises(Image.UnidentifiedImageError):
        samepix.open(b"no image")
    with pytest.raises(FileNotFoundError):
        samepix.open(INPUTS / "absent.jpg")


def test_a_transform_of_the_users_own_imports_no_framework():
    code = f"""import samepix, sys
assert samepix.accelerate(lambda image: image.size)({str(PHOTO)!r}) == (331, 250)
assert not {{"torch", "timm"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
