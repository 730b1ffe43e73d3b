import numpy as np
import pyarrow as pa
import pytest
import samepix
from PIL import Image
from support import BROKEN, INPUTS, PHOTO, SMALL, assert_same, command, noise, run_python

FILES = [INPUTS / name for name in ("gray.jpg", "palette.png", "photo.jpg", "rgb.jpg", "rgba.png")]
CONTENTS = [path.read_bytes() for path in FILES]
pipeline = samepix.Pipeline(size=16, color="rgb", quiet=True)


@pytest.mark.parametrize("threads", [None, 1, 3])
@pytest.mark.parametrize(("name", "value"), [("size", 16), ("preset", "clip")])
def test_a_batch_is_the_commands_stack(threads, name, value, tmp_path):
    command(f"-q --{name} {value} -o", tmp_path / "stack.npy", *FILES)
    actual = samepix.Pipeline(quiet=True, **{name: value}).batch(FILES, threads=threads)
    assert_same(actual, np.load(tmp_path / "stack.npy"))


def test_mixed_sources_from_a_generator():
    sources = [PHOTO, SMALL.read_bytes(), noise(30, 20, 3)[::-1], Image.new("L", (5, 9), 7)]
    assert_same(pipeline.batch(iter(sources)), np.stack([pipeline(source) for source in sources]))


def test_an_array_of_images():
    images = noise(4, 30, 20, 3)
    assert_same(pipeline.batch(images), np.stack([pipeline(image) for image in images]))


def test_out_may_have_spare_rows():
    out = np.zeros((7, 16, 16, 3), np.uint8)
    filled = pipeline.batch(FILES, out=out)
    assert np.shares_memory(filled, out) and not out[5:].any()
    assert_same(filled, pipeline.batch(FILES))


def test_the_first_bad_input_is_named():
    with pytest.raises(samepix.InputError, match=r"^sources\[2\], the input of 3 bytes: ") as raised:
        pipeline.batch([PHOTO, PHOTO, BROKEN, "missing.jpg"], threads=4)
    assert raised.value.index == 2


@pytest.mark.parametrize("out", [None, np.zeros((7, 16, 16, 3), np.uint8)])
def test_skipping_says_which(out):
    sources = [BROKEN, PHOTO, None, "missing.jpg", SMALL, CONTENTS[2][:2000], FILES[0]]
    data, kept, skipped = pipeline.batch(sources, skip_bad=True, threads=3, out=out)
    assert kept == [1, 4, 6]
    assert_same(data, pipeline.batch([sources[index] for index in kept]))
    assert [(index, error.index) for index, error in skipped.items()] == [(0, 0), (2, 2), (3, 3), (5, 5)]
    assert isinstance(skipped[3], samepix.FileError) and "'missing.jpg'" in str(skipped[3])


@pytest.mark.parametrize("sources", [[], [BROKEN], [None]])
def test_a_batch_may_keep_nothing(sources):
    data, kept, skipped = pipeline.batch(sources, skip_bad=True)
    assert (data.shape, kept, len(skipped)) == ((0, 16, 16, 3), [], len(sources))


def test_an_input_that_fails_late_does_not_set_the_shape():
    square = noise(20, 20, 3)
    batch = samepix.Pipeline(short=8).batch([PHOTO.read_bytes()[:2000], square, square], skip_bad=True)
    assert (batch.data.shape, batch.kept) == ((2, 8, 8, 3), [1, 2])


def test_one_image_is_no_batch():
    with pytest.raises(samepix.OptionError, match="not one image"):
        pipeline.batch(noise(20, 20, 3))


def test_results_of_two_shapes_are_refused():
    with pytest.raises(samepix.Error, match=r"sources\[1\]"):
        samepix.Pipeline(short=8).batch([noise(10, 20, 3), noise(20, 10, 3)])


def test_min_size_leaves_nothing_out_in_silence():
    choosy = samepix.Pipeline(size=4, min_size=10, quiet=True)
    sources = [noise(9, 20, 3), noise(10, 10, 3)]
    assert choosy.batch(sources, skip_bad=True).kept == [1]
    with pytest.raises(samepix.Error, match=r"sources\[0\].*min_size"):
        choosy.batch(sources)
    with pytest.raises(samepix.Error, match="min_size"):
        choosy(sources[0])


@pytest.mark.parametrize("type", [pa.binary(), pa.large_binary(), pa.binary_view()])
def test_arrow_columns(type):
    cells = [BROKEN, *CONTENTS, None, b"", BROKEN, *CONTENTS]
    whole = pa.array(cells, type)
    for column in (whole, whole[3:12], pa.chunked_array([whole[9:], whole[:0], whole[:9]])):
        actual, expected = (pipeline.batch(each, skip_bad=True) for each in (column, column.to_pylist()))
        assert_same(actual.data, expected.data)
        assert actual.kept == expected.kept != []
        assert repr(actual.skipped) == repr(expected.skipped)


def test_an_arrow_column_of_paths():
    assert_same(pipeline.batch(pa.array(map(str, FILES))), pipeline.batch(FILES))


def test_arrow_cells_are_not_copied():
    program = """
        import resource, sys, numpy, pyarrow, samepix
        peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        # Pages that nobody touches take no memory, and a decoder stops at the end of its image.
        image, cell = numpy.fromfile(sys.argv[1], "u1"), 256 << 20
        data = numpy.zeros(2 * cell, "u1")
        data[: len(image)] = data[cell : cell + len(image)] = image
        buffers = [None, pyarrow.py_buffer(numpy.arange(3) * cell), pyarrow.py_buffer(data)]
        column = pyarrow.Array.from_buffers(pyarrow.large_binary(), 2, buffers)
        before = peak()
        for each in (column, pyarrow.chunked_array([column])):
            assert len(samepix.Pipeline(size=8, quiet=True).batch(each)) == 2
        print(peak() - before)
    """
    assert int(run_python(program, SMALL)) < 64


def test_arrow_memory_is_given_back():
    before = pa.total_allocated_bytes()
    pipeline.batch(pa.array(CONTENTS))
    pipeline.batch(pa.chunked_array([CONTENTS, [BROKEN]]), skip_bad=True)
    assert pa.total_allocated_bytes() == before
