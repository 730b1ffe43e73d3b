import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import samepix
from PIL import Image
from support import INPUTS, assert_same, run_python

# The image loses height and gains width, so Pillow 12 and 13 differ.
IMAGE, SIZE = INPUTS / "rgb.png", "70x20"
# Pipelines that samepix 1.1 pickled, each beside what it made of that image.
STORED = sorted((Path(__file__).parent / "stored" / "1.1").glob("*.pickle"))


def pixels(pipeline):
    output = pipeline(IMAGE)
    return output["pixel_values"] if isinstance(output, dict) else output


@pytest.fixture
def older_site(tmp_path):
    (tmp_path / "pillow-12.1.0.dist-info").mkdir()
    return tmp_path


def test_the_default_is_this_interpreters_pillow():
    expected = np.asarray(Image.open(IMAGE).resize((70, 20)))
    assert_same(samepix.resize(IMAGE, size=SIZE), expected)
    assert (samepix.resize(IMAGE, size=SIZE, like="pillow@12") != expected).any()


@pytest.mark.parametrize("options", [{}, {"like": "pillow"}, {"releases": "installed"}])
def test_a_pickle_keeps_the_release_that_came_first_on_the_path(older_site, options):
    program = f"""
        import pickle, sys, samepix
        sys.path.insert(0, sys.argv[1])
        print(pickle.dumps(samepix.Pipeline(size={SIZE!r}, **{options})).hex())
    """
    pipeline = pickle.loads(bytes.fromhex(run_python(program, older_site)))
    assert_same(pipeline(IMAGE), samepix.resize(IMAGE, size=SIZE, like="pillow@12"))


@pytest.mark.parametrize("options", [{"like": "onnx"}, {"like": "onnx@latest"}, {"releases": "latest"}])
def test_a_pickle_names_the_newest_release_by_its_number(options):
    report = samepix.explain(size=SIZE, **options)
    stored = dict(samepix.Pipeline(size=SIZE, **options).__getstate__()["settings"][0])
    assert f"=={report['library_version']}\n".encode() in stored[b"releases"]
    assert b"latest" not in b" ".join(stored.values())


def test_the_packages_command_takes_the_interpreters_releases(older_site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(older_site), prepend=":")
    words = [sys.executable, "-m", "samepix", IMAGE, "-s", SIZE, "-f", "npy"]
    made = np.load(io.BytesIO(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout))
    assert_same(made, samepix.resize(IMAGE, size=SIZE, like="pillow@12"))


def test_a_pickle_of_1_1_keeps_its_defaults():
    def unpickled(*options):
        pipeline = samepix.Pipeline(size=SIZE)
        state = pipeline.__getstate__()
        settings = ((b"size", SIZE.encode()), *options), *state["settings"][1:]
        pipeline.__setstate__(state | {"version": 1, "settings": settings})
        return pipeline

    assert unpickled((b"mean", b"124"))(IMAGE).max() < -120
    assert unpickled((b"like", b"opencv"))(np.ones((9, 9), np.uint16)).dtype == np.float32


def test_pickles_of_1_1_give_its_pixels():
    assert len(STORED) == 6
    for path in STORED:
        pipeline = pickle.loads(path.read_bytes())
        for copy in pipeline, pickle.loads(pickle.dumps(pipeline)):
            assert_same(pixels(copy), np.load(path.with_suffix(".npy")))
