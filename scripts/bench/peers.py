"""How each resizer is called. Inputs are converted to its own fastest form before the clock starts."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.binding import Resize
from common import libraries
from common.command import Array
from common.libraries import Method

Size = tuple[int, int]
# What is timed, and what turns its result into an HWC array.
Timed = tuple[Callable[[], Any], Callable[[Any], Any]]


def samepix(method: Method, image: Array, size: Size, level: str = "") -> Timed:
    return Resize(method, image, size, level), np.asarray


def pillow(method: Method, image: Array, size: Size) -> Timed:
    from PIL import Image

    picture, resample = Image.fromarray(image.squeeze()).copy(), libraries.pillow_filter(method.mode)
    return lambda: picture.resize(size, resample), np.asarray


def cykooz(method: Method, image: Array, size: Size) -> Timed:
    import cykooz_resizer as fast

    kind = fast.FilterType[{"bicubic": "catmull_rom"}.get(method.mode, method.mode)]
    options, resizer = fast.ResizeOptions(fast.ResizeAlg.convolution(kind)), fast.Resizer()
    source = fast.ImageData(image.shape[1], image.shape[0], fast.PixelType.U8x3, image.tobytes())

    def resize() -> Any:
        target = fast.ImageData(*size, fast.PixelType.U8x3)
        resizer.resize(source, target, options)
        return target

    return resize, lambda result: np.frombuffer(result.get_buffer(), np.uint8).reshape(size[1], size[0], 3)


def pic_scale(method: Method, image: Array, size: Size) -> Timed:
    import pic_scale as scaler
    from PIL import Image

    picture, resample = (
        Image.fromarray(image).copy(),
        getattr(scaler.Resampling, method.mode.removesuffix("3").upper()),
    )
    return lambda: scaler.resize(picture, size, resample, workers=1), np.asarray


def torch(method: Method, image: Array, size: Size, channels_last: bool = False) -> Timed:
    module = libraries.torch_module()
    tensor = libraries.planar_tensor(image)[None]
    tensor = tensor.contiguous(memory_format=module.channels_last) if channels_last else tensor
    interpolate, mode = module.nn.functional.interpolate, method.mode.removesuffix("3")
    return (
        lambda: interpolate(tensor, size[::-1], mode=mode, antialias=bool(method.antialias)),
        lambda result: result[0].permute(1, 2, 0),
    )


def tensorflow(method: Method, image: Array, size: Size) -> Timed:
    tf = libraries.tensorflow_module()
    tensor, wanted = tf.constant(image[None]), tf.constant(size[::-1])
    if method.library == "tf1":
        name = "NearestNeighbor" if method.mode == "nearest" else method.mode.capitalize()
        operator = getattr(tf.raw_ops, f"Resize{name}")
        return lambda: operator(
            images=tensor, size=wanted, align_corners=bool(method.align_corners)
        ), lambda r: r[0]
    return lambda: tf.image.resize(
        tensor, wanted, method.mode, antialias=bool(method.antialias)
    ), lambda r: r[0]


def opencv(method: Method, image: Array, size: Size) -> Timed:
    import cv2

    cv2.setNumThreads(1)
    flag = libraries.opencv_flag(method.mode.replace("lanczos3", "lanczos4"))
    return lambda: cv2.resize(image, size, interpolation=flag), np.asarray


def onnx(method: Method, image: Array, size: Size) -> Timed:
    session = libraries.onnx_session(method, image.dtype, False)
    inputs = {
        "x": image.transpose(2, 0, 1)[None].copy(),
        "target": np.array([1, image.shape[2], *size[::-1]]),
    }
    return lambda: session.run(None, inputs), lambda result: result[0][0].transpose(1, 2, 0)


RESIZERS: dict[str, Callable[[Method, Array, Size], Timed]] = {
    "samepix": samepix,
    **{f"samepix-{level}": partial(samepix, level=level) for level in ("avx2", "avx512", "neon")},
    "pillow": pillow,
    "pillow-simd": pillow,
    "cykooz": cykooz,
    "pic-scale": pic_scale,
    "torch": torch,
    "torch-channels-last": partial(torch, channels_last=True),
    "tf": tensorflow,
    "tf1": tensorflow,
    "opencv": opencv,
    "onnx": onnx,
}


def short_side_size(width: int, height: int, side: int = 256) -> Size:
    return (side, side * height // width) if width <= height else (side * width // height, side)


def pillow_file(source: Path, target: Path) -> None:
    from PIL import Image

    with Image.open(source) as image:
        image.resize(short_side_size(*image.size), Image.Resampling.BILINEAR).save(target, quality=95)


def pillow_draft_file(source: Path, target: Path) -> None:
    from PIL import Image

    with Image.open(source) as image:
        size = short_side_size(*image.size)
        drafted = image.draft(None, size)
        assert drafted
        image.resize(size, Image.Resampling.BILINEAR, drafted[1]).save(target, quality=95)


def opencv_file(source: Path, target: Path) -> None:
    import cv2

    cv2.setNumThreads(1)
    image = cv2.imread(str(source), cv2.IMREAD_UNCHANGED)
    assert image is not None
    cv2.imwrite(
        str(target), cv2.resize(image, short_side_size(*image.shape[1::-1]), interpolation=cv2.INTER_AREA)
    )


@cache
def imagenet_transform() -> Any:
    libraries.torch_module()
    from torchvision import transforms

    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
    steps.append(transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    return transforms.Compose(steps)


def imagenet_tensor(source: Path) -> Array:
    from PIL import Image

    return np.asarray(imagenet_transform()(Image.open(source).convert("RGB")))


def convert_files(name: str, sources: list[Path], folder: Path) -> None:
    if name.startswith("torchvision"):
        with open(folder / "tensor.raw" if name == "torchvision" else "/dev/null", "wb") as file:
            for source in sources:
                file.write(imagenet_tensor(source).data)
        return
    convert = {"opencv": opencv_file, "pillow-draft": pillow_draft_file}.get(name, pillow_file)
    for source in sources:
        convert(source, folder / source.name)
