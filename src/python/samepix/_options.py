"""Keywords, as the texts that the C API reads."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from samepix import _core
from samepix._errors import OptionError

if TYPE_CHECKING:
    from samepix._core import Options

Option: TypeAlias = (
    str | float | os.PathLike[str] | Sequence[Any] | Mapping[str, Any] | np.ndarray | np.generic | None
)

# Libraries disagree on whether a pair is (width, height) or (height, width), so these take none.
SIDED = {"size", "crop", "scale", "buckets", "input_size", "pattern_size"}
BOUNDS = {"range", "clamp"}
REPEATED = {"model_setting", "step", "with"}


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (
        hasattr(value, "ndim") and not isinstance(value, type) and value.ndim > 0
    )


def word_of(name: str, value: Any) -> str:
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    if hasattr(value, "item") and not is_list(value):
        value = value.item()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    raise OptionError(f"{name}: {value!r} is not a string, number, bool or path")


def sides_text(name: str, value: Any) -> str:
    if not is_list(value):
        return word_of(name, value)
    if len(value) == 2 and value[0] == value[1]:
        return "x".join(word_of(name, side) for side in value)
    hint = ", or give width= and height=" if name == "size" else ""
    raise OptionError(f"{name}: {value!r} does not say which side is the width; write 'WxH'{hint}")


def text_of(name: str, value: Any) -> str:
    if not is_list(value):
        return word_of(name, value)
    if name == "buckets":
        if len(value) == 2 and not any(is_list(part) or isinstance(part, str) for part in value):
            value = [value]
        return ",".join(sides_text(name, bucket) for bucket in value)
    if name in SIDED:
        return sides_text(name, value)
    return (":" if name in BOUNDS else ",").join(
        ":".join(word_of(name, end) for end in part) if is_list(part) else word_of(name, part)
        for part in value
    )


@functools.cache
def installed_releases() -> str:
    """As requirements. The empty entry of the path is the working folder, which may be a whole dataset."""
    folders = os.pathsep.join(folder for folder in sys.path if folder and isinstance(folder, str))
    return os.fsdecode(_core.installed_releases(os.fsencode(folders))) + "\n"


def json_of(name: str, value: Any) -> str:
    import json

    try:
        return json.dumps(value)
    except TypeError as error:
        raise OptionError(f"{name}: {error}") from None


def texts_of(keywords: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    given = {name.removesuffix("_"): value for name, value in keywords.items() if value is not None}
    if "width" in given or "height" in given:
        if "size" in given:
            raise OptionError("give size=, or width= and height=, but not both")
        yield "size", "x".join(word_of(side, given.pop(side, "")) for side in ("width", "height"))
    for name, value in given.items():
        if name == "releases" and value == "installed":
            yield name, installed_releases()
        elif name == "model_setting" and isinstance(value, Mapping):
            yield from ((name, f"{key}={json_of(name, setting)}") for key, setting in value.items())
        elif name in ("model", "recipe") and isinstance(value, Mapping):
            yield name, json_of(name, dict(value))
        elif name in REPEATED and is_list(value):
            yield from ((name, word_of(name, part)) for part in value)
        else:
            yield name, text_of(name, value)


@functools.cache
def default_releases() -> tuple[bytes, bytes]:
    return b"releases", f"# installed\n{installed_releases()}".encode()


def spell(keywords: Mapping[str, Any], takes_releases: bool = True) -> Options:
    pairs = [default_releases()] if takes_releases and keywords.get("releases") is None else []
    for name, text in texts_of(keywords):
        if "\0" in name or "\0" in text:
            raise OptionError(f"{name}: {text!r} holds a NUL character")
        pairs.append((os.fsencode(name), os.fsencode(text)))
    return tuple(pairs)


def without_files(options: Options) -> Options:
    """The same options, with the contents of the files that they name."""
    return tuple((name, _core.option_contents(name, value)) for name, value in options)


def with_pinned_releases(options: Options) -> Options:
    """The same options, with the releases that they mean here and now."""
    like, _, releases = _core.pinned_releases(options).partition(b"\n")
    others = [(name, like if name == b"like" else value) for name, value in options if name != b"releases"]
    return (*others, (b"releases", releases + b"\n"))


def as_in_version_1(options: Options) -> Options:
    """What the options meant to samepix 1.1, which had other defaults and fixed releases."""
    others = [(name, value) for name, value in options if name != b"releases"]
    return (*others, (b"releases", b"# frozen\n" + dict(options).get(b"releases", b"\n")))
