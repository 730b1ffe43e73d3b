"""From the transforms of torchvision and timm to samepix's steps."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from samepix._generators import torch

Step: TypeAlias = dict[str, Any]
STYLES = {"torchvision.transforms.v2.": "v2", "torchvision.transforms.": "v1", "timm.data.": "timm"}
PILLOW_FILTERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
# What a subclass may define and still do the same.
HARMLESS = {
    "__init__",
    "__repr__",
    "extra_repr",
    "__annotations__",
    "__doc__",
    "__module__",
    "__dict__",
    "__weakref__",
    "__firstlineno__",
    "__static_attributes__",
    "get_params",
}
TIMM_UNIFORM_DEVIATION = 101


class Unknown(Exception):
    """Why a step stays in Python."""


@dataclass(frozen=True)
class Form:
    """What reaches a step."""

    kind: Literal["pillow", "u8", "f32"]
    channels: int
    is_wrapped: bool = False  # in a tv_tensors.Image


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Unknown(reason)


def identity_of(transform: Any) -> tuple[str, str]:
    """Its library's style and its class's name; or two empty texts if it is the user's own."""
    settings = getattr(transform, "__dict__", {})
    if any(callable(getattr(type(transform), name, None)) for name in settings):
        return "", ""
    if settings.get("_forward_hooks") or settings.get("_forward_pre_hooks"):
        return "", ""
    for kind in type(transform).__mro__:
        for prefix, style in STYLES.items():
            if kind.__module__.startswith(prefix):
                return style, kind.__name__
        if (kind.__module__, kind.__name__) == ("torch.nn.modules.container", "Sequential"):
            return "v1", "Compose"
        # v2 itself gives each subclass a get_params, which it never calls.
        if set(vars(kind)) - HARMLESS or (
            "get_params" in vars(kind) and not hasattr(kind, "_v1_transform_cls")
        ):
            break
    return "", ""


def members_of(transform: Any) -> list[Any]:
    return list(getattr(transform, "transforms", transform))


def filter_of(interpolation: Any) -> str:
    name = getattr(interpolation, "value", interpolation)
    return PILLOW_FILTERS[name] if isinstance(name, int) else str(name)


def numbers_of(value: Any) -> list[float] | None:
    value = value.tolist() if hasattr(value, "tolist") else value
    return (
        None
        if value is None
        else [float(x) for x in value]
        if isinstance(value, Sequence)
        else [float(value)]
    )


def sides_of(size: Any) -> str:
    height, width = (size, size) if isinstance(size, int) else size if len(size) == 2 else (*size, *size)
    return f"{width}x{height}"


def logs_of(ratio: Sequence[float]) -> list[float]:
    return torch().log(torch().tensor(ratio)).tolist()  # type: ignore[no-any-return]


