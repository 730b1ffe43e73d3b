"""samepix.Loader."""

from __future__ import annotations

import copy
import os
import random
import sys
import weakref
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from samepix import _core
from samepix._convert import SKIPPED, Paths, paths_of, warn_of
from samepix._draws import whole_number
from samepix._errors import InputError, OptionError, error_of
from samepix._options import spell
from samepix._pipeline import Pipeline, is_main_thread
from samepix._results import array_of

if TYPE_CHECKING:
    from samepix._core import Event, Options
    from samepix._keywords import ReadingKeywords

STATE_VERSION = 1
PARTS = {"masks": 1, "boxes": 2, "captions": 4, "names": 8}
FILES = 16
BOX_VALUES = 5
MOST = 2**31 - 1


def recipe_of(transform: Any) -> Options | None:
    """None if a step runs in Python."""
    if isinstance(transform, Pipeline):
        options, device, *_ = transform._settings
        return (*options, *([(b"device", device.encode())] if device else []))
    if not hasattr(transform, "save_recipe"):
        raise OptionError(
            "transform: give a samepix.Pipeline, or what samepix.accelerate() makes of a transform"
        )
    recipe: Options | None = transform.options
    return recipe


def pieces(arrays: dict[str, Any], name: str) -> list[np.ndarray]:
    values, ends = arrays.pop(name), arrays.pop(f"{name}_ends").tolist()
    return [values[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def seeded(call: Callable[[], Any], seed: int) -> Any:
    """The user's own generators are as before."""
    torch = sys.modules["torch"].default_generator
    states = torch.get_state(), random.getstate(), np.random.get_state()
    try:
        torch.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed % 2**32)
        return call()
    finally:
        torch.set_state(states[0])
        random.setstate(states[1])
        np.random.set_state(states[2])


class Loader:
    """Batches for a training loop, made ahead of it on threads: `for images, labels in loader`.

    `source` is whatever the samepix command reads, and further keywords are its options for reading, such as
    `labels="dirs"`, `masks=`, `annotations=`, `threads=` and `memory=`. A sample with no label gets -1.
    `transform` is a `Pipeline`, which gives NumPy arrays, or an accelerated transform, which gives tensors.

    `parts` adds to each batch, in the order named: "masks", stacked; "boxes", for each image an array of rows
    (class, x0, y0, x1, y1); "captions"; and "names". Classes that have only names are numbered by
    `classes` and `box_classes`, which by default are all of them, sorted.
    With buckets, each batch is of one bucket.

    Order and draws depend only on `seed`, the epoch and the rank. All get `len(loader)` batches: without
    `drop_last` a few samples come twice for that. A bad sample raises, or with `skip_bad` makes its batch
    shorter and counts in `skipped`. Samples of compressed shards are shuffled within `shuffle_buffer`.
    """

    def __init__(
        self,
        source: Paths,
        transform: Any,
        batch_size: int = 1,
        shuffle: bool = False,
        *,
        seed: int = 0,
        rank: int = 0,
        world_size: int = 1,
        drop_last: bool = False,
        skip_bad: bool = False,
        parts: Sequence[Literal["masks", "boxes", "captions", "names"]] = (),
        classes: Sequence[str] = (),
        box_classes: Sequence[str] = (),
        caption_key: str | None = None,
        pin_memory: bool = False,
        shuffle_buffer: int = 4096,
        batches_ahead: int = 2,
        quiet: bool = False,
        **options: Unpack[ReadingKeywords],
    ) -> None:
        self.transform, self.epoch, self.skipped = transform, 0, 0
        self._parts = [parts] if isinstance(parts, str) else list(parts)
        if unknown := [part for part in self._parts if part not in PARTS]:
            raise OptionError(f"parts: {unknown[0]!r} is not one of {', '.join(PARTS)}")
        for keyword, names in (("classes", classes), ("box_classes", box_classes)):
            if isinstance(names, str) or not all(isinstance(name, str) for name in names):
                raise OptionError(f"{keyword}: give a list of names")
        self._classes, self.box_classes, self._caption_key = list(classes), list(box_classes), caption_key
        self._gives_tensors = not isinstance(transform, Pipeline)
        if pin_memory and not self._gives_tensors:
            raise OptionError("pin_memory is for tensors, and a Pipeline gives NumPy arrays")
        self._pins, self._quiet = pin_memory, quiet
        # The batches of this epoch that have been given, and the one that the next iteration starts at.
        self._given = self._next = 0
        self._order = {
            "batch_size": whole_number("batch_size", batch_size, 1, MOST),
            "shuffle": bool(shuffle),
            "drop_last": bool(drop_last),
            "seed": whole_number("seed", seed, 0, 2**64 - 1),
            "world_size": whole_number("world_size", world_size, 1, MOST),
            "shuffle_buffer": whole_number("shuffle_buffer", shuffle_buffer, 1, MOST),
        }
        self._rank = whole_number("rank", rank, 0, world_size - 1)
        self._settings = skip_bad, whole_number("batches_ahead", batches_ahead, 1, MOST)
        self._paths = paths_of(source)
        self._options = spell({**options, "threads": options.get("threads") or None}, takes_releases=False)
        self._running: weakref.ref[Generator[Any, None, None]] | None = None
        self._open()

    def _listen(self, events: list[Event], *_: int) -> None:
        warn_of([] if self._quiet else events, 4)

    def _open(self) -> None:
        self._recipe, order = recipe_of(self.transform), self._order
        parts = sum({PARTS[part] for part in self._parts}) | (0 if self._recipe else FILES | PARTS["names"])
        feed = (
            *(order["batch_size"], order["shuffle"], order["drop_last"], self._settings[0], order["seed"]),
            *(self._rank, order["world_size"], parts, order["shuffle_buffer"], self._settings[1]),
            self._caption_key,
        )
        options = (*(self._recipe or spell({"color": "rgb"})), *self._options)
        try:
            classes, box_classes = (
                tuple(map(os.fsencode, names)) for names in (self._classes, self.box_classes)
            )
            opened = _core.loader(
                self._paths, options, feed, classes, box_classes, self._listen, is_main_thread()
            )
        except _core.Failure as failure:
            raise error_of(*failure.args[:2]) from None
        self._core, self._length, self.samples, self.classes, self.box_classes = opened
        # A copy in another process need not read the samples for them again.
        self._classes = [] if any(name == b"labels" for name, _ in self._options) else self.classes

    def __len__(self) -> int:
        return self._length

    def set_epoch(self, epoch: int) -> None:
        """Each epoch has its own order and draws. Without this call, one follows another that has ended."""
        if whole_number("epoch", epoch, 0, MOST) != self.epoch:
            self.epoch, self._given, self._next = epoch, 0, 0

    def state_dict(self) -> dict[str, Any]:
        """Fit for JSON, and the same on every rank."""
        place = {"version": STATE_VERSION, "epoch": self.epoch, "batch": self._given}
        return place | self._order | {"samples": self.samples}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """The next iteration goes on after the last batch that was given, and reads none before it."""
        if state["version"] > STATE_VERSION:
            raise OptionError("this state is of a newer samepix")
        for name, value in (self._order | {"samples": self.samples}).items():
            if state[name] != value:
                raise OptionError(f"the state has {name}={state[name]!r}, and this loader {value!r}")
        self._stop()
        self.epoch, self._given, self._next = state["epoch"], state["batch"], state["batch"]

    def _stop(self) -> None:
        if self._running and (running := self._running()):
            running.close()
        self._running = None

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """Ends any iteration before it."""
        self._stop()
        if self._gives_tensors and recipe_of(self.transform) != self._recipe:
            self._open()
        self._given, self._next = self._next, 0
        batches = self._batches(self.epoch)
        self._running = weakref.ref(batches)
        return batches

    def _made(self, epoch: int, first: int) -> Generator[tuple[tuple[Any, ...] | None, int], None, None]:
        """Each batch, which is None if it has no sample, and how many it has lost."""
        core, number = self._core, first
        try:
            _core.loader_start(core, epoch, first)
            while batch := _core.loader_next(core, self._listen, is_main_thread()):
                arrays, lost = {tensor[0]: array_of(tensor) for tensor in batch[0]}, batch[1]
                lost += len(arrays["labels"])
                made = self._batch(arrays, epoch, number)
                number += 1
                del batch, arrays
                yield made, lost - (len(made[1]) if made else 0)
                del made
        except _core.Failure as failure:
            raise error_of(*failure.args[:2]) from None
        finally:
            _core.loader_start(core, epoch, -1)

    def _batches(self, epoch: int) -> Generator[tuple[Any, ...], None, None]:
        """No model takes an empty batch, and no rank may fall behind, so the next one stands in for it."""
        has_ranks, due = self._order["world_size"] > 1, 0
        with closing(self._made(epoch, self._given)) as batches:
            for made, lost in batches:
                self.skipped += lost
                due += 1
                if made:
                    yield from self._give(made, due, has_ranks)
                    due = 0
                del made
        if due and has_ranks:
            with closing(self._made(epoch, 0)) as batches:
                first = next((made for made, _ in batches if made), None)
            if not first:
                raise InputError(f"rank {self._rank} has no sample that can be read in epoch {epoch}")
            yield from self._give(first, due, has_ranks)
        self.epoch, self._given = epoch + 1 if self.epoch == epoch else self.epoch, 0

    def _give(self, batch: tuple[Any, ...], places: int, repeats: bool) -> Iterator[tuple[Any, ...]]:
        for left in reversed(range(places)):
            self._given += 1
            if repeats or not left:
                yield self._pinned(copy.deepcopy(batch) if left else batch)

    def _batch(self, arrays: dict[str, Any], epoch: int, number: int) -> tuple[Any, ...] | None:
        labels = arrays.pop("labels")
        names = [] if self._recipe else ["names"]
        parts = {part: self._part(arrays, part) for part in dict.fromkeys(self._parts + names)}
        if not self._recipe:
            results = self._run_in_python(pieces(arrays, "files"), parts["names"], epoch, number)
            labels = labels[list(results)]
            parts = {part: [values[row] for row in results] for part, values in parts.items()}
        if not len(labels):
            return None
        if not self._recipe:
            images = sys.modules["torch"].utils.data.default_collate(list(results.values()))
        else:
            images = self._tensor(arrays["image"]) if "image" in arrays else arrays
        return images, self._tensor(labels), *(parts[part] for part in self._parts)

    def _part(self, arrays: dict[str, Any], name: str) -> Any:
        if name == "masks":
            return self._tensor(arrays.pop(name))
        if name == "boxes":
            return [self._tensor(boxes.reshape(-1, BOX_VALUES).copy()) for boxes in pieces(arrays, name)]
        if name == "names":
            return [os.fsdecode(bytes(text)) for text in pieces(arrays, name)]
        return [bytes(text).decode("utf-8-sig", "replace").strip() for text in pieces(arrays, name)]

    def _tensor(self, array: np.ndarray) -> Any:
        return sys.modules["torch"].from_numpy(array) if self._gives_tensors else array

    def _pinned(self, batch: tuple[Any, ...]) -> tuple[Any, ...]:
        """With no GPU there is nothing to pin for, and a script should still run."""
        torch = sys.modules["torch"] if self._pins else None
        if not torch or not torch.cuda.is_available():
            return batch
        return tuple(torch.utils.data._utils.pin_memory.pin_memory(batch))

    def _run_in_python(
        self, files: list[np.ndarray], names: list[str], epoch: int, number: int
    ) -> dict[int, Any]:
        """The results by their rows. Damage behind a file's header shows only here."""
        results = {}

        def run() -> None:
            for row, (file, name) in enumerate(zip(files, names, strict=True)):
                try:
                    results[row] = self.transform(bytes(file))
                except (OSError, InputError) as error:
                    if not self._settings[0]:
                        raise InputError(f"{name}: {error}") from error
                    self._listen([(SKIPPED, name, str(error))])

        place = repr((self._order["seed"], epoch, self._rank, number))
        seeded(run, random.Random(place).getrandbits(64))
        return results
