"""samepix.accelerate for the image processors of transformers.

A call runs in C only if its settings, its kinds of image, their listing and their size have each been held
against the real class. Each is checked once, when it is first met.
"""

from __future__ import annotations

import base64
import copy
import functools
import inspect
import io
import itertools
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from PIL import Image, ImageOps

from samepix._errors import Error, InputError, OptionError
from samepix._pipeline import Pipeline
from samepix._processor_images import (
    FILE,
    PILLOW_RGB,
    Fetched,
    Kind,
    Listing,
    Taken,
    are_pairs,
    holds_image,
    is_file,
    map_images,
    plain_file,
    sample_of,
    take,
    unlist,
)
from samepix._processor_outputs import Form, are_same

# Widths and heights: enlarged, wide, tall, and past the limits of most models.
SIZES = ((37, 29), (640, 201), (301, 450), (1500, 1101))
MOST_PLANS = 64
# These change no pixel, or are dealt with here.
CALL_ONLY = {"return_tensors", "input_data_format", "data_format", "disable_grouping", "device"}
# A class has folded these into its other settings by the time that it works.
OLDER_KEYS = {"max_size", "use_square_size", "image_size", "rescale", "pad_and_return_pixel_mask"}
OLDER_KEYS |= {"norm_mean", "norm_std", "processor_class", "_processor_class", "auto_map"}
TAKE_PAIRS = ("SuperGlue", "LightGlue", "EfficientLoFTR")


def is_image_processor(value: object) -> bool:
    module = sys.modules.get("transformers.image_processing_utils")
    return module is not None and isinstance(value, module.BaseImageProcessor)


def library_class(processor: Any) -> type:
    """Its class in transformers, unless other code could take that class's place for some input."""
    for holder in processor, *type(processor).__mro__[:-1]:
        for name, member in vars(holder).items():
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and not function.__module__.startswith(
                ("transformers.", "typing")
            ):
                raise OptionError(f"{name}() is code from {function.__module__}, not from transformers")
    return next(each for each in type(processor).__mro__ if each.__module__.startswith("transformers."))


def is_timm(processor: Any) -> bool:
    return hasattr(processor, "val_transforms")


def load_file(processor: Any, file: Any) -> Any:
    """As the processor loads a path, or as timm does, which ignores EXIF."""
    file = os.fspath(file) if isinstance(file, os.PathLike) else file
    if hasattr(processor, "backend"):
        return processor.fetch_images(file if isinstance(file, str) else base64.b64encode(file).decode())
    if is_timm(processor):
        return Image.open(file if isinstance(file, str) else io.BytesIO(file)).convert("RGB")
    if isinstance(file, str):
        return sys.modules["transformers.image_utils"].load_image(file)
    return ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGB")


def run_real(processor: Any, images: Any, *arguments: Any, **keywords: Any) -> Any:
    """A string is left for the class to load, or to refuse."""

    def loaded(image: Any) -> Any:
        if isinstance(image, Fetched) and image.taken:
            return load_file(processor, image.taken.source)
        return load_file(processor, image) if is_file(image) and not isinstance(image, str) else image

    return processor.preprocess(map_images(loaded, images), *arguments, **keywords)


def takes_pairs(processor: Any) -> bool:
    return any(each.__name__.startswith(TAKE_PAIRS) for each in type(processor).__mro__)


def least_call(processor: Any, image: Any) -> list[list[Any]]:
    """A listing that every class takes."""
    return [[image, image] if takes_pairs(processor) else [image]]


def plain_value(value: Any) -> Any:
    if hasattr(value, "shortest_edge"):
        return {side: length for side, length in vars(value).items() if length is not None}
    if isinstance(value, Mapping):
        return {key: plain_value(each) for key, each in value.items()}
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return [plain_value(each) for each in value]
    if isinstance(value, np.generic):
        return value.item()
    if type(value).__name__ == "InterpolationMode":
        return Image.Resampling[value.name.removesuffix("_EXACT")]
    return value if value is None or isinstance(value, str | int | float) else repr(value)


class Settled(Exception):
    """Carries the settings out of the real class, once it has merged its own with those of a call."""


