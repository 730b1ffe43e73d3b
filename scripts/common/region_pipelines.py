"""Regions, flips, masks and buckets, each beside the library calls that it stands for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from common.libraries import tensorflow_module, torch_module
from common.pipelines import MEAN, STATISTICS, STD, FileCase

# The last two reach outside the image.
REGIONS = [(0, 0, 30, 20), (17, 9, 46, 45), (33, 31, 34, 32), (-7, -3, 20, 25), (40, 30, 700, 45)]


def region_cases(folder: Path, name: str) -> Iterator[FileCase]:
    torch_module()
    from torchvision.transforms import functional
    from torchvision.transforms.v2 import functional as modern

    image = Image.open(folder / name).convert("RGB")
    for left, top, right, bottom in REGIONS:
        start = f"--color rgb --region={left},{top},{right},{bottom} --size 24x19"
        where = (top, left, bottom - top, right - left, [19, 24])
        small = functional.resized_crop(image, *where)
        yield name, f"{start} --mode bilinear", small
        yield name, f"{start} --mode bilinear --flip v", functional.vflip(small)
        tensor = functional.normalize(functional.to_tensor(functional.hflip(small)), MEAN, STD)
        yield name, f"{start} --mode bilinear --flip h {STATISTICS} --layout chw", tensor
        planes = modern.resized_crop(modern.pil_to_tensor(image), *where)
        yield name, f"{start} --like torchvision --layout chw", planes
    upright = ImageOps.exif_transpose(Image.open(folder / name)).convert("RGB")
    yield (
        name,
        "--color rgb --exif apply --region 3,5,30,40 --flip h",
        ImageOps.mirror(upright.crop((3, 5, 30, 40))),
    )


def size_cases(folder: Path, name: str) -> Iterator[FileCase]:
    from torchvision import transforms

    image = Image.open(folder / name).convert("RGB")
    # transformers starts at (35 - 32) // 2, and torchvision at 2.
    yield (
        name,
        "--color rgb --size 35 --crop 32 --crop-offset floor",
        image.resize((35, 35)).crop((1, 1, 33, 33)),
    )
    yield name, "--color rgb --size 37x50 --multiple-of 16", image.resize((32, 48))
    wide = image.width > image.height
    bucket = (40, 32) if wide else (32, 40)
    covered = transforms.CenterCrop(bucket[::-1])(ImageOps.cover(image, bucket))
    yield name, "--color rgb --buckets 90x20,40x32,32x40,20x90", covered


def mask_cases(folder: Path) -> Iterator[FileCase]:
    import cv2

    torch, tf = torch_module(), tensorflow_module()
    for name in ("palette.png", "gray.png", "gray16.png"):
        image = Image.open(folder / name)
        labels, start = np.array(image), "--mask --size 23x90"
        yield name, start, image.resize((23, 90), Image.Resampling.NEAREST)
        yield (
            name,
            f"{start} --like opencv",
            cv2.resize(labels, (23, 90), interpolation=cv2.INTER_NEAREST_EXACT),
        )
        batch = torch.from_numpy(labels.astype(np.float32))[None, None]
        exact = torch.nn.functional.interpolate(batch, (90, 23), mode="nearest-exact")[0, 0]
        yield name, f"{start} --like torch --mode bilinear", exact.numpy().astype(labels.dtype)
        yield name, f"{start} --like torchvision --dtype i64", exact.long()
        aligned = tf.raw_ops.ResizeNearestNeighbor(
            images=labels[None, ..., None], size=(90, 23), align_corners=True
        )
        yield name, f"{start} --like torch --mode bilinear --align-corners", aligned[0]
        padded = ImageOps.pad(image, (40, 40), Image.Resampling.NEAREST, color=255)
        yield name, "--mask --size 40 --fit pad --fill 255 --mean 0.5 --color rgb", padded


def step_cases(folder: Path) -> Iterator[FileCase]:
    for name in ("photo.jpg", "rotated.jpg", "progressive.jpg", "palette.png"):
        yield from region_cases(folder, name)
    yield from size_cases(folder, "photo.jpg")
    yield from mask_cases(folder)
