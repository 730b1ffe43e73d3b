"""Calls the real library for any path in samepix's registry. Each framework is imported on first use."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from common.command import Array, samepix

NUMPY_TYPES = {"u8": np.uint8, "u16": np.uint16, "i32": np.int32, "f32": np.float32, "f64": np.float64}


@dataclass(frozen=True)
class Method:
    """A flag is None where the library ignores it. `extras` are its own options, by samepix's names."""

    library: str
    mode: str
    antialias: bool | None = None
    align_corners: bool | None = None
    half_pixel_centers: bool | None = None
    extras: dict[str, Any] = field(default_factory=dict)

    def arguments(self) -> list[str]:
        flags = {
            "antialias": self.antialias,
            "align-corners": self.align_corners,
            "half-pixel-centers": self.half_pixel_centers,
        }
        words = ["--like", self.library, "--mode", self.mode]
        for name, value in (flags | self.extras).items():
            if isinstance(value, bool):
                words.append(f"--{name}" if value else f"--no-{name}")
            elif value is not None:
                words += [f"--{name}", ",".join(map(repr, value)) if isinstance(value, tuple) else str(value)]
        return words


@dataclass(frozen=True)
class Target:
    """A size or scale factors, width first."""

    size: tuple[int, int] | None = None
    scale: tuple[float, float] | None = None

    def arguments(self) -> list[str]:
        x, y = self.size or self.scale or (0, 0)
        return ["--size" if self.size else "--scale", f"{x!r}x{y!r}"]

    def sides(self) -> tuple[int, int]:
        assert self.size, "this library takes no scale factor"
        return self.size


