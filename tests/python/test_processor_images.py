"""The images that an accelerated processor must leave to the real code."""

from pathlib import Path

from PIL import Image
from samepix._processor_images import plain_file, undecoded_file

INPUTS = Path(__file__).parents[1] / "inputs"


def test_a_png_with_a_transparent_colour_is_not_plain():
    assert plain_file(INPUTS / "rgb.png")
    assert plain_file(INPUTS / "keyed.png") is None
    assert plain_file((INPUTS / "keyed.png").read_bytes()) is None


def test_only_an_rgb_jpeg_is_read_from_its_file():
    with Image.open(INPUTS / "rgb.jpg") as rgb, Image.open(INPUTS / "gray.jpg") as grey:
        assert undecoded_file(rgb) == (INPUTS / "rgb.jpg").read_bytes()
        assert undecoded_file(grey) is None
