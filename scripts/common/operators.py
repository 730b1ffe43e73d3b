"""The tensor operators, as the real libraries compute them and as samepix is asked for them."""

import io
import pickle
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from common.command import ENVIRONMENT, ROOT, Array, samepix
from common.libraries import Method, Target, reference, tensorflow_module, torch_module


def saved(arguments: Sequence[object], folder: Path) -> list[object]:
    """The arguments, with each array replaced by the name of a file that holds it."""
    words = list(arguments)
    for index, word in enumerate(words):
        if isinstance(word, np.ndarray):
            words[index] = folder / f"{index}.npy"
            np.save(folder / f"{index}.npy", word)
    return words


def computed(arguments: Sequence[object]) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        result: Array = np.load(io.BytesIO(samepix(saved(arguments, Path(folder)))))
    return result


def relative_error(ours: Array, theirs: Array) -> float:
    """As a share of the largest expected value."""
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype or not np.isfinite(ours).all():
        return np.inf
    return float(np.abs(ours.astype(np.float64) - theirs).max()) / max(float(np.abs(theirs).max()), 1e-30)


def torch_resize(method: Method, images: Any, target: Target) -> Any:
    if method.library != "torch":
        from torchvision import transforms
        from torchvision.transforms import v2

        module = transforms if method.library == "torchvision-v1" else v2
        mode = transforms.InterpolationMode(method.mode.removesuffix("3"))
        return module.Resize(target.sides()[::-1], mode, antialias=method.antialias is not False)(images)
    return torch_module().nn.functional.interpolate(
        images,
        size=target.size and target.size[::-1],
        scale_factor=target.scale and target.scale[::-1],
        mode=method.mode.removesuffix("3"),
        align_corners=None if method.mode in ("nearest", "nearest-exact", "area") else method.align_corners,
        antialias=bool(method.antialias),
    )


def tf_resize(method: Method, images: Any, target: Target) -> Any:
    tf = tensorflow_module()
    if method.library == "tf":
        return tf.image.resize(images, target.sides()[::-1], method.mode, antialias=bool(method.antialias))
    name = "NearestNeighbor" if method.mode == "nearest" else method.mode.capitalize()
    return getattr(tf.raw_ops, f"Resize{name}")(
        images=images,
        size=target.sides()[::-1],
        align_corners=method.align_corners,
        half_pixel_centers=method.half_pixel_centers,
    )


def has_autograd(method: Method) -> bool:
    return method.library.startswith("torch") or (method.library.startswith("tf") and method.mode != "area")


def resize_gradient(method: Method, gradient: Array, size: tuple[int, int], target: Target) -> Array:
    """The framework's own gradient for an input of `size`. Both arrays are NHWC."""
    shape = (len(gradient), size[1], size[0], gradient.shape[3])
    if method.library.startswith("tf"):
        tf = tensorflow_module()
        images = tf.zeros(shape)
        with tf.GradientTape() as tape:
            tape.watch(images)
            result = tf_resize(method, images, target)
        return np.asarray(tape.gradient(result, images, tf.constant(gradient)))
    planes = (
        torch_module()
        .from_numpy(np.zeros(shape, gradient.dtype).transpose(0, 3, 1, 2).copy())
        .requires_grad_()
    )
    torch_resize(method, planes, target).backward(
        torch_module().from_numpy(gradient.transpose(0, 3, 1, 2).copy())
    )
    return np.ascontiguousarray(planes.grad.permute(0, 2, 3, 1))


def transposed_forward(method: Method, gradient: Array, size: tuple[int, int], target: Target) -> Array:
    """The same gradient from the framework's forward pass, whose weights show in its response to lines."""
    width, height = size

    def response(line: Array) -> Array:
        return reference(method, np.broadcast_to(line, (height, width, 1)).astype(gradient.dtype), target)

    across = np.array([response(line[:, None])[0, :, 0] for line in np.eye(width)], np.float64)
    down = np.array([response(line[:, None, None])[:, 0, 0] for line in np.eye(height)], np.float64)
    result: Array = np.einsum("yi,xj,nijc->nyxc", down, across, gradient, optimize=True)
    return result.astype(gradient.dtype)