class Translation:
    """The steps of one transform. Each method is named for the classes that it takes."""

    def __init__(
        self, transform: Any, form: Form, translate_member: Callable[[Any, Form], Translation]
    ) -> None:
        self.transform, self.form, self.translate_member = transform, form, translate_member
        self.style, self.name = identity_of(transform)
        self.steps: list[Step] = []
        self.parts: list[Any] = [transform]
        need(self.style, "it is not one of torchvision's or timm's own")
        need(self.name in TRANSLATORS, "samepix has no such step")
        need(
            self.style == "v2" or not form.is_wrapped or self.name in GROUPS,
            "it may unwrap a tv_tensors.Image",
        )
        try:
            TRANSLATORS[self.name](self, transform)
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise Unknown(f"samepix does not know its settings ({error})") from None

    def add(self, name: str, /, **arguments: Any) -> None:
        given = {key.replace("_", "-"): value for key, value in arguments.items() if value is not None}
        self.steps.append({"step": name, "style": self.style} | given)

    def add_gated(self, name: str, /, **arguments: Any) -> None:
        self.add(name, p=float(self.transform.p) if self.name.startswith("Random") else None, **arguments)

    def need_levels(self) -> None:
        need(self.form.kind != "f32", "it changes the colours of floats")
        if self.form.kind == "u8":
            need(self.style == "v2", "it is v1's, and changes the colours of a tensor")
            self.style = "v2-tensor"

    def need_pillow(self) -> None:
        need(self.form.kind == "pillow", "it takes a tensor here")

    def need_tensor(self, kind: str = "") -> None:
        need(
            self.form.kind != "pillow" and self.form.kind == (kind or self.form.kind),
            "it takes another type here",
        )

    def fill_of(self, fill: Any) -> list[float] | None:
        need(not isinstance(fill, dict), "its fill depends on the type of the input")
        values = numbers_of(fill)
        need(
            values is None or len(values) in (1, self.form.channels),
            "its fill has other channels than the image",
        )
        is_of_levels = all(value.is_integer() and 0 <= value <= 255 for value in values or ())
        need(is_of_levels or self.form.kind == "f32", "its fill is not whole levels")
        return values

    def method_of(self, transform: Any, interpolation: Any) -> Step:
        mode = filter_of(interpolation)
        if self.form.kind == "pillow":
            return {"like": "pillow", "interpolation": mode.removesuffix("-exact")}
        need(getattr(transform, "antialias", True) is True, "it resizes a tensor without antialiasing")
        need(mode in ("bilinear", "bicubic"), f"it resizes a tensor by {mode}")
        return {
            "like": "torchvision" if self.style == "v2" else "torchvision-v1",
            "interpolation": mode,
            "antialias": True,
        }

    def sampling_of(self, transform: Any) -> Step:
        self.need_pillow()
        return {"interpolation": filter_of(transform.interpolation), "fill": self.fill_of(transform.fill)}

    def padding_of(self, transform: Any) -> Step:
        padding = numbers_of(getattr(transform, "padding", None))
        if self.name == "RandomCrop" and self.style == "v2" and padding:
            left, right, top, bottom = padding
            padding = [left, top, right, bottom]
        return {
            "padding": padding,
            "fill": self.fill_of(transform.fill),
            "padding_mode": transform.padding_mode,
        }

    def group(self, transform: Any) -> None:
        members = [self.translate_member(member, self.form) for member in members_of(transform)]
        need(
            all(member.form == self.form for member in members), "its members change the type or the channels"
        )
        if self.name == "RandomChoice":
            self.add("random-choice", steps=len(members), weights=numbers_of(transform.p))
        elif self.name == "RandomOrder":
            self.add("random-order", steps=len(members))
        else:
            self.add_gated("compose", steps=len(members))
        for member in members:
            self.steps += member.steps or [{"step": "compose", "steps": 0}]
            self.parts += member.parts

    def to_tensor(self, transform: Any) -> None:
        self.need_pillow()
        scales = self.name in ("ToTensor", "MaybeToTensor")
        need(self.name != "ToTensor" or self.style != "timm", "samepix has no such step")
        need(
            not scales or torch().get_default_dtype() == torch().float32,
            "torch's default type is not float32",
        )
        self.form = replace(self.form, kind="f32" if scales else "u8", is_wrapped=self.name == "ToImage")
        if scales:
            self.add("range")

    def to_pure_tensor(self, transform: Any) -> None:
        self.need_tensor()
        self.form = replace(self.form, is_wrapped=False)

    def to_dtype(self, transform: Any) -> None:
        self.need_tensor()
        kind: Any = {torch().uint8: "u8", torch().float32: "f32"}.get(transform.dtype)
        need(kind in (self.form.kind, "f32"), f"it converts to {transform.dtype}")
        if kind != self.form.kind and getattr(transform, "scale", True):
            self.add("range", reciprocal=self.style == "v2")
        elif kind != self.form.kind:
            self.add("scale", factor=1)
        self.form = replace(self.form, kind=kind)

    def normalize(self, transform: Any) -> None:
        self.need_tensor("f32")
        self.add("normalize", mean=numbers_of(transform.mean), std=numbers_of(transform.std))

    def resize(self, transform: Any) -> None:
        size = [transform.size] if isinstance(transform.size, int) else transform.size
        need(transform.max_size is None or size is None or len(size) == 1, "it has two sides and a max_size")
        if size is None:
            sizing: Step = {"rule": f"long:{transform.max_size}"}
        else:
            sizing = {"size": size[0] if len(size) == 1 else sides_of(size), "max_size": transform.max_size}
        self.add("resize", **sizing, **self.method_of(transform, transform.interpolation))

    def resize_keeping_ratio(self, transform: Any) -> None:
        draws = transform.random_scale_prob > 0 or transform.random_aspect_prob > 0
        need(not draws and transform.longest in (0, 1), "it draws its size")
        rule = f"{'fit' if transform.longest else 'fill'}-by-ratio:{transform.size[1]},{transform.size[0]}"
        self.add("resize", rule=rule, **self.method_of(transform, transform.interpolation))

    def center_crop(self, transform: Any) -> None:
        need(
            getattr(transform, "padding_mode", "constant") == "constant",
            "it pads with the image's own pixels",
        )
        self.add(
            "center-crop", size=sides_of(transform.size), fill=self.fill_of(getattr(transform, "fill", None))
        )

    def pad(self, transform: Any) -> None:
        self.add("pad", **self.padding_of(transform))

    def random_crop(self, transform: Any) -> None:
        size, grows = sides_of(transform.size), bool(transform.pad_if_needed)
        self.add("random-crop", size=size, pad_if_needed=grows, **self.padding_of(transform))

    def random_resized_crop(self, transform: Any) -> None:
        draws_filter = isinstance(transform.interpolation, tuple | list)
        filters = [*map(filter_of, transform.interpolation if draws_filter else [transform.interpolation])]
        need(
            not draws_filter or filters == ["bilinear", "bicubic"],
            "it draws from other filters than timm's two",
        )
        self.add(
            "random-resized-crop",
            size=sides_of(transform.size),
            scale=numbers_of(transform.scale),
            ratio=numbers_of(transform.ratio),
            log_ratio=None if self.style == "timm" else logs_of(transform.ratio),
            random_interpolation=draws_filter,
            **self.method_of(transform, filters[0]),
        )

    def flip(self, transform: Any) -> None:
        self.add_gated("hflip" if self.name == "RandomHorizontalFlip" else "vflip")

    def color_jitter(self, transform: Any) -> None:
        self.need_levels()
        parts = {
            part: numbers_of(getattr(transform, part))
            for part in ("brightness", "contrast", "saturation", "hue")
        }
        self.add("color-jitter", **parts)

    def grayscale(self, transform: Any) -> None:
        self.need_levels()
        self.form = replace(self.form, channels=getattr(transform, "num_output_channels", self.form.channels))
        self.add_gated("grayscale", num_output_channels=self.form.channels)

    def levels(self, transform: Any) -> None:
        self.need_levels()
        name, attribute, key = LEVEL_STEPS[self.name]
        need(name != "posterize" or transform.bits > 0, "it keeps no bits")
        self.add_gated(name, **({key: float(getattr(transform, attribute))} if key else {}))

    def gaussian_blur(self, transform: Any) -> None:
        need(self.form.channels == 3, "torch blurs one channel by other code")
        self.add(
            "gaussian-blur",
            kernel_size=sides_of(transform.kernel_size[::-1]),
            sigma=numbers_of(transform.sigma),
        )

    def rotation(self, transform: Any) -> None:
        degrees, center = numbers_of(transform.degrees), numbers_of(transform.center)
        self.add(
            "random-rotation",
            degrees=degrees,
            center=center,
            expand=bool(transform.expand),
            **self.sampling_of(transform),
        )

    def affine(self, transform: Any) -> None:
        parts = {
            part: numbers_of(getattr(transform, part))
            for part in ("degrees", "translate", "scale", "shear", "center")
        }
        self.add("random-affine", **parts, **self.sampling_of(transform))

    def perspective(self, transform: Any) -> None:
        self.add_gated(
            "random-perspective",
            distortion_scale=float(transform.distortion_scale),
            **self.sampling_of(transform),
        )

    def erasing(self, transform: Any) -> None:
        self.need_tensor()
        if self.style == "timm":
            need(transform.device == "cpu", "it makes its values on another device")
            noise = "sample" if transform.per_pixel else "channel" if transform.rand_color else None
            bounds = {
                "scale": [transform.min_area, transform.max_area],
                "log_ratio": list(transform.log_aspect_ratio),
            }
            counts = {"min_count": transform.min_count, "max_count": transform.max_count}
            self.add("random-erasing", p=float(transform.probability), noise=noise, **bounds, **counts)
        else:
            noise = "sample" if transform.value is None or isinstance(transform.value, str) else None
            bounds = {
                "scale": list(transform.scale),
                "ratio": list(transform.ratio),
                "log_ratio": logs_of(transform.ratio),
            }
            self.add_gated(
                "random-erasing",
                noise=noise,
                value=None if noise else self.fill_of(transform.value),
                **bounds,
            )
        need(not noise or self.form.kind == "f32", "it puts noise in bytes")

    def shared_by_timm(self, operations: Iterable[Any]) -> Step:
        """What all its operations must have alike."""
        self.need_pillow()
        timm: Any = sys.modules["timm.data.auto_augment"]
        settings = []
        for operation in operations:
            self.parts.append(operation)
            is_own = (
                operation.aug_fn is timm.NAME_TO_OP[operation.name]
                and operation.level_fn is timm.LEVEL_TO_ARG[operation.name]
            )
            need(
                is_own and identity_of(operation) == ("timm", "AugmentOp"),
                "it has an operation of the user's own",
            )
            filters, deviation = operation.kwargs["resample"], operation.magnitude_std
            draws_filter = isinstance(filters, tuple | list)
            need(
                not draws_filter or [*map(filter_of, filters)] == ["bilinear", "bicubic"],
                "it draws from other filters",
            )
            need(
                deviation < TIMM_UNIFORM_DEVIATION - 1 or math.isinf(deviation),
                "its magnitude_std is too large",
            )
            fill = numbers_of(operation.kwargs["fillcolor"])
            need(fill and len(fill) == self.form.channels, "its fill has other channels than the image")
            settings.append(
                {
                    "interpolation": "random" if draws_filter else filter_of(filters),
                    "fill": self.fill_of(fill),
                    "magnitude_std": min(deviation, TIMM_UNIFORM_DEVIATION),
                    "magnitude_max": operation.magnitude_max or None,
                    "translate_pct": operation.hparams.get("translate_pct"),
                    "translate_const": operation.hparams.get("translate_const"),
                }
            )
        need(all(one == settings[0] for one in settings), "its operations have settings of their own")
        return settings[0]

    def rand_augment(self, transform: Any) -> None:
        if self.style != "timm":
            counts = {"num_ops": transform.num_ops, "num_magnitude_bins": transform.num_magnitude_bins}
            self.add("rand-augment", magnitude=transform.magnitude, **counts, **self.sampling_of(transform))
            return
        (chance, magnitude), *others = {(operation.prob, operation.magnitude) for operation in transform.ops}
        need(not others, "its operations have settings of their own")
        weights = numbers_of(transform.choice_weights)
        names = " ".join(
            one.name + (f"/{weights[index]!r}" if weights else "") for index, one in enumerate(transform.ops)
        )
        shared = self.shared_by_timm(transform.ops)
        self.add(
            "rand-augment",
            num_ops=transform.num_layers,
            magnitude=magnitude,
            prob=chance,
            ops=names,
            **shared,
        )

    def trivial_augment(self, transform: Any) -> None:
        self.add(
            "trivial-augment-wide",
            num_magnitude_bins=transform.num_magnitude_bins,
            **self.sampling_of(transform),
        )

    def auto_augment(self, transform: Any) -> None:
        if self.style == "timm":
            lists = [[(one.name, one.prob, one.magnitude) for one in part] for part in transform.policy]
            shared = self.shared_by_timm(one for part in transform.policy for one in part)
        else:
            lists, shared = (
                transform.policies if self.style == "v1" else transform._policies,
                self.sampling_of(transform),
            )
            need(all(len(part) == 2 for part in lists), "its policy is not of pairs")
        policy = " ".join(
            "+".join(f"{name}/{chance}/{level or 0}" for name, chance, level in part) for part in lists
        )
        self.add("auto-augment", policy=policy, **shared)


