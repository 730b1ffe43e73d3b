"""Arrays of the rarer types, and what each library makes of them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from common.command import Array

Size = tuple[int, int]
TYPES = ("i1", "i2", "u2", "u4", "f8")


def drawn(dtype: str, shape: tuple[int, int, int], seed: int) -> Array:
    """Well inside the range, as Pillow and torchvision wrap what leaves it. Pillow has 31 bits for u4."""
    random = np.random.default_rng(seed)
    if dtype == "f8":
        return random.random(shape) * 1000 - 300
    low, high = max(np.iinfo(dtype).min, 0), min(np.iinfo(dtype).max, 2**31 - 1)
    low, high = (-high // 2, high // 2) if dtype == "i2" else (low + high // 4, high - high // 4)
    return random.integers(low, high, shape).astype(dtype)


def by_opencv(mode: str, array: Array, size: Size) -> Array:
    import cv2

    cv2.ipp.setUseIPP(False)
    flag = getattr(cv2, "INTER_" + mode.removeprefix("bi").upper().replace("-", "_"))
    return np.atleast_3d(cv2.resize(array, size, interpolation=flag))


def by_pillow(mode: str, array: Array, size: Size) -> Array:
    from PIL import Image

    planes = [Image.fromarray(array[..., channel].copy()) for channel in range(array.shape[2])]
    resized = [np.asarray(plane.resize(size, Image.Resampling[mode.upper()])) for plane in planes]
    return np.dstack(resized).astype(array.dtype)


def by_torchvision(mode: str, array: Array, size: Size) -> Array:
    import torch
    from torchvision.transforms import v2

    torch.set_num_threads(1)
    resize = v2.Resize(size[::-1], v2.InterpolationMode(mode))
    return np.asarray(resize(torch.from_numpy(array.transpose(2, 0, 1).copy())).permute(1, 2, 0))


def by_onnx(mode: str, array: Array, size: Size) -> Array:
    import onnx
    import onnxruntime

    feeds = {"x": array.transpose(2, 0, 1)[None].copy(), "sizes": np.array([1, array.shape[2], *size[::-1]])}
    x, sizes, y = (
        onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(like.dtype), None)
        for name, like in [*feeds.items(), ("y", array)]
    )
    node = onnx.helper.make_node("Resize", ["x", "", "", "sizes"], ["y"], mode=mode.removeprefix("bi"))
    graph = onnx.helper.make_graph([node], "resize", [x, sizes], [y])
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 19)], ir_version=9)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return np.asarray(session.run(None, feeds)[0][0].transpose(1, 2, 0))


def methods() -> Iterator[tuple[str, str, Callable[[Array, Size], Array]]]:
    """A type, samepix's options, and the library's call, for each filter that takes the type."""
    for dtype in TYPES:
        filters = {"i1": [], "u4": []}.get(dtype, ["bilinear", "bicubic", "area", "lanczos4"])
        for mode in filters + ["bilinear-exact"] * (dtype != "u4"):
            yield dtype, f"--like opencv --no-ipp --mode {mode}", partial(by_opencv, mode)
        for mode in ("bilinear", "bicubic"):
            yield dtype, f"--like pillow --mode {mode}", partial(by_pillow, mode)
            yield dtype, f"--like torchvision --mode {mode}", partial(by_torchvision, mode)
    yield "i1", "--like onnx --mode bilinear --no-antialias", partial(by_onnx, "bilinear")