def release_numbers(release: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", release)[:3])


@dataclass(frozen=True)
class Range:
    """Releases that have the same methods and give the same pixels."""

    name: str
    releases: list[str]
    methods: list[Method]


@dataclass(frozen=True)
class Library:
    """`version` is the newest release that samepix knows."""

    name: str
    version: str
    types: list[str]
    packages: list[str]
    replaces: str | None
    ranges: list[Range]

    def installed(self) -> str | None:
        for package in self.packages:
            with suppress(metadata.PackageNotFoundError):
                return metadata.version(package)
        return None

    @property
    def bare_release(self) -> str:
        return self.installed() or self.version

    @property
    def methods(self) -> list[Method]:
        return self.range_of(self.bare_release).methods

    def range_of(self, release: str) -> Range:
        """For a release that samepix does not know, the range whose rules it gets."""
        minor = release_numbers(release)[:2]
        return [each for each in self.ranges if release_numbers(each.releases[0])[:2] <= minor][-1]


@cache
def all_libraries() -> list[Library]:
    def methods(name: str, entry: Any) -> list[Method]:
        return [Method(name, **variant) for variant in entry["variants"]]

    return [
        Library(
            name := entry["library"],
            entry["library_version"],
            entry["types"],
            entry["packages"],
            entry["replaces"],
            [Range(each["range"], each["releases"], methods(name, each)) for each in entry["ranges"]],
        )
        for entry in json.loads(samepix(["libraries", "--json"]))["libraries"]
        # MATLAB has no package to call. tests/matlab.bats has its published output.
        if entry["packages"]
    ]


def registry() -> list[Library]:
    """The libraries that one environment can hold together."""
    return [library for library in all_libraries() if not library.replaces]


def choose_avx2_where_it_matters() -> None:
    """The pixels of these releases depend on the CPU, and samepix gives AVX2's. Call it before they load."""
    installed = {each.name: release_numbers(each.installed() or "") for each in all_libraries()}
    if () < installed["torchvision"] < (0, 24):
        os.environ["ATEN_CPU_CAPABILITY"] = "avx2"
    if installed["opencv"] >= (4, 14):
        os.environ["OPENCV_IPP"] = "avx2"


@cache
def torch_module() -> Any:
    import torch

    torch.set_num_threads(1)
    return torch


@cache
def tensorflow_module() -> Any:
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    return tf


def pillow_filter(mode: str) -> Any:
    from PIL import Image

    # Before 9.1 the filters are constants of the module.
    return getattr(
        getattr(Image, "Resampling", Image), "LANCZOS" if mode.startswith("lanczos") else mode.upper()
    )


def with_pillow(method: Method, image: Array, target: Target) -> Array:
    from PIL import Image, ImageOps

    def resize(pixels: Array) -> Array:
        picture, resample = Image.fromarray(pixels), pillow_filter(method.mode)
        if target.scale:
            return np.asarray(ImageOps.scale(picture, target.scale[0], resample))
        box, gap = method.extras.get("box"), method.extras.get("reducing-gap")
        return np.asarray(picture.resize(target.sides(), resample, box, gap))

    if image.dtype == np.uint8 and 2 <= image.shape[2] <= 4:
        return resize(image)
    return np.dstack([resize(image[..., channel]) for channel in range(image.shape[2])])


def planar_tensor(image: Array) -> Any:
    return torch_module().from_numpy(image.transpose(2, 0, 1).copy())


@contextmanager
def torch_input(method: Method, image: Array) -> Iterator[Any]:
    """A CHW tensor, with the layout and while torch has the threads that the method's extras name."""
    torch = torch_module()
    torch.set_num_threads(2 if method.extras.get("torch-threads") == "many" else 1)
    try:
        if method.extras.get("torch-layout") == "channels-last":
            yield torch.from_numpy(image.copy()).permute(2, 0, 1)
        else:
            yield planar_tensor(image)
    finally:
        torch.set_num_threads(1)


def with_torch(method: Method, image: Array, target: Target) -> Array:
    if method.mode == "area" and image.dtype == np.uint8:
        image = image.astype(np.float32)
    filtered = method.mode not in ("nearest", "nearest-exact", "area", "inter-area")
    with torch_input(method, image) as tensor:
        batch = tensor[None]
        if method.extras.get("torch-layout") == "channels-last":
            batch = tensor.permute(1, 2, 0)[None].permute(0, 3, 1, 2)
        result = torch_module().nn.functional.interpolate(
            batch,
            size=target.size and target.size[::-1],
            scale_factor=target.scale and target.scale[::-1],
            mode=method.mode.removesuffix("3"),
            align_corners=method.align_corners if filtered else None,
            antialias=bool(method.antialias),
        )
    return np.asarray(result[0].permute(1, 2, 0))


def with_torchvision(method: Method, image: Array, target: Target) -> Array:
    from torchvision import transforms
    from torchvision.transforms import v2

    mode = transforms.InterpolationMode(method.mode.removesuffix("3"))
    module = transforms if method.library == "torchvision-v1" else v2
    resize = module.Resize(target.sides()[::-1], mode, antialias=method.antialias is not False)
    with torch_input(method, image) as tensor:
        return np.asarray(resize(tensor).permute(1, 2, 0))


def with_tf(method: Method, image: Array, target: Target) -> Array:
    resize = tensorflow_module().image.resize
    return np.asarray(resize(image, target.sides()[::-1], method.mode, antialias=bool(method.antialias)))


def with_tf1(method: Method, image: Array, target: Target) -> Array:
    name = "NearestNeighbor" if method.mode == "nearest" else method.mode.capitalize()
    flags = {"align_corners": method.align_corners}
    if method.mode != "area":
        flags["half_pixel_centers"] = method.half_pixel_centers
    operator = getattr(tensorflow_module().raw_ops, f"Resize{name}")
    return np.asarray(operator(images=image[None], size=target.sides()[::-1], **flags))[0]


def opencv_flag(mode: str) -> int:
    import cv2

    return int(getattr(cv2, "INTER_" + mode.removeprefix("bi").replace("-", "_").upper()))


def with_opencv(method: Method, image: Array, target: Target) -> Array:
    import cv2

    cv2.setNumThreads(1)
    cv2.ipp.setUseIPP(method.extras.get("ipp", True))
    fx, fy = target.scale or (0, 0)
    return np.atleast_3d(cv2.resize(image, target.size, fx=fx, fy=fy, interpolation=opencv_flag(method.mode)))


def onnx_session(method: Method, dtype: Any, by_scale: bool, **attributes: Any) -> Any:
    """A model with inputs `x` (NCHW) and `target` (sizes or scales)."""
    import onnxruntime
    from onnx import TensorProto, helper

    by_flags = (
        "align-corners"
        if method.align_corners
        else "half-pixel"
        if method.half_pixel_centers
        else "asymmetric"
    )
    node = helper.make_node(
        "Resize",
        ["x", "", "target"] if by_scale else ["x", "", "", "target"],
        ["y"],
        mode=method.mode.removeprefix("bi"),
        antialias=int(bool(method.antialias)),
        coordinate_transformation_mode=method.extras.get("coordinate-mode", by_flags).replace("-", "_"),
        nearest_mode=method.extras.get("nearest-mode", "round-prefer-floor").replace("-", "_"),
        cubic_coeff_a=float(method.extras.get("cubic-coeff", -0.75)),
        exclude_outside=int(method.extras.get("exclude-outside", False)),
        **attributes,
    )
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    inputs = [
        helper.make_tensor_value_info("x", element, None),
        helper.make_tensor_value_info("target", TensorProto.FLOAT if by_scale else TensorProto.INT64, None),
    ]
    graph = helper.make_graph([node], "resize", inputs, [helper.make_tensor_value_info("y", element, None)])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def with_onnx(method: Method, image: Array, target: Target) -> Array:
    if method.mode == "bicubic" and not method.antialias:
        image = image.astype(np.float32)
    wanted = (
        np.array([1, 1, *target.scale[::-1]], np.float32)
        if target.scale
        else np.array([1, image.shape[2], *target.sides()[::-1]], np.int64)
    )
    session = onnx_session(method, image.dtype, target.scale is not None)
    (result,) = session.run(None, {"x": image.transpose(2, 0, 1)[None].copy(), "target": wanted})
    return np.asarray(result[0].transpose(1, 2, 0))


CALLERS: dict[str, Callable[[Method, Array, Target], Array]] = {
    "pillow": with_pillow,
    "pillow-simd": with_pillow,
    "torch": with_torch,
    "torchvision": with_torchvision,
    "torchvision-v1": with_torchvision,
    "tf": with_tf,
    "tf1": with_tf1,
    "opencv": with_opencv,
    "onnx": with_onnx,
}


def reference(method: Method, image: Array, target: Target) -> Array:
    """The real library's result for an HWC array, as HWC. With no path for uint8, it gets float32."""
    return np.ascontiguousarray(CALLERS[method.library](method, image, target))
