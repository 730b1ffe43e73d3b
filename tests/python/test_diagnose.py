"""compare, identify and explain give the command's JSON."""

import pytest
import samepix
from PIL import Image
from support import BROKEN, INPUTS, PHOTO, command_json, noise


def test_explain():
    options = "explain -q --preset clip --releases latest"
    keywords = dict(preset="clip", releases="latest", quiet=True)
    assert samepix.explain(**keywords) == command_json(options)
    assert samepix.explain(PHOTO.read_bytes(), **keywords) == command_json(options, PHOTO)
    assert samepix.explain(noise(30, 50, 3), **keywords)["input"] == {"width": 50, "height": 30}
    assert samepix.explain(input_size="50x30", **keywords) == command_json(f"{options} --input-size 50x30")


@pytest.mark.parametrize("name", ["palette.png", "cmyk.jpg", "rotated.jpg"])
def test_explain_sees_all_of_a_pillow_image(name):
    keywords = dict(size=8, color="rgb", exif="apply", quiet=True)
    with Image.open(INPUTS / name) as image:
        actual, expected = (samepix.explain(source, **keywords) for source in (image, INPUTS / name))
    assert actual["steps"][1:] == expected["steps"][1:] != []


def test_explain_writes_python():
    report = samepix.explain(PHOTO, size=8, python=True, quiet=True)
    assert "PIL" in report["python"]
    assert report == command_json("explain -q --size 8 --python", PHOTO)


def test_explain_names_a_bad_source():
    with pytest.raises(samepix.InputError, match="^the input of 3 bytes: the file"):
        samepix.explain(BROKEN, size=8)
