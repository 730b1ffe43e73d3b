"""samepix.convert."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Unpack

from samepix import _core
from samepix._errors import Notice, OptionError, error_of
from samepix._options import spell
from samepix._parquet import is_table, stand_in_for
from samepix._pipeline import is_main_thread

if TYPE_CHECKING:
    from samepix._core import Event
    from samepix._keywords import JobKeywords

Path: TypeAlias = str | bytes | os.PathLike[str]


class Table(Protocol):
    """One of pyarrow, Polars, DuckDB or pandas."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Paths: TypeAlias = Path | Iterable[Path] | Table

NOTE, DETAIL, WARNING, NOTICE, SKIPPED = range(5)


def path_of(name: str, path: object) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike) or b"\0" in (encoded := os.fsencode(path)):
        raise OptionError(f"{name}: {path!r} is not a path")
    return b"./-" if encoded == b"-" else encoded


def paths_of(source: Paths) -> tuple[bytes, ...]:
    if is_table(source):
        return (stand_in_for(source),)
    is_one = isinstance(source, str | bytes) or not isinstance(source, Iterable)
    return tuple(path_of("source", path) for path in ([source] if is_one else source))  # type: ignore[union-attr]


def warn_of(events: list[Event], frame: int, notes_too: bool = False) -> None:
    for kind, file, text in events:
        if kind >= WARNING or (kind == NOTE and notes_too):
            words = (file, "skipped" if kind == SKIPPED else "", text)
            warnings.warn(": ".join(filter(None, words)), Notice, stacklevel=frame + 1)


def convert(
    source: Paths,
    output: Path,
    *,
    progress: Callable[[int, int], object] | None = None,
    quiet: bool = False,
    **options: Unpack[JobKeywords],
) -> dict[str, Any]:
    """Runs any job of the samepix command, with its bytes, and returns the totals that `--json` prints.

    `source` is a file, folder, archive or pattern of shards, or a list of them. Keywords are the command's
    long options. Each skipped sample issues a `Notice`, unless `quiet` is set, and counts in "skipped".

    `progress` is called now and then with the number of samples dealt with, and of all. An exception from it,
    or Ctrl-C, ends the job once the samples in hand are written; `resume=True` goes on from there.
    """

    def listen(events: list[Event], finished: int, total: int) -> None:
        warn_of([] if quiet else events, 3, bool(options.get("dry_run")))
        if progress and total:
            progress(finished, total)

    arguments = paths_of(source), path_of("output", output), spell(options)
    try:
        totals: dict[str, Any] = json.loads(
            _core.convert(*arguments, listen, is_main_thread() or bool(progress))
        )
    except _core.Failure as failure:
        raise error_of(*failure.args[:2]) from None
    return totals
