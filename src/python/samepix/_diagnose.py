"""samepix.compare, samepix.identify and samepix.explain."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from samepix import _core
from samepix._errors import Error, Notice, blame, error_of
from samepix._options import Option, spell
from samepix._sources import Source, file_data_of


def report_of(
    make: Callable[..., str], sources: Sequence[Source], options: Mapping[str, Option], quiet: bool
) -> dict[str, Any]:
    import json

    def named(error: Error, index: int) -> Error:
        return blame(error, sources[index], index if len(sources) > 1 else None)

    inputs = []
    for index, source in enumerate(sources):
        try:
            inputs.append((file_data_of(source), None))
        except Error as error:
            raise named(error, index) from None
    try:
        report: dict[str, Any] = json.loads(make(spell(options, make is not _core.identify), inputs))
    except _core.Failure as failure:
        status, message, _ = failure.args
        for index in range(len(sources)):
            if message.startswith(prefix := f"input {index}: "):
                raise named(error_of(status, message.removeprefix(prefix)), index) from None
        raise error_of(status, message) from None
    for text in () if quiet else report["warnings"]:
        warnings.warn(text, Notice, stacklevel=3)
    return report


def compare(*sources: Source, quiet: bool = False, **options: Option) -> dict[str, Any]:
    """How and why resizes differ, as `samepix compare --json` reports it.

    One source, or `pattern`, is resized by each library in the list `like`, or by each set of options in the
    list `with_`. Two sources are compared as they are, unless the options give one recipe for the first.
    A difference past `tolerance` raises nothing: the report's "within_tolerance" tells.
    """
    return report_of(_core.compare, sources, options, quiet)


def identify(original: Source, resized: Source, *, quiet: bool = False, **options: Option) -> dict[str, Any]:
    """The options that turn `original` into `resized`, as `samepix identify --json` reports them."""
    return report_of(_core.identify, [original, resized], options, quiet)


def explain(source: Source | None = None, *, quiet: bool = False, **options: Option) -> dict[str, Any]:
    """The steps that options stand for, as `samepix explain --json` reports them.

    `source` or `input_size` gives the steps their sizes. With `python=True`, the report's "python" is a
    program that does the same with the real library.
    """
    return report_of(_core.explain, [] if source is None else [source], options, quiet)
