"""Running the samepix command from Python."""

import io
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parents[2]
SAMEPIX = os.environ.get("SAMEPIX", str(ROOT / "build" / "samepix"))
IMAGES = Path(os.environ["IMAGES"]) if os.environ.get("IMAGES") else None

# Importing cv2 changes LD_LIBRARY_PATH, which child processes must not see.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
# A bare name then means the release that the script itself imports.
ENVIRONMENT["SAMEPIX_PYTHON_PATH"] = os.pathsep.join(sys.path)


class CommandError(Exception):
    """samepix ended with a status other than 0."""


def samepix(arguments: Sequence[object], data: bytes = b"") -> bytes:
    """Runs samepix with `data` as its standard input, and returns its standard output."""
    words = [SAMEPIX, *map(str, arguments)]
    done = subprocess.run(words, input=data, capture_output=True, env=ENVIRONMENT, check=False)
    if done.returncode:
        raise CommandError(
            f"{' '.join(words)}: status {done.returncode}: {done.stderr.decode(errors='replace')}"
        )
    return done.stdout


def npy_bytes(array: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def resized(source: Array | Path, arguments: Sequence[object]) -> Array:
    """The array that samepix makes from an array or a file."""
    words = [*arguments, "--format", "npy"]
    output = samepix([*words, source]) if isinstance(source, Path) else samepix(words, npy_bytes(source))
    result: Array = np.load(io.BytesIO(output))
    return result