@cache
def mmcv_worker() -> "subprocess.Popen[bytes] | None":
    """None where mmcv cannot be installed."""
    found = subprocess.run(
        [ROOT / "scripts" / "mmcv_environment.sh"], stdout=subprocess.PIPE, text=True, check=False
    )
    if found.returncode:
        return None
    command = [found.stdout.strip(), "-W", "ignore", "-m", "common.mmcv_worker"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT)


@dataclass(frozen=True)
class Pooling:
    size: tuple[int, int]
    scale: float = 1
    samples: int = 0
    aligned: bool = False
    clockwise: bool = False

    def arguments(self) -> list[object]:
        flags = ["--aligned"] * self.aligned + ["--clockwise"] * self.clockwise
        return [
            "--size",
            f"{self.size[0]}x{self.size[1]}",
            "--spatial-scale",
            self.scale,
            "--samples",
            self.samples,
            *flags,
        ]

    def with_torchvision(self, features: Any, boxes: Array) -> Any:
        from torchvision.ops import roi_align

        return roi_align(
            features,
            torch_module().from_numpy(boxes),
            self.size[::-1],
            self.scale,
            self.samples,
            self.aligned,
        )

    def reference(self, images: Array, boxes: Array, gradient: Array) -> tuple[Array, Array]:
        """The result and the input's gradient, from torchvision or, for rotated boxes, mmcv."""
        if boxes.shape[1] == 5:
            features = torch_module().tensor(images, requires_grad=True)
            pooled = self.with_torchvision(features, boxes)
            pooled.backward(torch_module().from_numpy(gradient))
            return pooled.detach().numpy(), features.grad.numpy()
        worker = mmcv_worker()
        assert worker and worker.stdin and worker.stdout, "mmcv is not installed"
        pickle.dump(
            (
                images,
                boxes,
                gradient,
                (self.size[::-1], self.scale, self.samples, self.aligned, self.clockwise),
            ),
            worker.stdin,
        )
        worker.stdin.flush()
        answer: tuple[Array, Array] = pickle.load(worker.stdout)
        return answer


def random_boxes(
    random: np.random.Generator, count: int, shape: Sequence[int], rotated: bool, largest: float = 1
) -> Array:
    """Boxes in pixels for an NCHW `shape`. Some reach outside it; `largest` is a share of its sides."""
    sides = np.array([shape[3], shape[2]])
    centres, sizes = (
        random.uniform(-0.1, 1.1, (count, 2)) * sides,
        random.uniform(0, largest, (count, 2)) * sides,
    )
    rest = (
        [centres, sizes, random.uniform(-7, 7, (count, 1))]
        if rotated
        else [centres - sizes / 2, centres + sizes / 2]
    )
    return np.hstack([random.integers(shape[0], size=(count, 1)), *rest])


@dataclass(frozen=True)
class Convolution:
    stride: tuple[int, ...]
    pad: tuple[int, ...]
    dilation: tuple[int, ...]
    output_padding: tuple[int, ...]
    groups: int = 1

    def arguments(self) -> list[object]:
        lists = {
            "stride": self.stride,
            "pad": self.pad,
            "dilation": self.dilation,
            "output-padding": self.output_padding,
        }
        return [
            *(f"--{name}={','.join(map(str, values))}" for name, values in lists.items()),
            "--groups",
            self.groups,
        ]

    def reference(self, images: Array, weights: Array, bias: Array | None) -> Array:
        torch = torch_module()
        function = getattr(torch.nn.functional, f"conv_transpose{images.ndim - 2}d")
        tensors = [None if array is None else torch.from_numpy(array) for array in (images, weights, bias)]
        return np.asarray(
            function(*tensors, self.stride, self.pad, self.output_padding, self.groups, self.dilation)
        )

    def covering_all(self, images: Array, weights: Array, bias: Array | None) -> Array:
        """torch has no cover_all, which only leaves out the last stride - 1 outputs of each axis."""
        whole = self.reference(images, weights, bias)
        kept = [
            slice(max(length - stride + 1, 0))
            for length, stride in zip(whole.shape[2:], self.stride, strict=True)
        ]
        return np.ascontiguousarray(whole[(slice(None), slice(None), *kept)])