def settings_of(processor: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    def stop(*_: Any, **settled: Any) -> None:
        raise Settled(settled)

    settings = {key: value for key, value in vars(processor).items() if key not in OLDER_KEYS}
    spy = copy.copy(processor)
    spy._preprocess = stop
    try:
        spy.preprocess(least_call(processor, sample_of(PILLOW_RGB, *SIZES[0])), **keywords)
    except Settled as settled:
        found = settled.args[0]
        if found.keys() & {"size", "interpolation"} and found.keys() & {"return_tensors", "do_split_image"}:
            settings |= {key: value for key, value in found.items() if key not in OLDER_KEYS}
            settings["resample"] = settings.pop("interpolation", settings.get("resample"))
            if getattr(settings.get("size"), "shortest_edge", None):
                settings = {key: value for key, value in settings.items() if not key.endswith("_pixels")}
            return settings
    except Exception:
        pass
    if given := [key for key, value in keywords.items() if value is not None and key not in CALL_ONLY]:
        raise OptionError(f"the class does not tell what {given[0]} in a call comes to")
    return settings


def model_of(processor: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    name = library_class(processor).__name__
    if not is_timm(processor):
        settings: dict[str, Any] = plain_value(settings_of(processor, keywords))
        return settings | {"image_processor_type": name}
    usual = sys.modules["timm.data"].create_transform(**processor.data_config)
    if repr(usual) != repr(processor.val_transforms):
        raise OptionError("val_transforms are not those of data_config")
    return {"pretrained_cfg": plain_value(processor.data_config)}


def torch_threads() -> int:
    """0, for all CPUs, without torch."""
    return sys.modules["torch"].get_num_threads() if "torch" in sys.modules else 0


class CarefulPipeline(Pipeline[dict[str, np.ndarray]]):
    """Where a result depends on the CPU, samepix gives AVX2's, and a check could pass by luck."""

    def _warn(self, notices: list[str], frame: int) -> None:
        for text in notices:
            if "depends on the CPU" in text and cpu_capability() != "AVX2":
                raise InputError(text)


def cpu_capability() -> str | None:
    return sys.modules["torch"].backends.cpu.get_cpu_capability() if "torch" in sys.modules else None


class Plan:
    """The pipelines for one set of a processor's settings, and what they have been checked on."""

    def __init__(self, processor: Any, keywords: Mapping[str, Any]) -> None:
        self.processor, self.keywords = copy.deepcopy(processor), dict(keywords)
        self.faults: dict[object, str | None] = {}
        self.forms: dict[Listing, Form] = {}
        self.takes_pairs = takes_pairs(processor)
        self.checked_pixels = max(width * height for width, height in SIZES)
        self.pipelines: dict[bool, CarefulPipeline] = {}

    def start(self) -> None:
        if self.keywords.get("device") is not None:
            raise OptionError("the call names a device")
        model = model_of(self.processor, self.keywords)
        name = model.get("image_processor_type", "")
        is_fast = getattr(self.processor, "backend", None) == "torchvision" or name.endswith("Fast")
        for is_turned in True, False:
            self.pipelines[is_turned] = CarefulPipeline(
                model=model,
                model_backend="torchvision" if is_fast else "pil",
                input_layout="hwc",
                exif=None if is_turned else "ignore",
                torch_threads="many" if is_fast and torch_threads() > 1 else None,
            )

    def compute(self, images: list[Taken]) -> dict[str, np.ndarray]:
        has_file = any(image.kind == FILE for image in images)
        sources = [image.source if has_file else image.file or image.source for image in images]
        return self.pipelines[has_file].batch(sources, threads=torch_threads())

    def take(self, image: Any) -> Taken:
        load = functools.partial(load_file, self.processor)
        return take(
            image,
            load,
            self.keywords.get("input_data_format") or vars(self.processor).get("input_data_format"),
        )

    def compare(self, images: Any) -> bool:
        """Raises if the outputs differ. False if samepix refuses these images, which then say nothing."""
        listing, flat = unlist(images)
        try:
            arrays = self.compute([self.take(image) for image in flat])
        except InputError:
            return False
        try:
            theirs = run_real(self.processor, images, **self.keywords)
            form = Form(theirs)
            if len(form.moulds) > len(self.forms.setdefault(listing, form).moulds):
                self.forms[listing] = form
            is_same = are_same(self.forms[listing].fill(arrays), theirs)
        except Exception as error:
            raise OptionError(f"the check against the real class failed: {error!r}") from None
        if not is_same:
            raise OptionError("the real class gives other outputs")
        return True

    def compare_some(self, calls: list[Any]) -> None:
        if not [call for call in calls if self.compare(call)]:
            raise InputError("samepix does not take such images with these settings")

    def check_settings(self) -> None:
        self.start()
        self.compare_some([least_call(self.processor, sample_of(PILLOW_RGB, *size)) for size in SIZES])

    def check_strings(self) -> None:
        url = "data:image/jpeg;base64," + base64.b64encode(sample_of(FILE, *SIZES[1])).decode()
        self.compare_some([least_call(self.processor, url)])

    def check_call(self, kinds: frozenset[Kind], listing: Listing) -> None:
        """With images of one size and of several, since classes join those differently."""
        calls = []
        for kind, sizes in itertools.product(kinds, (SIZES[1:2], SIZES[2::-1])):
            images = (sample_of(kind, *size) for size in itertools.cycle(sizes))
            if listing.is_stacked:
                stack = np.stack if kind.holder == "numpy" else sys.modules["torch"].stack
                calls.append(stack([next(images)] * (listing.length or 1)))
            else:
                calls.append(listing.of(images))
        for first in range(0, len(calls), 2):
            self.compare_some(calls[first : first + 2])

    def check(self, checker: Callable[..., None], *arguments: object) -> None:
        key = checker.__name__, *arguments
        if key not in self.faults:
            try:
                checker(*arguments)
                self.faults[key] = None
            except Error as error:
                self.faults[key] = str(error)
        if fault := self.faults[key]:
            raise OptionError(fault)

    def run(self, images: Any) -> Any:
        self.check(self.check_settings)
        listing, flat = unlist(images)
        if not flat:
            raise InputError("there is no image")
        if self.takes_pairs and not are_pairs(images):
            raise InputError("the images are not listed in pairs")
        if any(isinstance(image, str) for image in flat):
            self.check(self.check_strings)
        taken = [self.take(image) for image in flat]
        if len({image.kind.dtype for image in taken}) > 1:
            raise InputError("the images have several types, which a class may cast to one")
        self.check(self.check_call, frozenset(image.kind for image in taken), listing)
        # A limit on the size shows only past it, so the first image of twice the area is a check too.
        if (pixels := max(image.pixels for image in taken)) > 2 * self.checked_pixels:
            try:
                self.checked_pixels = pixels if self.compare(images) else self.checked_pixels
            except OptionError as error:
                self.faults[("check_settings",)] = str(error)
                raise
        return self.forms[listing].fill(self.compute(taken))


class Accelerated:
    """Comes before the real class among the bases of a class of the same name."""

    model_input_names: list[str]
    _real_class: ClassVar[Any]
    _is_strict: ClassVar[bool]
    _fetches_lazily: ClassVar[bool]
    _plans: ClassVar[dict[str, Plan]]

    def _real(self) -> Any:
        """The same object, with the real class's code."""
        real = object.__new__(self._real_class)
        real.__dict__ = self.__dict__
        return real

    def _plan(self, keywords: Mapping[str, Any]) -> Plan:
        if keywords.get("annotations") is not None or holds_image([*vars(self).values(), *keywords.values()]):
            raise OptionError("the call has a second input")
        key = repr((vars(self), keywords, torch_threads() > 1))
        if (plan := self._plans.get(key)) is None:
            if len(self._plans) >= MOST_PLANS:
                self._plans.clear()
            plan = self._plans[key] = Plan(self._real(), keywords)
        return plan

    def preprocess(self, *arguments: Any, **keywords: Any) -> Any:
        if not arguments and "images" not in keywords:
            return self._real().preprocess(**keywords)
        images, *others = arguments or [keywords.pop("images")]
        if others and "task_inputs" in self.model_input_names and "task_inputs" not in keywords:
            names = "task_inputs", "segmentation_maps", "instance_id_to_semantic_id"
            keywords, others = keywords | dict(zip(names, others, strict=False)), others[len(names) :]
        try:
            if any(other is not None for other in others):
                raise OptionError("the call has a second input")
            return self._plan(keywords).run(images)
        except Error:
            if self._is_strict:
                raise
        return run_real(self._real(), images, *others, **keywords)

    def fetch_images(self, images: Any) -> Any:
        real = self._real()

        def fetch(image: Any) -> Any:
            if not is_file(image):
                return real.fetch_images(image)
            load = functools.partial(load_file, real)
            taken = plain_file(image) if self._fetches_lazily else None
            return Fetched(taken, load) if taken else load(image)

        return (
            [self.fetch_images(each) for each in images]
            if isinstance(images, list | tuple)
            else fetch(images)
        )

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return copy.copy, (self._real(),)

    def __copy__(self) -> Any:
        return with_class(copy.copy(self._real()), type(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return with_class(copy.deepcopy(self._real(), memo), type(self))


def with_class(processor: Any, new_class: type) -> Any:
    processor.__class__ = new_class
    return processor


def accelerate_image_processor(processor: Any, strict: bool, fetches_lazily: bool) -> Any:
    real = processor._real() if isinstance(processor, Accelerated) else processor
    members = {
        "_real_class": type(real),
        "_is_strict": strict,
        "_fetches_lazily": fetches_lazily,
        "_plans": {},
    }
    members |= {name: getattr(type(real), name) for name in ("__module__", "__qualname__", "__doc__")}
    # What reads a method's signature, as servers do to choose their keywords, sees the real one's.
    members["preprocess"] = functools.wraps(type(real).preprocess)(
        lambda *a, **k: Accelerated.preprocess(*a, **k)
    )
    fast = with_class(copy.deepcopy(real), type(type(real).__name__, (Accelerated, type(real)), members))
    plan = fast._plan({"return_tensors": "pt"} if "torch" in sys.modules else {})
    try:
        plan.check(plan.check_settings)
    except Error as error:
        if strict:
            raise OptionError(f"{type(real).__name__}: {error}") from None
    return fast


def accelerate_processor(processor: Any, strict: bool = False) -> Any:
    """Takes an image processor, or a processor that holds one, and leaves it as it is."""
    if is_image_processor(processor):
        return accelerate_image_processor(processor, strict, fetches_lazily=False)
    holder = copy.copy(processor)
    holder.image_processor = accelerate_image_processor(
        processor.image_processor, strict, fetches_lazily=True
    )
    return holder


def is_processor(value: object) -> bool:
    return is_image_processor(value) or is_image_processor(getattr(value, "image_processor", None))
