"""samepix.Pipeline and samepix.resize."""

from __future__ import annotations

import functools
import os
import random
import threading
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, SupportsIndex, Unpack, overload

import numpy as np

from samepix import _core
from samepix._draws import Flip, Region, draws_of, one_for_each, whole_number
from samepix._errors import Error, Notice, OptionError, blame, error_of
from samepix._options import as_in_version_1, spell, with_pinned_releases, without_files
from samepix._results import (
    Batch,
    Geometry,
    Output,
    array_of,
    check_out,
    filled_part,
    geometry_of,
    notices_of,
)
from samepix._sources import Source, data_of, list_of, model_data_of, profiled_data_of

if TYPE_CHECKING:
    from samepix._core import Draws, Options, Result
    from samepix._keywords import PipelineKeywords, ResizeKeywords

MOST_THREADS = 1024
# The stacklevel of the user's code, in a warning that a public method issues.
USER_FRAME = 3
PICKLE_VERSION = 2
SAME_DRAWS = (
    "the pipeline's seed gives every call the same draws; "
    "number the images with sample= or samples=, or leave seed= out"
)

pool_of = functools.lru_cache(maxsize=4)(_core.pool)


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class Pipeline(Generic[Output]):
    """A recipe that turns images into arrays, with the same bytes as the samepix command.

    The keywords are the command's long options, with underscores: `preset="imagenet"`, `max_size=512`,
    `antialias=True`, `mean=(0.5, 0.5, 0.5)`. `width` and `height` may stand for `size`, and None leaves an
    option out. A library means the release that this interpreter has, unless `like` or `releases` names one.

    `device` is "cpu", "cuda" or "cuda:N". `threads` is for batches; 0 takes every CPU that the process may
    use, and a number above 1 also shares one large photo. `quiet` issues no `Notice`. With `model`, results
    are dicts of arrays.

    A pipeline can be pickled, shared by threads, and used after a fork. It releases the GIL while it works.
    """

    # What _start() sets. Only __dict__, with a subclass's attributes, is pickled as it is.
    __slots__ = (
        "__dict__",
        "__weakref__",
        "_settings",
        "_core",
        "_threads",
        "_quiet",
        "_is_model",
        "_is_random",
        "_has_seed",
        "_has_drawn",
        "_data_of",
    )

    @overload
    def __init__(
        self: Pipeline[dict[str, np.ndarray]],
        *,
        model: str | os.PathLike[str] | Mapping[str, Any],
        **options: Unpack[PipelineKeywords],
    ) -> None: ...
    @overload
    def __init__(
        self: Pipeline[np.ndarray], *, model: None = None, **options: Unpack[PipelineKeywords]
    ) -> None: ...
    def __init__(self, **options: Any) -> None:
        self._keywords = {name: value for name, value in options.items() if value is not None}
        device, threads, quiet = (options.pop(name, None) for name in ("device", "threads", "quiet"))
        self._start(spell(options), None if device is None else str(device), threads or 0, bool(quiet))

    def _start(self, options: Options, device: str | None, threads: int, quiet: bool) -> None:
        self._threads = whole_number("threads", threads, 0, MOST_THREADS)
        self._quiet = quiet
        given = {name for name, value in options if value != b"false"}
        self._is_model = b"model" in given
        self._is_random = bool(given & {b"random_region", b"random_flip", b"step", b"recipe"})
        self._has_seed = b"seed" in given
        self._has_drawn = False
        self._data_of = (
            profiled_data_of if b"to_srgb" in given else model_data_of if self._is_model else data_of
        )
        try:
            self._core = _core.pipeline(options, device)
            self._settings = without_files(options), device, threads, quiet
        except _core.Failure as failure:
            raise error_of(*failure.args[:2]) from None

    # The model and the releases travel as they were read, so a copy computes the same wherever it runs.
    def __getstate__(self) -> dict[str, Any]:
        options, *rest = self._settings
        return {
            "version": PICKLE_VERSION,
            "settings": (with_pinned_releases(options), *rest),
            "attributes": vars(self),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > PICKLE_VERSION:
            raise OptionError("this pipeline was pickled by a newer samepix")
        vars(self).update(state["attributes"])
        options, *rest = state["settings"]
        self._start(as_in_version_1(options) if state["version"] == 1 else options, *rest)

    def __repr__(self) -> str:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self._keywords.items())
        return f"samepix.Pipeline({keywords})"

    def __call__(
        self,
        source: Source,
        *,
        region: Region | None = None,
        flip: Flip | None = None,
        seed: SupportsIndex | None = None,
        sample: SupportsIndex | None = None,
        out: np.ndarray | None = None,
    ) -> Output:
        """Runs on a path, encoded bytes, a binary file, an array or a Pillow image.

        `region` is (x0, y0, x1, y1). It and `flip` take the place of the pipeline's own, random or not.
        Random draws depend only on `seed` and `sample`, the number of this image. With no seed here or in the
        pipeline, each call takes one from Python's `random`. `out` receives the result, or a model's first.
        """
        return self._output(self._run(source, self._draws(region, flip, seed, sample), out), out, False)

    def encode(
        self,
        source: Source,
        format: str,
        *,
        region: Region | None = None,
        flip: Flip | None = None,
        seed: SupportsIndex | None = None,
        sample: SupportsIndex | None = None,
    ) -> bytes:
        """As a call, but returns the bytes of a file in `format`, such as "jpeg" or "png"."""
        tensors, _, _ = self._run(source, self._draws(region, flip, seed, sample), format=format)
        return bytes(tensors[0][3])

    def geometry(
        self,
        source: Source,
        *,
        region: Region | None = None,
        flip: Flip | None = None,
        seed: SupportsIndex | None = None,
        sample: SupportsIndex | None = None,
    ) -> Geometry:
        """The shape, region, flip and mapping of a call with these arguments, from the header alone."""
        tensors, items, _ = self._run(source, self._draws(region, flip, seed, sample), is_dry=True)
        return geometry_of(items[0][2], tensors[0])

    @overload
    def batch(
        self,
        sources: Iterable[Source],
        *,
        skip_bad: Literal[False] = False,
        threads: int | None = None,
        regions: Iterable[Region | None] | None = None,
        flips: Iterable[Flip | None] | None = None,
        seed: SupportsIndex | None = None,
        samples: Iterable[SupportsIndex] | None = None,
        out: np.ndarray | None = None,
    ) -> Output: ...
    @overload
    def batch(
        self,
        sources: Iterable[Source | None],
        *,
        skip_bad: Literal[True],
        threads: int | None = None,
        regions: Iterable[Region | None] | None = None,
        flips: Iterable[Flip | None] | None = None,
        seed: SupportsIndex | None = None,
        samples: Iterable[SupportsIndex] | None = None,
        out: np.ndarray | None = None,
    ) -> Batch[Output]: ...
    def batch(
        self,
        sources: Iterable[Source | None],
        *,
        skip_bad: bool = False,
        threads: int | None = None,
        regions: Iterable[Region | None] | None = None,
        flips: Iterable[Flip | None] | None = None,
        seed: SupportsIndex | None = None,
        samples: Iterable[SupportsIndex] | None = None,
        out: np.ndarray | None = None,
    ) -> Output | Batch[Output]:
        """Runs on several threads, and stacks the results. Pictures become RGB unless `color` is given.

        `sources` may be an Arrow binary column, which is read in place. `regions`, `flips` and `samples` have
        one value for each source; `samples` defaults to 0, 1, 2 and so on. `out` may have spare rows. The
        first bad input raises, unless `skip_bad` is set, which returns a `Batch`. Ctrl-C stops the work.
        """
        listed = list_of(sources)
        count = len(listed)
        seed = self._seed(seed, samples, USER_FRAME)
        columns = zip(
            listed,
            one_for_each("regions", regions, count),
            one_for_each("flips", flips, count),
            one_for_each("samples", range(count) if samples is None else samples, count),
            strict=True,
        )
        inputs: dict[int, _core.Input] = {}
        skipped: dict[int, Error] = {}
        for index, (source, region, flip, sample) in enumerate(columns):
            draws = draws_of(region, flip, seed, sample)
            try:
                inputs[index] = self._data_of(source), draws
            except Error as error:
                skipped[index] = blame(error, source, index)
                if not skip_bad:
                    raise skipped[index] from None
        if out is not None:
            check_out(out, [data[1] for data, _ in inputs.values()])
        pool = pool_of(
            self._threads if threads is None else whole_number("threads", threads, 0, MOST_THREADS)
        )
        try:
            result = _core.run_batch(self._core, list(inputs.values()), out, pool, skip_bad, is_main_thread())
        except _core.Failure as failure:
            status, message, place = failure.args
            if place < 0:
                raise error_of(status, message) from None
            index = list(inputs)[place]
            raise blame(error_of(status, message), listed[index], index) from None
        for index, (status, message, _) in zip(inputs, result[1], strict=True):
            if status:
                skipped[index] = blame(error_of(status, message), listed[index], index)
                if not skip_bad:
                    raise skipped[index]
        if result[2]:
            self._warn(notices_of(result, [(listed[index], index) for index in inputs]), USER_FRAME)
        data = self._output(result, out, True)
        if not skip_bad:
            return data
        return Batch(data, [index for index in inputs if index not in skipped], dict(sorted(skipped.items())))

    def _seed(self, seed: SupportsIndex | None, sample: object, frame: int) -> SupportsIndex | None:
        if seed is not None or not self._is_random:
            return seed
        if not self._has_seed:
            # A DataLoader seeds this generator for each worker and epoch, and Python does after a fork.
            return random.getrandbits(64)
        if sample is None:
            if self._has_drawn:
                self._warn([SAME_DRAWS], frame + 1)
            self._has_drawn = True
        return None

    def _draws(
        self, region: object, flip: object, seed: SupportsIndex | None, sample: object
    ) -> Draws | None:
        seed = self._seed(seed, sample, USER_FRAME + 1)
        if region is None and flip is None and seed is None and sample is None:
            return None
        return draws_of(region, flip, seed, sample)

    def _run(
        self,
        source: Source,
        draws: Draws | None,
        out: np.ndarray | None = None,
        format: str | None = None,
        is_dry: bool = False,
    ) -> Result:
        try:
            data = self._data_of(source)
        except Error as error:
            raise blame(error, source) from None
        if out is not None:
            check_out(out, [data[1]])
        try:
            pool = pool_of(self._threads) if self._threads > 1 else None
            result = _core.run(self._core, [(data, draws)], out, pool, format, is_dry)
        except _core.Failure as failure:
            raise blame(error_of(*failure.args[:2]), source) from None
        if result[2] and not is_dry:
            self._warn(notices_of(result, [(source, None)]), USER_FRAME + 1)
        return result

    def _output(self, result: Result, out: np.ndarray | None, is_batch: bool) -> Output:
        tensors = result[0]
        first: Any = array_of(tensors[0]) if out is None else filled_part(out, tensors[0], is_batch)
        if self._is_model:
            first = {tensors[0][0]: first} | {tensor[0]: array_of(tensor) for tensor in tensors[1:]}
        return first  # type: ignore[no-any-return]

    def _warn(self, notices: list[str], frame: int) -> None:
        for text in () if self._quiet else notices:
            warnings.warn(text, Notice, stacklevel=frame)


@functools.lru_cache(maxsize=8)
def recent_pipeline(options: Options, device: str | None, quiet: bool) -> Pipeline[np.ndarray]:
    pipeline: Pipeline[Any] = object.__new__(Pipeline)
    pipeline._start(options, device, 1, quiet)
    return pipeline


def resize(
    source: Source,
    *,
    region: Region | None = None,
    flip: Flip | None = None,
    seed: SupportsIndex | None = None,
    sample: SupportsIndex | None = None,
    out: np.ndarray | None = None,
    device: str | None = None,
    quiet: bool = False,
    **options: Unpack[ResizeKeywords],
) -> np.ndarray:
    """Resizes one image: `Pipeline(**options)(source)`, with the last few pipelines kept for reuse."""
    if options.get("model") is not None:
        raise OptionError("a model has several outputs; use Pipeline(model=...)")
    # A file of releases may have changed since the last call.
    reads_file = options.get("releases") not in (None, "installed", "latest")
    make = recent_pipeline.__wrapped__ if reads_file else recent_pipeline
    pipeline = make(spell(options), device, quiet)
    return pipeline._output(
        pipeline._run(source, pipeline._draws(region, flip, seed, sample), out), out, False
    )
