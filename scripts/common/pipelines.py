"""The colour, geometry and value options, each beside the library calls that it stands for."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from common.libraries import Method, Target, onnx_session, reference, tensorflow_module, torch_module

# An input's name, samepix's options, and the result as anything that NumPy can convert.
FileCase = tuple[str, str, Any]

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
STATISTICS = "--mean 0.485,0.456,0.406 --std 0.229,0.224,0.225"


def color_cases(folder: Path) -> Iterator[FileCase]:
    for name in (
        "gray.png",
        "gray-alpha.png",
        "rgba.png",
        "palette.png",
        "keyed.png",
        "bilevel.png",
        "cmyk.jpg",
    ):
        image = Image.open(folder / name)
        for color, mode in {"rgb": "RGB", "rgba": "RGBA", "gray": "L"}.items():
            yield name, f"--size 70x20 --color {color}", image.convert(mode).resize((70, 20))
        yield name, "--color bgr", np.asarray(image.convert("RGB"))[..., ::-1]
        yield name, "--size 70x20 --color rgb --color-last", image.resize((70, 20)).convert("RGB")
        canvas, layer = Image.new("RGB", image.size, "#2080ff"), image.convert("RGBA")
        canvas.paste(layer, mask=layer)
        yield name, "--color rgb --background #2080ff", canvas
    yield "rgb16.png", "--color rgb", Image.open(folder / "rgb16.png")
    yield "gray16.png", "--color gray", (np.asarray(Image.open(folder / "gray16.png")) >> 8).astype(np.uint8)
    inks = Image.frombytes("CMYK", (61, 47), Image.open(folder / "rgba.png").tobytes())
    yield "rgba.png", "--size 30 --no-premultiply", inks.resize((30, 30))


def geometry_cases(folder: Path, name: str) -> Iterator[FileCase]:
    from torchvision import transforms
    from torchvision.transforms import v2

    image, bilinear = Image.open(folder / name).convert("RGB"), "--color rgb --mode bilinear"
    for width, height in ((40, 40), (50, 21), (90, 133)):
        size = f"--color rgb --size {width}x{height} --fit"
        yield name, f"{size} contain", ImageOps.contain(image, (width, height))
        yield name, f"{size} pad --background 9,8,7", ImageOps.pad(image, (width, height), color=(9, 8, 7))
        yield (
            name,
            f"{size} cover",
            transforms.CenterCrop((height, width))(ImageOps.cover(image, (width, height))),
        )
    yield name, "--color rgb --size 33x", ImageOps.contain(image, (33, 9999))
    yield name, "--color rgb --size x33", ImageOps.contain(image, (9999, 33))
    yield name, "--color rgb --scale 0.5", ImageOps.scale(image, 0.5)
    yield name, f"{bilinear} --short 30", transforms.Resize(30)(image)
    yield name, f"{bilinear} --short 30 --max-size 34", transforms.Resize(30, max_size=34)(image)
    yield name, f"{bilinear} --long 50", v2.Resize(None, max_size=50)(image)
    for crop in (20, 21, 22, 23, 35, 44):
        yield (
            name,
            f"{bilinear} --short 30 --crop {crop}",
            transforms.CenterCrop(crop)(transforms.Resize(30)(image)),
        )
    yield name, "--color rgb --crop 17x9", transforms.CenterCrop((9, 17))(image)
    yield name, "--color rgb --box 3,4,40,30", image.crop((3, 4, 40, 30))
    yield name, "--color rgb --box 3.5,4,40.25,30 --size 20", image.resize((20, 20), box=(3.5, 4, 40.25, 30))
    yield name, "--color rgb --reducing-gap 2 --size 9x7", image.resize((9, 7), reducing_gap=2)
    for width, height in ((160, 120), (80, 63), (20, 20)):
        drafted = Image.open(folder / name)
        drafted.draft(None, (width, height))
        result = drafted.convert("RGB").resize((width, height))
        yield name, f"--color rgb --draft --size {width}x{height}", result


def tensorflow_cases(folder: Path, name: str) -> Iterator[FileCase]:
    tf = tensorflow_module()
    from keras.src.legacy.backend import resize_images

    pixels, start = np.asarray(Image.open(folder / name).convert("RGB")), "--color rgb --like tf"
    for width, height in ((40, 40), (53, 21), (90, 133)):
        size = f"--size {width}x{height} --fit"
        yield (
            name,
            f"{start} {size} contain",
            tf.image.resize(pixels, (height, width), preserve_aspect_ratio=True),
        )
        yield name, f"{start} {size} pad", tf.image.resize_with_pad(pixels, height, width)
        padded = tf.compat.v1.image.resize_image_with_pad(pixels, height, width)
        yield name, f"{start}1 {size} pad", padded
        session = onnx_session(
            Method("onnx", "nearest", half_pixel_centers=True), np.uint8, False,
            keep_aspect_ratio_policy="not_larger", axes=[2, 3],
        )  # fmt: skip
        wanted = {"x": pixels.transpose(2, 0, 1)[None].copy(), "target": np.array([height, width])}
        yield name, f"--color rgb --like onnx {size} contain --layout chw", session.run(None, wanted)[0][0]
    for mode in ("nearest", "bilinear", "lanczos3"):
        last = resize_images(tf.constant(pixels[None]), 2, 3, "channels_last", mode)
        first = resize_images(tf.constant(pixels.transpose(2, 0, 1)[None]), 2, 3, "channels_first", mode)
        yield name, f"{start} --mode {mode} --scale 3x2", last[0]
        yield name, f"{start} --mode {mode} --scale 3x2 --layout chw", first[0]
    if name.endswith(".jpg"):
        yield name, "--color rgb --jpeg-dct fast", tf.io.decode_jpeg((folder / name).read_bytes(), channels=3)


def value_cases(folder: Path, name: str) -> Iterator[FileCase]:
    torch = torch_module()
    from torchvision import transforms
    from torchvision.transforms import v2

    image, resize = Image.open(folder / name).convert("RGB"), transforms.Resize((20, 30))
    to_tensor, normalize = transforms.ToTensor(), transforms.Normalize(MEAN, STD)
    start = "--color rgb --size 30x20 --mode bilinear --layout chw"
    yield name, f"{start} --range 0:1", to_tensor(resize(image))
    yield name, f"{start} --range -1:1", 2 * (to_tensor(resize(image)) - 0.5)
    yield name, f"{start} {STATISTICS}", normalize(to_tensor(resize(image)))
    yield name, f"{start} {STATISTICS} --dtype f16", normalize(to_tensor(resize(image))).half()
    start += " --like torchvision"
    yield name, f"{start} {STATISTICS} --range-first", normalize(resize(to_tensor(image)))
    yield name, f"{start} {STATISTICS} --normalize-first", resize(normalize(to_tensor(image)))
    modern = v2.Compose([v2.PILToTensor(), v2.Resize((20, 30)), v2.ToDtype(torch.float32, scale=True)])
    yield name, f"{start} --range 0:1 --reciprocal", modern(image)
    yield name, f"{start} --compute f64", resize(v2.PILToTensor()(image).double())
    cubic = reference(Method("tf", "bicubic"), np.asarray(image), Target(size=(90, 70)))
    start = "--color rgb --like tf --mode bicubic --size 90x70"
    yield name, f"{start} --dtype u8", np.rint(cubic).clip(0, 255).astype(np.uint8)
    yield name, f"{start} --clamp 10:200", cubic.clip(10, 200)


def array_cases(folder: Path) -> Iterator[FileCase]:
    torch = torch_module()
    batch, interpolate = np.load(folder / "batch.npy"), torch.nn.functional.interpolate
    result = interpolate(torch.from_numpy(batch), scale_factor=(1.7, 0.6), mode="bicubic")
    start = "--like torch --mode bicubic --input-layout chw --scale 0.6x1.7"
    yield "batch.npy", start, result
    yield "batch.npy", f"{start} --layout nhwc", result.permute(0, 2, 3, 1)
    half = np.load(folder / "f2.npy").astype(np.float32)
    yield "f2.npy", "--size 9", reference(Method("pillow", "bicubic"), half, Target(size=(9, 9)))


def pipeline_cases(folder: Path) -> Iterator[FileCase]:
    yield from color_cases(folder)
    yield from geometry_cases(folder, "photo.jpg")
    yield from tensorflow_cases(folder, "rgb.jpg")
    yield from value_cases(folder, "rgb.png")
    yield from array_cases(folder)
