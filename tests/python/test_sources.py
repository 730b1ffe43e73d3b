"""Every kind of source gives the same bytes."""

import gc
import io
import mmap
import os

import numpy as np
import pandas
import pyarrow as pa
import pytest
import samepix
from PIL import Image
from support import INPUTS, PHOTO, ROOT, assert_same, command_array, noise, run_python

pipeline = samepix.Pipeline(width=13, height=7, quiet=True)


def test_encoded_sources():
    data, expected = PHOTO.read_bytes(), command_array("--size 13x7", PHOTO)
    spread = np.repeat(np.frombuffer(data, np.uint8), 2)[::2]
    with PHOTO.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        buffers = [data, bytearray(data), memoryview(data), spread.copy(), spread, spread.data, mapped]
        for source in [PHOTO, str(PHOTO), file, io.BytesIO(data), *buffers]:
            assert_same(pipeline(source), expected)


@pytest.mark.parametrize("name", ["-", "é 100%s.png", os.fsdecode(b"\xff.jpg")])
def test_odd_names(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(PHOTO.read_bytes())
    assert_same(pipeline(name), pipeline(PHOTO))


@pytest.mark.parametrize(
    "name",
    [
        "rgb.jpg",
        "gray.jpg",
        "cmyk.jpg",
        "rotated.jpg",
        "bilevel.png",
        "gray.png",
        "gray16.png",
        "gray-alpha.png",
        "palette.png",
        "rgba.png",
        "keyed.png",
    ],
)
@pytest.mark.parametrize("color", ["keep", "rgb", "rgba"])
def test_a_pillow_image_is_its_file(name, color):
    upright = samepix.Pipeline(short=9, color=color, exif="apply", quiet=True)
    with Image.open(INPUTS / name) as image:
        assert_same(upright(image), command_array(f"--short 9 --color {color} --exif apply", INPUTS / name))


@pytest.mark.parametrize("name", ["wide.jpg", "wide.webp", "wide.tif", "wide-palette.png", "inks.jpg"])
def test_to_srgb(name):
    path = ROOT / "tests" / "formats" / "read" / name
    expected = command_array("--to-srgb", path)
    with Image.open(path) as image:
        for source in (path, path.read_bytes(), image):
            assert_same(samepix.resize(source, to_srgb=True, quiet=True), expected)


def test_a_pillow_palette_made_in_memory():
    image = Image.fromarray(noise(20, 30, 3)).quantize(17)
    assert_same(samepix.resize(image, color="rgb"), np.asarray(image.convert("RGB")))


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f2", "f4", "f8", ">u2", ">f4"])
@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 1), (20, 30, 3), (2, 20, 30, 5)])
def test_types_and_ranks(dtype, shape):
    array = noise(*shape, dtype=dtype)
    assert_same(samepix.resize(array, size=9, like="tf", quiet=True), command_array("-s 9 -l tf", array))


VIEWS = {
    "rows reversed": lambda array: array[::-1],
    "all reversed": lambda array: array[::-1, ::-1, ::-1],
    "window": lambda array: array[3:-5, 2:-9],
    "steps": lambda array: array[::2, ::3],
    "some channels": lambda array: array[..., :3],
    "one channel": lambda array: array[..., 1],
    "transposed": lambda array: array.transpose(1, 0, 2),
    "fortran": np.asfortranarray,
    "broadcast row": lambda array: np.broadcast_to(array[0], array.shape),
    "broadcast value": lambda array: np.broadcast_to(array[0, 0, 0], array.shape),
    "unaligned": lambda array: np.ndarray(array.shape, array.dtype, b"." + array.tobytes(), 1),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_any_strides(view, dtype):
    array = VIEWS[view](noise(40, 50, 4, dtype=dtype))
    assert_same(pipeline(array), command_array("--size 13x7", np.ascontiguousarray(array)))


def test_channels_first():
    array = noise(40, 50, 3).transpose(2, 0, 1)
    actual = samepix.resize(array, size=9, input_layout="chw", quiet=True)
    assert_same(actual, command_array("--size 9 --input-layout chw", array.copy()))
    assert_same(samepix.resize(array, size=9), actual)
    with pytest.raises(samepix.InputError, match="input_layout"):
        samepix.resize(noise(100, 28, 28), size=9)


def test_results_are_writable_and_outlive_their_pipeline():
    brief = samepix.Pipeline(size=50, quiet=True)
    first, second = brief(PHOTO), brief(PHOTO)
    second[:] = 0
    del brief
    gc.collect()
    assert first.flags.c_contiguous and first.flags.aligned
    assert_same(first, command_array("--size 50", PHOTO))


def test_out_is_filled_and_returned():
    out = np.zeros((3, 7, 13, 3), np.uint8)
    row = out[1]
    assert pipeline(PHOTO, out=row) is row
    assert_same(row, pipeline(PHOTO))
    assert not out[::2].any()


@pytest.mark.parametrize(
    ("name", "format", "color"),
    [("photo.jpg", "jpeg", "rgb"), ("cmyk.jpg", "jpeg", "cmyk"), ("rotated.jpg", "jpeg", "rgb"),
     ("palette.png", "png", "palette"), ("gray-alpha.png", "png", "gray-alpha")],
)  # fmt: skip
def test_probe_agrees_with_pillow(name, format, color):
    header = samepix.probe(INPUTS / name)
    with Image.open(INPUTS / name) as image:
        assert (header.width, header.height, header.channels) == (*image.size, len(image.getbands()))
        assert header.orientation == image.getexif().get(0x0112)
        assert header.has_profile == ("icc_profile" in image.info)
    assert (header.format, header.color, header.dtype) == (format, color, "uint8")


def test_probe_needs_only_the_header():
    data = PHOTO.read_bytes()
    assert samepix.probe(data[: len(data) // 2]) == samepix.probe(data)


def test_probe_of_an_array():
    expected = samepix.Header(30, 20, 5, "float32", "array", "channels", None, 2, False)
    assert samepix.probe(noise(2, 20, 30, 5, dtype="f4")) == expected


def test_numpys_bytes_are_a_file():
    pipeline = samepix.Pipeline(size=8)
    assert_same(pipeline(np.bytes_(PHOTO.read_bytes())), pipeline(PHOTO))


def test_a_pandas_column_needs_no_pyarrow():
    program = """
        import sys
        sys.modules["pyarrow"] = None
        import pandas, samepix
        print(samepix.Pipeline(size=8).batch(pandas.Series(sys.argv[1:])).shape)
    """
    assert run_python(program, PHOTO, PHOTO) == "(2, 8, 8, 3)\n"


def test_a_table_is_no_batch_and_no_image():
    pipeline, frame = samepix.Pipeline(size=8), pandas.DataFrame({"name": [str(PHOTO)] * 2})
    for table in frame, pa.table(frame):
        with pytest.raises(samepix.OptionError, match="takes one column"):
            pipeline.batch(table, skip_bad=True)
    assert isinstance(pipeline.batch([frame], skip_bad=True).skipped[0], samepix.InputError)
