"""compare, identify and explain give the command's JSON."""

import numpy as np
import pytest
import samepix
from PIL import Image
from support import BROKEN, INPUTS, PHOTO, command_json, noise


def without(report, *names):
    return {name: value for name, value in report.items() if name not in names}


@pytest.fixture
def array(tmp_path):
    pixels = samepix.resize(PHOTO, short=60, quiet=True)
    np.save(tmp_path / "array.npy", pixels)
    return pixels


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        (dict(size=20, mode="bilinear", like=["pillow", "torch"]), "-s 20 -m bilinear --like pillow,torch"),
        (
            dict(with_=["clip", "clip --like opencv"], tolerance=50),
            "--with clip --with 'clip --like opencv' -t 50",
        ),
    ],
)
def test_compare_libraries(keywords, options, array, tmp_path):
    report = samepix.compare(np.asfortranarray(array), quiet=True, **keywords)
    assert not report["identical"] and report["results"][1]["causes"]
    assert without(report, "warnings") == without(
        command_json(f"compare -q {options}", tmp_path / "array.npy"), "warnings"
    )


def test_compare_a_pattern_and_draw_it(tmp_path):
    samepix.compare(
        pattern="ramp", size=4, mode="bilinear", like="pillow,tf", sheet=tmp_path / "sheet.png", quiet=True
    )
    assert samepix.probe(tmp_path / "sheet.png").format == "png"


def test_compare_two_arrays(array):
    assert samepix.compare(array, Image.fromarray(array))["identical"]
    changed = array.copy()
    changed[5, 7, 1] ^= 4
    result = samepix.compare(array, changed)["results"][1]
    assert (result["differing_samples"], result["max_error"]) == (1, 4)


def test_identify(array, tmp_path):
    resized = np.asarray(Image.fromarray(array).resize((31, 17), Image.Resampling.HAMMING))
    np.save(tmp_path / "resized.npy", resized)
    report = samepix.identify(array, resized)
    assert report["exact"] and "hamming" in report["matches"][0]["args"]
    expected = command_json("identify", tmp_path / "array.npy", tmp_path / "resized.npy")
    assert without(report, "warnings") == without(expected, "warnings")


@pytest.mark.parametrize("function", [samepix.compare, samepix.identify])
def test_the_bad_one_of_two_is_named(function, array):
    with pytest.raises(samepix.InputError, match=r"^sources\[1\], the input of 3 bytes: the file"):
        function(array, BROKEN)
    with pytest.raises(samepix.FileError, match=r"^sources\[0\], 'missing.png': "):
        function("missing.png", array)
    with pytest.raises(samepix.OptionError, match="sise"):
        function(array, array, sise=8)


def test_compare_takes_at_most_two(array):
    with pytest.raises(samepix.OptionError):
        samepix.compare(array, array, array)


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
