"""Keywords give what the command's options give."""

import subprocess
import sys

import numpy as np
import PIL
import pytest
import samepix
from support import INPUTS, PHOTO, ROOT, SAMEPIX, assert_same, command, command_array, noise


@pytest.mark.parametrize(
    "preset", ["imagenet", "imagenet-v2", "timm", "clip", "clean-fid", "yolo", "meta-dataset"]
)
@pytest.mark.parametrize("name", ["photo.jpg", "rotated.jpg", "cmyk.jpg", "palette.png", "rgba.png"])
def test_presets(preset, name):
    pipeline = samepix.Pipeline(preset=preset, quiet=True)
    assert_same(pipeline(INPUTS / name), command_array(f"--preset {preset}", INPUTS / name))


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        (dict(width=31, height=17, like="opencv", mode="area"), "-s 31x17 -l opencv -m area"),
        (dict(width=31), "--size 31x"),
        (dict(height=np.int64(17), mode=None), "--size x17"),
        (dict(size="31x17", crop=(9, 9)), "--size 31x17 --crop 9"),
        (dict(short=40, max_size=45), "--short 40 --max-size 45"),
        (dict(scale=0.1 + 0.2), "--scale 0.30000000000000004"),
        (
            dict(size=20, like="torch", mode="bilinear", antialias=True),
            "-s 20 -l torch -m bilinear --antialias",
        ),
        (dict(size=20, like="torchvision", antialias=False), "-s 20 -l torchvision --no-antialias"),
        (dict(size=900, no_upscale=True), "-s 900 --no-upscale"),
        (dict(size=400, no_upscale=False), "-s 400"),
        (dict(size=20, range=(-1, 1), layout="chw"), "-s 20 --range=-1:1 --layout chw"),
        (dict(size=20, mean=np.array([0.1, 0.2, 1e-7]), std=0.5), "-s 20 --mean 0.1,0.2,1e-7 --std 0.5"),
        (dict(size=20, dtype=np.float16, clamp=[10, 200.5]), "-s 20 --dtype f16 --clamp 10:200.5"),
        (dict(size=20, dtype=np.dtype("f8")), "-s 20 --dtype f64"),
        (dict(size=20, fit="pad", fill=(1, 2, 3)), "-s 20 --fit pad --fill 1,2,3"),
        (dict(size=20, box=(1.5, 2, 30, 40)), "-s 20 --box 1.5,2,30,40"),
        (dict(size=20, region=(1, 2, 30, 40), flip="v"), "-s 20 --region 1,2,30,40 --flip v"),
        (dict(mode="nearest", size=9, preset="clip", crop="none"), "-p clip -m nearest -s 9 --crop none"),
    ],
)
def test_keywords(keywords, options):
    expected = command_array(options, PHOTO)
    assert_same(samepix.Pipeline(quiet=True, **keywords)(PHOTO), expected)
    assert_same(samepix.resize(PHOTO, quiet=True, **keywords), expected)


def test_bfloat16_comes_as_its_bits():
    result = samepix.resize(PHOTO, size=8, dtype="bf16", quiet=True)
    assert result.dtype == np.uint16
    assert result.tobytes() == command("-q --size 8 --dtype bf16 --format raw", PHOTO)


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff", "npy"])
def test_encode(format):
    pipeline = samepix.Pipeline(short=33, quiet=True)
    assert pipeline.encode(PHOTO, format) == command(f"-q --short 33 --format {format}", PHOTO)


@pytest.mark.parametrize("mode", ["bilinear", "bicubic", "lanczos"])
@pytest.mark.parametrize("channels", [3, 4])
def test_installed_releases_are_this_interpreters(mode, channels):
    from PIL import Image

    array = noise(61, 47, channels)
    expected = Image.fromarray(array).resize((20, 90), Image.Resampling[mode.upper()])
    actual = samepix.resize(array, width=20, height=90, like="pillow", mode=mode, releases="installed")
    assert_same(actual, np.asarray(expected))


def test_a_changed_file_of_releases_is_read_again(tmp_path):
    releases = tmp_path / "requirements.txt"
    releases.write_text(f"pillow=={PIL.__version__}\n")
    samepix.resize(PHOTO, size=8, releases=releases)
    releases.write_text("pillow==1.0\n")
    with pytest.raises(samepix.Error, match="1.0"):
        samepix.resize(PHOTO, size=8, releases=releases)


def test_repr_makes_the_same_pipeline():
    pipeline = samepix.Pipeline(size=8, mean=(0.5, 0.25, 0), quiet=True)
    assert_same(eval(repr(pipeline))(PHOTO), pipeline(PHOTO))


def test_version():
    assert samepix.__version__.encode() == command("--version").split()[1]


def test_a_misspelt_keyword_suggests_the_right_one():
    with pytest.raises(samepix.OptionError, match="did you mean max_size"):
        samepix.Pipeline(max_sise=5)


def test_the_typed_keywords_are_those_of_the_option_tables():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/keywords.py", SAMEPIX], text=True)
    assert made == (ROOT / "src/python/samepix/_keywords.py").read_text()
