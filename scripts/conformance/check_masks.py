"""Compares the masks of a dataset with what each library's own nearest resize makes of them."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from common.command import IMAGES, Array, samepix
from common.drawing import scene_bytes
from common.libraries import tensorflow_module, torch_module

SIZE, CROP, FILL, REGION = (57, 44), (40, 60), 255, (5, 3, 61, 47)
ORIENTATION_TAG = 0x0112


def pillow(mask: Array) -> Any:
    return Image.fromarray(mask).resize(SIZE, Image.Resampling.NEAREST)


def torch(mask: Array, mode: str) -> Any:
    tensor = torch_module().from_numpy(mask.astype(np.float32))[None, None]
    return torch_module().nn.functional.interpolate(tensor, SIZE[::-1], mode=mode)[0, 0]


def opencv(mask: Array, mode: str) -> Any:
    import cv2

    return cv2.resize(mask.astype(np.uint16), SIZE, interpolation=getattr(cv2, mode))


def tensorflow(mask: Array) -> Any:
    return tensorflow_module().image.resize(mask.astype(np.int32)[..., None], SIZE[::-1], "nearest")[..., 0]


def tensorflow_1(mask: Array, align_corners: bool) -> Any:
    resize = tensorflow_module().compat.v1.image.resize_nearest_neighbor
    return resize(mask.astype(np.int32)[None, ..., None], SIZE[::-1], align_corners)[0, ..., 0]


# By the options for the image.
LIBRARIES: dict[str, Callable[[Array], Any]] = {
    "--like pillow --mode lanczos": pillow,
    "--like torch --mode bilinear": lambda mask: torch(mask, "nearest-exact"),
    "--like torch --mode nearest": lambda mask: torch(mask, "nearest"),
    "--like torchvision --mode bicubic": lambda mask: torch(mask, "nearest-exact"),
    "--like opencv --mode bilinear": lambda mask: opencv(mask, "INTER_NEAREST_EXACT"),
    "--like opencv --mode nearest": lambda mask: opencv(mask, "INTER_NEAREST"),
    "--like tf --mode bilinear --dtype u8": tensorflow,
    "--like tf1 --mode bilinear --dtype u8": lambda mask: tensorflow_1(mask, False),
    "--like tf1 --mode bilinear --align-corners --dtype u8": lambda mask: tensorflow_1(mask, True),
}


def make_dataset(folder: Path) -> None:
    """Every orientation, with masks of 8 bits, of 16, and with a palette."""
    random = np.random.default_rng(3)
    for name in ("images", "masks"):
        (folder / name).mkdir()
    for orientation in range(1, 9):
        width, height = 70 + 9 * orientation, 131 - 7 * orientation
        exif = Image.Exif()
        exif[ORIENTATION_TAG] = orientation
        Image.fromarray(scene_bytes(width, height)).save(folder / "images" / f"{orientation}.jpg", exif=exif)
        values = random.integers(0, 250, (height, width))
        mask = Image.fromarray(
            values.astype(np.uint16) * 200 if orientation % 3 == 0 else values.astype(np.uint8)
        )
        if orientation % 3 == 1:
            mask.putpalette(random.bytes(768))
        mask.save(folder / "masks" / f"{orientation}.png")


def expected_mask(image: Path, mask: Image.Image, resize: Callable[[Array], Any]) -> Array:
    from torchvision.transforms import functional

    mask.getexif()[ORIENTATION_TAG] = Image.open(image).getexif().get(ORIENTATION_TAG, 1)
    resized = np.asarray(resize(np.asarray(ImageOps.exif_transpose(mask).crop(REGION)))).astype(np.int32)
    result: Array = functional.center_crop(
        torch_module().from_numpy(resized - FILL), list(CROP[::-1])
    ).numpy()
    return result[:, ::-1] + FILL


def main() -> int:
    real = IMAGES / "annotated" if IMAGES and (IMAGES / "annotated").is_dir() else None
    if not real:
        print("skipped: real masks, as no folder of images was given")
    geometry = ["--exif", "apply", "--region", ",".join(map(str, REGION)), "--size", "{}x{}".format(*SIZE)]
    geometry += ["--crop", "{}x{}".format(*CROP), "--flip", "h", "--mask-fill", str(FILL)]
    geometry += ["--drawn-on", "stored"]
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_dataset(folder)
        for options, resize in LIBRARIES.items():
            same = []
            for root in filter(None, (folder, real)):
                outputs = ["-o", f"{folder}/out/", "--masks-output", folder / "small", "--overwrite"]
                samepix([root / "images", "--masks", root / "masks", *outputs, *geometry, *options.split()])
                for image in sorted((root / "images").iterdir()):
                    given, ours = (
                        Image.open(at / f"{image.stem}.png") for at in (root / "masks", folder / "small")
                    )
                    same.append(
                        (ours.mode, ours.getpalette()) == (given.mode, given.getpalette())
                        and np.array_equal(np.asarray(ours), expected_mask(image, given, resize))
                    )
            print(f"{options}: {sum(same)} of {len(same)} identical")
            failures += not all(same)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
