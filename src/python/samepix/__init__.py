"""Decode and resize images to the same pixels as the library you name.

    small = samepix.resize(array, width=224, height=224, like="opencv", mode="area")

    pipeline = samepix.Pipeline(preset="imagenet")
    x = pipeline("photo.jpg")
    xs = pipeline.batch(sources, threads=8)

Keywords are the long options of the samepix command, with underscores. `samepix --help` lists them.
"""

from samepix._accelerate import accelerate, open
from samepix._convert import convert
from samepix._core import VERSION as __version__
from samepix._diagnose import compare, explain, identify
from samepix._errors import (
    Error,
    FileError,
    InputError,
    Notice,
    OptionError,
    OutOfMemoryError,
    TooLargeError,
    UnavailableError,
)
from samepix._loader import Loader
from samepix._pipeline import Pipeline, resize
from samepix._probe import Header, probe
from samepix._results import Batch, Geometry

__all__ = [
    "Batch",
    "Error",
    "FileError",
    "Geometry",
    "Header",
    "InputError",
    "Loader",
    "Notice",
    "OptionError",
    "OutOfMemoryError",
    "Pipeline",
    "TooLargeError",
    "UnavailableError",
    "__version__",
    "accelerate",
    "compare",
    "convert",
    "explain",
    "identify",
    "open",
    "probe",
    "resize",
]

# Tracebacks and pickles then name the package, not its private modules.
for _name in __all__:
    if _name != "__version__":
        globals()[_name].__module__ = __name__
