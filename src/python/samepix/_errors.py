"""The exceptions, and the names that they give to inputs."""

import os


class Error(Exception):
    """Anything that samepix cannot do. The message names the input, if one is to blame, and the cause."""

    index: int | None = None
    """In a batch, the place of that input among the sources."""


class OptionError(Error, ValueError):
    """The options or arguments are wrong, whatever the input."""


class InputError(Error, ValueError):
    """The input is broken, or the options do not suit it."""


class TooLargeError(InputError):
    """The input or its result is past a limit, such as max_pixels."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device ran out of memory."""


class UnavailableError(Error):
    """This machine or build lacks the CPU level, device or file format."""


class Notice(UserWarning):
    """The work was done, but something was dropped, narrowed or guessed."""


BY_STATUS: dict[int, type[Error]] = {
    1: OptionError,
    2: InputError,
    3: TooLargeError,
    4: OutOfMemoryError,
    5: FileError,
    6: UnavailableError,
}


def error_of(status: int, message: str) -> Error:
    return BY_STATUS.get(status, Error)(message)


def name_of(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return repr(os.fsdecode(source))
    for attribute in ("filename", "name"):
        if isinstance(name := getattr(source, attribute, None), str) and name:
            return repr(name)
    if hasattr(source, "getbands"):
        return "the Pillow image"
    if hasattr(source, "shape") and not isinstance(source, memoryview | bytes):
        return f"the array of shape {tuple(source.shape)}"
    try:
        return f"the input of {memoryview(source).nbytes} bytes"  # type: ignore[arg-type]
    except TypeError:
        return "the input"


def about(source: object, index: int | None, text: object) -> str:
    place = "" if index is None else f"sources[{index}], "
    return f"{place}{name_of(source)}: {text}"


def blame(error: Error, source: object, index: int | None = None) -> Error:
    """The same error, with the name of the input before its message."""
    named = type(error)(about(source, index, error))
    named.index = index
    return named
