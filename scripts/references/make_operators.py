"""Stores results of torch, torchvision, TensorFlow and mmcv for the tests of the tensor operators.

Each line of cases.txt is an expected file, a tolerance, and the arguments that must give that file.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from common.command import ROOT, Array
from common.libraries import Method, Target
from common.operators import Convolution, Pooling, random_boxes, resize_gradient

FOLDER = ROOT / "tests" / "references" / "operators"
RANDOM = np.random.default_rng(8)


def stored(name: str, array: Array) -> str:
    np.save(FOLDER / name, array)
    return f"{name}.npy"


def noise(shape: Sequence[int], dtype: type = np.float32) -> Array:
    return RANDOM.standard_normal(shape).astype(dtype)


def line(name: str, expected: Array, tolerance: float, *arguments: object) -> str:
    return " ".join(map(str, [stored(name, expected), tolerance, *arguments]))


def gradient_lines() -> Iterator[str]:
    nearest = [Method("tf1", "nearest", None, aligned, False) for aligned in (False, True)]
    others = [
        Method("tf1", "bilinear", None, True, False),
        Method("tf", "bicubic"),
        Method("tf", "lanczos3", True),
        Method("torch", "area"),
        Method("torch", "bilinear", False, False),
        Method("torch", "bicubic", False, True),
        Method("torch", "bicubic", True, False),
    ]
    # The first four are the shapes of TensorFlow's own tests.
    for name, size, shape, methods in [
        ("a", (6, 4), (1, 8, 16, 3), nearest + others),
        ("b", (6, 4), (1, 2, 3, 1), nearest[:1]),
        ("c", (2, 2), (1, 4, 6, 1), nearest[:1]),
        ("d", (2, 2), (1, 3, 3, 1), nearest[:1]),
        ("e", (17, 5), (2, 7, 4, 2), others[2:]),
    ]:
        gradient = noise(shape)
        words = ["grad", stored(f"grad-{name}", gradient), "--input-size", f"{size[0]}x{size[1]}"]
        for number, method in enumerate(methods):
            expected = resize_gradient(method, gradient, size, Target((shape[2], shape[1])))
            yield line(f"grad-{name}-{number}", expected, 1e-5, *words, *method.arguments())
    method, target, gradient = (
        Method("torch", "bilinear", False, False),
        Target(scale=(1.7, 1.7)),
        noise((1, 8, 11, 2), float),
    )
    expected = resize_gradient(method, gradient, (7, 5), target).transpose(0, 3, 1, 2).copy()
    planes = stored("grad-planes", gradient.transpose(0, 3, 1, 2).copy())
    yield line(
        "grad-planes-0",
        expected,
        1e-13,
        "grad",
        planes,
        "--input-size 7x5 --input-layout chw",
        *method.arguments(),
        *target.arguments(),
    )


def roi_lines() -> Iterator[str]:
    images, gradient = noise((2, 5, 6, 7)), noise((6, 5, 2, 3))
    features, upstream = stored("features", images), stored("pooled-gradient", gradient)
    for kind in ("upright", "rotated"):
        boxes = random_boxes(RANDOM, 6, images.shape, kind == "rotated").astype(np.float32)
        for number, pooling in enumerate([Pooling((3, 2)), Pooling((3, 2), 0.5, 2, True, kind == "rotated")]):
            pooled, spread = pooling.reference(images, boxes, gradient)
            words = ["roi-align", features, "--rois", stored(kind, boxes), *pooling.arguments()]
            yield line(f"{kind}-{number}", pooled, 0, *words)
            yield line(f"{kind}-{number}-gradient", spread, 0, *words, "--grad", upstream)
    picture = (
        np.asarray(Image.open(ROOT / "tests" / "inputs" / "rgb.png"), np.float32)
        .transpose(2, 0, 1)[None]
        .copy()
    )
    box = np.array([[0, 20, 15, 24, 10, np.radians(30)]], np.float32)
    crop = Pooling((12, 5), aligned=True).reference(picture, box, np.zeros((1, 3, 5, 12), np.float32))[0]
    stored("crop", np.rint(crop[0]).astype(np.uint8).transpose(1, 2, 0).copy())


def conv_lines() -> Iterator[str]:
    for dtype, tolerance, shape, kernel, settings in [
        (np.float64, 1e-13, (2, 4, 5), (4, 3, 3), Convolution((3,), (2,), (2,), (1,), 2)),
        (np.float32, 1e-5, (1, 3, 4, 3), (3, 5, 4, 4), Convolution((2, 2), (1, 1), (1, 1), (0, 0))),
        (
            np.float16,
            1e-3,
            (1, 3, 2, 3, 3),
            (3, 2, 1, 3, 2),
            Convolution((2, 1, 3), (0, 1, 1), (1, 2, 1), (1, 0, 2)),
        ),
    ]:
        name = f"conv{len(shape) - 2}"
        arrays = noise(shape, dtype), noise(kernel, dtype), noise([kernel[1] * settings.groups], dtype)
        x, w, b = (stored(f"{name}-{part}", array) for part, array in zip("xwb", arrays, strict=True))
        images, weights, bias = (array.astype(np.promote_types(dtype, np.float32)) for array in arrays)
        expected: Array = settings.reference(images, weights, bias).astype(dtype)
        words = ["conv-transpose", x, "--weight", w, "--bias", b, *settings.arguments()]
        yield line(name, expected, tolerance, *words)
        yield line(
            name,
            expected,
            tolerance,
            *words,
            "--output-padding=0 --outsize",
            ",".join(map(str, expected.shape[2:])),
        )
        if not any(settings.output_padding):
            yield line(
                f"{name}-cover",
                settings.covering_all(images, weights, bias),
                tolerance,
                *words,
                "--cover-all",
            )


def main() -> None:
    import torchvision  # noqa: F401  # It crashes if TensorFlow is loaded first.

    (FOLDER / "cases.txt").write_text(
        "".join(f"{text}\n" for text in (*gradient_lines(), *roi_lines(), *conv_lines()))
    )


if __name__ == "__main__":
    main()
