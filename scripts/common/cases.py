"""Random resize cases for each path of the registry, and the rules for judging them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from common.command import Array
from common.libraries import NUMPY_TYPES, Library, Method, Target, release_numbers

Random = np.random.Generator


@dataclass(frozen=True)
class Path:
    """One row of the conformance table."""

    method: Method
    type: str

    def label(self) -> str:
        method = self.method
        words = [
            method.mode,
            "antialias" * bool(method.antialias),
            "align-corners" * bool(method.align_corners),
        ]
        if (
            method.library in ("tf1", "onnx")
            and not method.align_corners
            and method.half_pixel_centers is not None
        ):
            words.append("half-pixel" if method.half_pixel_centers else "asymmetric")
        return " ".join(filter(None, [*words, "no-ipp" * (method.extras.get("ipp") is False), self.type]))


def paths_of(library: Library, release: str | None = None) -> Iterator[Path]:
    """Those of a release, or else of the bare name."""
    lacks_16_bits = library.name.startswith("pillow") and release_numbers(release or library.bare_release) < (
        11,
    )
    for method in library.range_of(release or library.bare_release).methods:
        with_ipp = library.name == "opencv" and method.mode in ("bilinear", "bilinear-exact", "bicubic")
        types = [name for name in library.types if not (name == "u16" and lacks_16_bits and method.antialias)]
        for variant in [method, replace(method, extras={"ipp": False})] if with_ipp else [method]:
            yield from (Path(variant, type_name) for type_name in types)


def random_axis(random: Random, long_allowed: bool) -> tuple[int, int]:
    kind = random.integers(11 if long_allowed else 9)
    small, factor = int(random.integers(1, 30)), int(random.integers(2, 6))
    a, b = (int(side) for side in random.integers(2, 120, 2))
    long = int(random.integers(300, 1500))
    fixed = [(a, a), (1, b), (a, 1), (small * factor, small), (small, small * factor)]
    return [*fixed, *[(a, b)] * 4, (941, 10) if a % 3 == 0 else (long, a % 7 + 1), (a % 4 + 1, long)][kind]


def random_sizes(random: Random) -> tuple[tuple[int, int], tuple[int, int]]:
    if random.random() < 0.1:
        width, height, factor = (int(n) for n in random.integers((1, 1, 2), (40, 40, 5)))
        return (width * factor, height * factor), (width, height)
    long_axis = random.integers(2)
    (width, new_width), (height, new_height) = (random_axis(random, axis == long_axis) for axis in range(2))
    return (width, height), (new_width, new_height)


def random_image(random: Random, size: tuple[int, int], channels: int, type_name: str) -> Array:
    shape, dtype, kind = (size[1], size[0], channels), NUMPY_TYPES[type_name], random.integers(8)
    if type_name[0] != "f":
        # Pillow's int32 arithmetic overflows near the ends of the type.
        low, high = (-(2**27), 2**27) if type_name == "i32" else (0, np.iinfo(dtype).max)  # type: ignore[type-var]
        return (
            random.choice([low, high], shape) if kind < 2 else random.integers(low, high + 1, shape)
        ).astype(dtype)
    image = (random.random(shape) if kind % 2 else random.uniform(-255, 255, shape)).astype(dtype)
    if kind == 0:
        image.flat[random.integers(image.size, size=4)] = [np.nan, np.inf, -np.inf, -0.0]
    if kind == 2:
        image *= random.random(shape) < 0.1
    return image


def random_extras(random: Random, path: Path, size: tuple[int, int]) -> dict[str, Any]:
    method, extras = path.method, dict(path.method.extras)
    if method.library.startswith("pillow"):
        if random.random() < 0.3:
            corners = np.sort(random.uniform(0, 1, (2, 2)), axis=0) * size
            corners = (
                np.array([np.floor(corners[0]), np.ceil(corners[1])]) if random.random() < 0.4 else corners
            )
            extras["box"] = tuple(float(edge) for edge in corners.flat)
        if random.random() < 0.3 and path.type != "u16":
            extras["reducing-gap"] = float(random.choice([1, 1.5, 2, 3]))
    if method.library == "onnx":
        if method.half_pixel_centers:
            extras["coordinate-mode"] = str(
                random.choice(["half-pixel", "pytorch-half-pixel", "half-pixel-symmetric"])
            )
        if method.mode == "nearest":
            extras["nearest-mode"] = str(
                random.choice(["round-prefer-floor", "round-prefer-ceil", "floor", "ceil"])
            )
        if method.mode == "bicubic":
            extras["cubic-coeff"] = float(random.choice([-0.5, -0.75]))
        if method.mode == "bicubic" or method.antialias:
            extras["exclude-outside"] = bool(random.integers(2))
    return extras


def random_torch_settings(random: Random, method: Method) -> dict[str, Any]:
    if not method.library.startswith("torch"):
        return {}
    return {
        "torch-threads": str(random.choice(["1", "many"])),
        "torch-layout": str(random.choice(["planar", "channels-last"])),
    }


def random_target(random: Random, method: Method, size: tuple[int, int], new_size: tuple[int, int]) -> Target:
    if method.library in ("torch", "opencv", "onnx") and random.random() < 0.25:
        x, y = ((new + random.uniform(0.01, 0.45)) / old for old, new in zip(size, new_size, strict=True))
        round_factors = random.random() < 0.4 and min(size) >= 4
        x, y = random.choice([0.25, 1 / 3, 0.5, 0.5, 0.7, 1, 1.5, 2], 2) if round_factors else (x, y)
        return Target(scale=(float(x), float(y)))
    return Target(size=new_size)


def is_known_defect(method: Method, image: Array, output_shape: tuple[int, ...]) -> bool:
    """Cases where the library is plainly wrong; docs/exactness.md lists them."""
    height, width = output_shape[:2]
    in_float = image.dtype != np.uint8 or method.library == "torchvision-v1" or image.shape[2] > 4
    one_column = width == 1 and height not in (1, image.shape[0])
    if method.library.startswith("torch") and method.mode.startswith(("bi", "lanczos")):
        if (height, width, image.shape[2]) == (1, 1, 3) and not in_float:
            return True
        return one_column and in_float and (bool(method.antialias) or image.dtype == np.uint8)
    return False


def goes_to_ipp(method: Method) -> bool:
    return (
        method.library == "opencv" and method.mode.startswith("bi") and bool(method.extras.get("ipp", True))
    )


def may_differ(method: Method, image: Array, target: Target, output_shape: tuple[int, ...]) -> bool:
    """Cases that docs/exactness.md lists as close but not identical."""
    if method.library == "torch":
        return method.mode == "area" and output_shape[:2] == (1, 1)
    if method.library != "opencv" or not method.mode.startswith(("bi", "lanczos")):
        return False
    with_ipp = goes_to_ipp(method)
    if with_ipp and method.mode == "bicubic":
        return True
    if image.dtype != np.float32:
        return False
    negative_zero = bool(np.signbit(image[image == 0]).any())
    return negative_zero or (with_ipp and (target.scale is not None or bool(np.isinf(image).any())))


def canonical(array: Array) -> Array:
    """With samepix's one NaN for every NaN. A NaN's sign and payload depend on the processor."""
    return np.where(np.isnan(array), array.dtype.type(np.nan), array) if array.dtype.kind == "f" else array
