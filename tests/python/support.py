"""The command, whose bytes the package must give, and the inputs of the tests."""

import io
import json
import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "tests" / "inputs"
PHOTO, SMALL = INPUTS / "photo.jpg", INPUTS / "rgb.jpg"
SAMEPIX = os.environ.get("SAMEPIX", ROOT / "build" / "samepix")
BROKEN = b"\xff\xd8\xff"


def command(options, *operands, data=b""):
    words = [SAMEPIX, *shlex.split(options), *operands]
    variables = {**os.environ, "SAMEPIX_PYTHON_PATH": os.pathsep.join(sys.path)}
    return subprocess.run(words, input=data, stdout=subprocess.PIPE, check=True, env=variables).stdout


def command_json(options, *operands):
    return json.loads(command(f"{options} --json", *operands))


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def command_array(options, source):
    options += " --quiet --format npy"
    is_array = isinstance(source, np.ndarray)
    return np.load(
        io.BytesIO(command(options, data=npy_bytes(source)) if is_array else command(options, source))
    )


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def noise(*shape, dtype=np.uint8):
    return (np.random.default_rng(1).random(shape) * 255).astype(dtype)


def run_python(program, *arguments):
    """In a process of its own, so that a deadlock fails one test."""
    words = [sys.executable, "-c", textwrap.dedent(program), *arguments]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True, timeout=100).stdout
