"""Runs of transforms as one call of C, each checked against the installed libraries before it is used."""

from __future__ import annotations

import copy
import json
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from samepix import _core, _generators
from samepix._generators import torch
from samepix._image import DECODING, MODES, data_of, image_of, test_image
from samepix._options import spell
from samepix._translation import Form, Step, Translation, Unknown, need

MOST_STEPS = 36
TRIALS, TRIALS_OF_A_POLICY = 6, 60
POLICIES = {"rand-augment", "trivial-augment-wide", "auto-augment"}
DIFFERS = "the installed release gives other results than samepix"


def run_all(transforms: Sequence[Any], value: Any) -> Any:
    for transform in transforms:
        value = transform(value)
    return value


def layout_of(tensor: Any) -> str | None:
    return "chw" if tensor.is_contiguous() else "hwc" if tensor.permute(1, 2, 0).is_contiguous() else None


def least_side(steps: list[Step]) -> int:
    """Of an image that every crop, border and blur fits."""
    sides = [side for step in steps for side in step.get("padding", ())]
    for step in steps:
        size = step["size"] if step["step"] == "random-crop" else step.get("kernel-size", "0")
        sides += map(int, size.split("x"))
    return int(max([24, *sides]))


class Stage:
    """Takes a Pillow image. Making one raises Unknown unless it gives what the transforms give."""

    def __init__(self, translations: list[Translation], start: Form, must_lie_alike: bool = False) -> None:
        self.transforms = [translation.transform for translation in translations]
        self.steps = [step for translation in translations for step in translation.steps]
        self.start, self.end = start, translations[-1].form
        self.dtype = np.dtype(np.float32 if self.end.kind == "f32" else np.uint8)
        self.host = _generators.host()
        side = least_side(self.steps)
        image = test_image(side + 13, side + 5, MODES[start.channels])
        trials = TRIALS_OF_A_POLICY if any(step["step"] in POLICIES for step in self.steps) else TRIALS
        with _generators.borrowed(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                for trial in range(trials):
                    self.check(image, trial, must_lie_alike)
            except _core.Failure as failure:
                raise Unknown(str(failure.args[1]).rpartition("]: ")[2]) from None
            except Unknown:
                raise
            except Exception as error:  # whatever the library raises
                raise Unknown(f"it fails on a test image ({type(error).__name__}: {error})") from None

    def options(self, layout: str) -> _core.Options:
        recipe = json.dumps({"version": 1, "steps": self.steps})
        return spell(
            {
                "recipe": recipe,
                "layout": layout,
                "color": "rgb" if self.start.channels == 3 else None,
                **DECODING,
            }
        )

    def check(self, image: Image.Image, trial: int, must_lie_alike: bool) -> None:
        _generators.seed(trial)
        expected, draws = run_all(self.transforms, image.copy()), _generators.next_draws()
        is_tensor = self.end.kind != "pillow"
        if not trial:
            # The order of sums in later code may depend on how the tensor lies in memory.
            self.layout = (layout_of(expected) or "chw") if is_tensor else "hwc"
            self.subclass = type(expected) if is_tensor and type(expected) is not torch().Tensor else None
            self.pipeline = _core.pipeline(self.options(self.layout), None)
        _generators.seed(trial)
        made = self(image)
        need(draws == _generators.next_draws(), DIFFERS)
        if not is_tensor:
            need(
                (made.mode, made.size, made.tobytes()) == (expected.mode, expected.size, expected.tobytes()),
                DIFFERS,
            )
            return
        need(
            (type(made), made.dtype, made.shape) == (type(expected), expected.dtype, expected.shape), DIFFERS
        )
        need(made.numpy().tobytes() == expected.numpy().tobytes(), DIFFERS)
        need(
            not must_lie_alike or layout_of(expected) == layout_of(made),
            "the next step gets a view of its tensor",
        )

    def __call__(self, image: Image.Image, host: tuple[Any, ...] = ()) -> Any:
        """Raises _core.Failure, with no draw made, for an image that is left to the transforms."""
        shape, memory = _core.run_steps(self.pipeline, [(data_of(image), None)], host or self.host)
        pixels = np.ndarray(shape, self.dtype, memory)
        if self.end.kind == "pillow":
            return image_of(pixels, image)
        tensor = torch().from_numpy(pixels if self.layout == "chw" else pixels.transpose(2, 0, 1))
        return tensor.as_subclass(self.subclass) if self.subclass else tensor


class Translator:
    """Translates the transforms of one stage in turn, and checks each alone."""

    def __init__(self, start: Form) -> None:
        self.start = start
        self.conversions: list[Translation] = []  # those so far that changed the form

    def translate(self, transform: Any, form: Form) -> Translation:
        translation = Translation(transform, form, self.translate)
        if reason := _generators.obstacle():
            raise Unknown(reason)
        before = self.conversions
        Stage([*before, translation], self.start)
        # A step that is seldom met is also checked as always met.
        for chance in {"p", "probability"} & vars(transform).keys():
            if isinstance(getattr(transform, chance), float) and translation.name != "RandomApply":
                setattr(certain := copy.copy(transform), chance, 1.0)
                Stage([*before, Translation(certain, form, self.translate)], self.start)
        # Rounding to bytes would hide nearly every change in the order of a blur's sum.
        if translation.name == "GaussianBlur" and form.kind != "f32":
            library, rgb = sys.modules["torchvision.transforms"], Form("pillow", 3)
            floats = [Translation(library.PILToTensor(), rgb, self.translate)]
            floats.append(
                Translation(library.ConvertImageDtype(torch().float32), floats[0].form, self.translate)
            )
            Stage([*floats, Translation(transform, floats[1].form, self.translate)], rgb)
        return translation


def longest_stage(transforms: Sequence[Any], start: Form) -> tuple[Stage | None, list[Any], str]:
    """The stage for as many of the transforms as can be, the objects that it stands for, and why it ends."""
    translator, form, reason = Translator(start), start, ""
    translations: list[Translation] = []
    for transform in transforms:
        try:
            translation = translator.translate(transform, form)
            need(
                sum(len(one.steps) for one in [*translations, translation]) <= MOST_STEPS,
                "there are too many steps",
            )
        except Unknown as unknown:
            reason = str(unknown)
            break
        translations.append(translation)
        if translation.form != form:
            translator.conversions.append(translation)
        form = translation.form
    while translations:
        try:
            stage = Stage(translations, start, must_lie_alike=len(translations) < len(transforms))
            return stage, [part for translation in translations for part in translation.parts], reason
        except Unknown as unknown:
            reason = str(unknown)
            translations.pop()
    return None, [], reason