GROUPS = ("Compose", "RandomApply", "RandomChoice", "RandomOrder")
# The step, and the attribute that gives its one argument.
LEVEL_STEPS = {
    "RandomInvert": ("invert", "", ""),
    "RandomPosterize": ("posterize", "bits", "bits"),
    "RandomSolarize": ("solarize", "threshold", "threshold"),
    "RandomAdjustSharpness": ("adjust-sharpness", "sharpness_factor", "factor"),
    "RandomAutocontrast": ("autocontrast", "", ""),
    "RandomEqualize": ("equalize", "", ""),
}
TRANSLATORS: dict[str, Callable[[Translation, Any], None]] = {
    **dict.fromkeys(GROUPS, Translation.group),
    **dict.fromkeys(LEVEL_STEPS, Translation.levels),
    **dict.fromkeys(
        ("ToTensor", "MaybeToTensor", "PILToTensor", "MaybePILToTensor", "ToImage"), Translation.to_tensor
    ),
    **dict.fromkeys(("ToDtype", "ConvertImageDtype"), Translation.to_dtype),
    **dict.fromkeys(("CenterCrop", "CenterCropOrPad"), Translation.center_crop),
    **dict.fromkeys(
        ("RandomResizedCrop", "RandomResizedCropAndInterpolation"), Translation.random_resized_crop
    ),
    **dict.fromkeys(("RandomHorizontalFlip", "RandomVerticalFlip"), Translation.flip),
    **dict.fromkeys(("Grayscale", "RandomGrayscale"), Translation.grayscale),
    "ToPureTensor": Translation.to_pure_tensor,
    "Normalize": Translation.normalize,
    "Resize": Translation.resize,
    "ResizeKeepRatio": Translation.resize_keeping_ratio,
    "Pad": Translation.pad,
    "RandomCrop": Translation.random_crop,
    "ColorJitter": Translation.color_jitter,
    "GaussianBlur": Translation.gaussian_blur,
    "RandomRotation": Translation.rotation,
    "RandomAffine": Translation.affine,
    "RandomPerspective": Translation.perspective,
    "RandomErasing": Translation.erasing,
    "RandAugment": Translation.rand_augment,
    "TrivialAugmentWide": Translation.trivial_augment,
    "AutoAugment": Translation.auto_augment,
}
