"""What accelerate() makes of a transform."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from samepix import _core
from samepix._errors import InputError, OptionError, error_of
from samepix._image import expect_views, made_plain, open_lazily
from samepix._stages import Stage, longest_stage, run_all
from samepix._translation import GROUPS, Form, identity_of, members_of

PICKLE_VERSION = 1
CHANNELS = {"RGB": 3, "L": 1}
# A first step of one of these names takes the path itself.
OPENERS = {"open", "default_loader", "pil_loader", "read_image", "decode_image", "read_file", "imread"}


@dataclass
class Part:
    """Transforms in a row that run in C, or one that runs in Python."""

    transforms: list[Any]
    stage: Stage | None
    reason: str  # why the next transform is not in the stage


def name_of(transform: Any) -> str:
    return str(getattr(transform, "__name__", type(transform).__name__))


def with_faster_members(holder: Any, strict: bool) -> tuple[Any, dict[str, Transform]]:
    """A copy of an object in which each transform that it holds is accelerated, and those by their names."""
    members: dict[str, Transform] = {}

    def faster(name: str, value: Any) -> Any:
        if type(value) in (list, tuple) or type(value).__name__ == "ModuleList":
            count = len(members)
            items = [faster(f"{name}[{index}]", item) for index, item in enumerate(value)]
            return value if len(members) == count else tuple(items) if type(value) is tuple else items
        if not identity_of(value)[0] or not callable(value):
            return value
        members[name] = Transform(value, strict, is_inner=True)
        return members[name]

    settings = getattr(holder, "__dict__", {})
    changed = {name: faster(name, value) for name, value in (settings | settings.get("_modules", {})).items()}
    if not members:
        return holder, members
    vars(twin := copy.copy(holder)).update(changed)
    return twin, members


class Transform:
    """Gives what `original` gives, from the same draws. Printing it says which steps run in C."""

    __slots__ = (
        "original",
        "_strict",
        "_is_inner",
        "_transforms",
        "_parts",
        "_members",
        "_watched",
        "_seen",
        "__weakref__",
    )

    def __init__(self, original: Any, strict: bool, is_inner: bool = False) -> None:
        self.original, self._strict, self._is_inner = original, strict, is_inner
        self._build()

    def _build(self) -> None:
        self._watched: list[dict[str, Any]] = []
        self._seen: list[dict[str, Any]] = []
        self._parts: dict[tuple[int, int], Part] = {}
        self._members: dict[int, dict[str, Transform]] = {}
        self._transforms = list(self._flattened(self.original))
        if not identity_of(self.original)[0]:
            self._watch(self.original)
            self._transforms[0], self._members[0] = with_faster_members(self.original, self._strict)
        for position, part in self._usual_parts():
            if self._strict and not part.stage and not self._members.get(position):
                raise OptionError(f"{name_of(part.transforms[0])} cannot run in C: {part.reason}")

    def _watch(self, thing: Any) -> None:
        """Training code may change a setting between epochs."""
        settings = getattr(thing, "__dict__", {})
        self._watched.append(settings)
        self._seen.append(
            {
                name: value.copy() if isinstance(value, list | dict) else value
                for name, value in settings.items()
            }
        )

    def _flattened(self, transform: Any) -> Iterator[Any]:
        if identity_of(transform)[1] != "Compose":
            yield transform
            return
        self._watch(transform)
        for member in members_of(transform):
            yield from self._flattened(member)

    def _part_at(self, position: int, channels: int) -> Part:
        """`channels` is 0 for anything but a Pillow image in RGB or grey."""
        transforms = self._transforms[position:]
        stage, things, reason = None, list[Any](), "it does not get a Pillow image in RGB or grey"
        if channels:
            stage, things, reason = longest_stage(transforms, Form("pillow", channels))
        if not stage and channels and identity_of(transforms[0])[1] in GROUPS:
            things = [transforms[0]]
            transforms[0], self._members[position] = with_faster_members(transforms[0], False)
            if self._strict:
                raise OptionError(f"{name_of(transforms[0])} cannot run in C: {reason}")
        for thing in things:
            self._watch(thing)
        part = self._parts[position, channels] = Part(
            stage.transforms if stage else transforms[:1], stage, reason
        )
        return part

    def _usual_parts(self) -> Iterator[tuple[int, Part]]:
        """For a photo, if the steps in Python keep its form."""
        position, channels, reason = 0, 3, ""
        while position < len(self._transforms):
            part = self._parts.get((position, channels)) or self._part_at(position, channels)
            yield (
                position,
                Part(part.transforms, part.stage, part.reason if channels or not reason else reason),
            )
            position, reason = position + len(part.transforms), part.reason if part.stage else ""
            if part.stage:
                channels = part.stage.end.channels if part.stage.end.kind == "pillow" else 0

    def _is_current(self) -> bool:
        try:
            return self._watched == self._seen
        except (RuntimeError, ValueError):  # arrays, which differ at least in identity
            return False

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        if not self._is_current():
            self._build()
        value = inputs[0] if len(inputs) == 1 and not keywords else None
        is_file = isinstance(value, str | bytes | bytearray | memoryview | os.PathLike)
        if (
            is_file
            and not self._is_inner
            and not any(name_of(first) in OPENERS for first in self._transforms[:1])
        ):
            value = open_lazily(value)
        elif not isinstance(value, Image.Image):
            if self._strict:
                raise InputError("only one path, file's bytes or Pillow image can run in C")
            return self.original(*inputs, **keywords)
        if self._members.get(0) and len(self._transforms) == 1:
            expect_views(value)
        position = 0
        while position < len(self._transforms):
            channels = CHANNELS.get(value.mode, 0) if isinstance(value, Image.Image) else 0
            part = self._parts.get((position, channels)) or self._part_at(position, channels)
            value = self._run(part, value, position)
            position += len(part.transforms)
        return value if self._is_inner else made_plain(value)

    def _run(self, part: Part, value: Any, position: int) -> Any:
        if part.stage:
            try:
                return part.stage(value)
            except _core.Failure as failure:
                if self._strict:
                    raise error_of(*failure.args[:2]) from None
        elif self._strict and not self._members.get(position):
            raise InputError(f"{name_of(part.transforms[0])} cannot run in C: {part.reason}")
        return run_all(part.transforms, value)

    def _only_stage(self) -> Stage | None:
        if not self._is_current():
            self._build()
        stages = [part.stage for _, part in self._usual_parts()]
        return stages[0] if len(stages) == 1 else None

    @property
    def options(self) -> _core.Options | None:
        """Of the one recipe that does it all, as the C API takes them; None if a step is in Python."""
        stage = self._only_stage()
        return stage.options("hwc" if stage.end.kind == "pillow" else "chw") if stage else None

    def save_recipe(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `--recipe`, `Pipeline(recipe=...)` or the C API. All steps must run in C."""
        if (options := self.options) is None:
            raise OptionError(f"a recipe holds only steps that run in C, and this is {self!r}")
        try:
            Path(path).write_bytes(_core.recipe_file(options))
        except _core.Failure as failure:
            raise error_of(*failure.args[:2]) from None

    def _lines(self) -> Iterator[str]:
        for position, part in self._usual_parts():
            members = self._members.get(position, {}) if not part.stage else {}
            for transform in part.transforms:
                yield (
                    f"C       {name_of(transform)}"
                    if part.stage
                    else f"Python  {name_of(transform)}: {part.reason}"
                )
            for name, member in members.items():
                yield f"        .{name}:"
                yield from (f"            {line}" for line in member._lines())

    def __repr__(self) -> str:
        if not self._is_current():
            self._build()
        return "".join(["samepix.accelerate(\n", *(f"    {line}\n" for line in self._lines()), ")"])

    def __getattr__(self, name: str) -> Any:
        if name in Transform.__slots__ or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.original, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Transform.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self.original, name, value)

    def __getstate__(self) -> tuple[int, Any, bool, bool]:
        return PICKLE_VERSION, self.original, self._strict, self._is_inner

    # It checks itself again at its first use, against the libraries of that process.
    def __setstate__(self, state: tuple[int, Any, bool, bool]) -> None:
        if state[0] > PICKLE_VERSION:
            raise OptionError("this transform was pickled by a newer samepix")
        _, self.original, self._strict, self._is_inner = state
        self._watched, self._seen = [], [{}]
