"""The images that an accelerated processor must leave to the real code."""

from pathlib import Path

import numpy as np
import pytest
import samepix
from PIL import Image
from samepix._processor_images import plain_file, take_array, undecoded_file

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.mark.parametrize("dtype", ["uint16", "int16", "int32"])
def test_wide_integers_are_not_taken(dtype):
    assert take_array(np.zeros((9, 9, 3), np.uint8), "numpy", None).pixels == 81
    with pytest.raises(samepix.InputError, match=dtype):
        take_array(np.zeros((9, 9, 3), dtype), "numpy", None)


def test_a_png_with_a_transparent_colour_is_not_plain():
    assert plain_file(INPUTS / "rgb.png")
    assert plain_file(INPUTS / "keyed.png") is None
    assert plain_file((INPUTS / "keyed.png").read_bytes()) is None


def test_only_an_rgb_jpeg_is_read_from_its_file():
    with Image.open(INPUTS / "rgb.jpg") as rgb, Image.open(INPUTS / "gray.jpg") as grey:
        assert undecoded_file(rgb) == (INPUTS / "rgb.jpg").read_bytes()
        assert undecoded_file(grey) is None
