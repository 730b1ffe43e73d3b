"""Errors name the input and the cause, and spell options as Python does."""

import io
import pickle
import re

import numpy as np
import pytest
import samepix
from PIL import Image
from support import BROKEN, PHOTO, noise

pipeline = samepix.Pipeline(size=8, quiet=True)
HALF = PHOTO.read_bytes()[:3000]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (dict(sise=8), "sise"),
        (dict(size=8, max_size=9), "max_size"),
        (dict(size=8, short=9), "short"),
        (dict(size=-1), "size"),
        (dict(size=8.5), "size"),
        (dict(size=True), "size"),
        (dict(size=(8, 9)), "which side is the width"),
        (dict(size=8, width=9), "not both"),
        (dict(size=8, mode="cubicle"), "bicubic"),
        (dict(size=8, antialias="maybe"), "antialias"),
        (dict(size=8, like="pillow", align_corners=True), "align_corners"),
        (dict(mean={"red": 1}), "mean"),
        (dict(mode="box\0"), "NUL"),
        (dict(threads=-1), "threads"),
        (dict(device="tpu"), "cuda:N"),
    ],
)
def test_bad_options(keywords, message):
    with pytest.raises(samepix.OptionError, match=message) as raised:
        samepix.Pipeline(**keywords)
    assert not re.search(r"--[a-z]", str(raised.value))


@pytest.mark.parametrize(
    ("source", "kind", "message"),
    [
        ("missing.jpg", OSError, "^'missing.jpg': .*No such file"),
        (PHOTO.parent, samepix.Error, "inputs': "),
        ("a\0b", samepix.InputError, "NUL"),
        (b"", samepix.InputError, "^the input of 0 bytes: "),
        (BROKEN, ValueError, "^the input of 3 bytes: "),
        (HALF, samepix.InputError, "allow_truncated"),
        (Image.open(io.BytesIO(HALF)), samepix.InputError, "^the Pillow image: .*truncated"),
        (Image.new("HSV", (4, 4)), samepix.InputError, "HSV"),
        (noise(4, 4, dtype=complex), samepix.InputError, r"^the array of shape \(4, 4\): .*complex128"),
        (noise(4, dtype=float), samepix.InputError, "axes"),
        (noise(1, 1, 4, 4, 3), samepix.InputError, "axes"),
        (noise(0, 4, 3), samepix.Error, r"shape \(0, 4, 3\)"),
        (np.broadcast_to(np.uint8(0), (2**32 + 1, 2)), samepix.Error, "shape"),
        (io.StringIO("text"), samepix.InputError, "binary file"),
        ([PHOTO], samepix.InputError, "type list"),
        (None, samepix.InputError, "None"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_inputs(source, kind, message):
    with pytest.raises(samepix.Error, match=message) as raised:
        pipeline(source)
    assert isinstance(raised.value, kind)
    assert not re.search(r"--[a-z]", str(raised.value))


def test_too_large():
    with pytest.raises(samepix.TooLargeError, match="photo.jpg': .*max_pixels"):
        samepix.resize(PHOTO, size=8, max_pixels=100)


@pytest.mark.parametrize(
    "arguments",
    [
        dict(region=(0, 0, 0, 0)),
        dict(region=(5, 0, 4, 9)),
        dict(region=(0, 0, 4)),
        dict(region=(0, 0, 4.5, 4)),
        dict(region=(0, 0, 2**32 + 4, 4)),
        dict(flip="x"),
        dict(seed=-1),
        dict(sample=2**64),
        dict(out=[0]),
        dict(out=np.zeros((8, 8, 3), "f4")),
        dict(out=np.zeros((3, 8, 8), "u1")),
        dict(out=np.zeros((8, 8, 6), "u1")[..., ::2]),
        dict(out=np.frombuffer(bytes(192), "u1").reshape(8, 8, 3)),
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(samepix.OptionError, match=f"{next(iter(arguments))}: "):
        pipeline(PHOTO, **arguments)


def test_nothing_is_written_to_an_out_that_is_too_small():
    out = np.zeros((8, 8, 3), np.uint8)
    with pytest.raises(samepix.OptionError, match="needs 192 bytes"):
        pipeline(PHOTO, out=out[:7])
    assert not out.any()


def test_out_must_not_be_the_input():
    array = noise(8, 8, 3)
    with pytest.raises(samepix.OptionError, match="overlaps"):
        pipeline(array, flip="v", out=array)


@pytest.mark.parametrize("sources", [str(PHOTO), PHOTO, PHOTO.read_bytes()], ids=type)
def test_one_source_is_no_batch(sources):
    with pytest.raises(samepix.OptionError, match="a list of sources"):
        pipeline.batch(sources)


def test_each_source_needs_its_own_region():
    with pytest.raises(samepix.OptionError, match="regions: "):
        pipeline.batch([PHOTO] * 2, regions=[(0, 0, 4, 4)])


def test_errors_cross_processes():
    error = pickle.loads(pickle.dumps(pipeline.batch(["missing.jpg"], skip_bad=True).skipped[0]))
    assert (type(error), error.index) == (samepix.FileError, 0) and "missing.jpg" in str(error)


@pytest.mark.parametrize(
    "call",
    [
        lambda options: samepix.resize(HALF, **options),
        lambda options: samepix.Pipeline(**options)(HALF),
        lambda options: samepix.Pipeline(**options).batch([PHOTO, HALF]),
        lambda options: samepix.Pipeline(**options).encode(HALF, "png"),
    ],
)
def test_a_loss_is_one_warning_at_the_callers_line(call):
    options = dict(size=8, allow_truncated=True, releases="latest")
    with pytest.warns(samepix.Notice, match="the input of 3000 bytes: ") as notices:
        call(options)
    assert [notice.filename for notice in notices] == [__file__]
    call(options | {"quiet": True})
