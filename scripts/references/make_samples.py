"""Stores what Pillow makes of a mask, and pycocotools' run lengths before and after."""

import json
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from common.command import ROOT
from common.preset_pipelines import packages

# For an image with EXIF orientation 6, as tests/inputs/rotated.jpg is.
OPTIONS = "--like pillow --mode bicubic --exif apply --region 3,4,40,58 --size 23x30 --crop 27x20 --flip h"


def follow(mask: Image.Image, fill: int) -> Image.Image:
    upright = mask.transpose(Image.Transpose.ROTATE_270).crop((3, 4, 40, 58))
    return ImageOps.mirror(
        ImageOps.expand(upright.resize((23, 30), Image.Resampling.NEAREST), 2, fill).crop((0, 7, 27, 27))
    )


def annotation(pixels: Any, is_packed: bool) -> dict[str, Any]:
    from pycocotools import mask

    packed = mask.encode(np.asfortranarray(pixels, np.uint8))
    edges = np.flatnonzero(np.diff(np.r_[0, pixels.ravel("F")]))
    counts = packed["counts"].decode() if is_packed else np.diff(np.r_[0, edges, pixels.size]).tolist()
    box = mask.toBbox(packed).astype(int).tolist()
    return {
        "image_id": 1,
        "segmentation": {"size": packed["size"], "counts": counts},
        "bbox": box,
        "area": int(pixels.sum()),
    }


def coco(mask: Image.Image) -> str:
    classes = np.asarray(mask)
    image = {"id": 1, "file_name": "a.jpg", "width": mask.width, "height": mask.height}
    present = [label for label in (1, 2, 3, 4) if (classes == label).any()]
    return (
        json.dumps(
            {
                "images": [image],
                "annotations": [annotation(classes == label, label != 2) for label in present],
            }
        )
        + "\n"
    )


def main() -> None:
    packages()
    folder = ROOT / "tests" / "references" / "samples"
    folder.mkdir(exist_ok=True)
    y, x = np.mgrid[0:47, 0:61]
    classes = np.select(
        [np.hypot(x - 30, y - 20) < 14, (x + 2 * y) % 31 < 4, x + y > 70, x + y < 3], [1, 2, 3, 4]
    )
    mask = Image.fromarray(classes.astype(np.uint8))
    mask.putpalette(bytes(range(0, 240, 8)))
    mask.save(folder / "mask.png")
    np.save(folder / "followed.npy", np.asarray(follow(mask, 9))[..., None])
    (folder / "options.txt").write_text(OPTIONS + "\n")
    (folder / "coco.json").write_text(coco(mask))
    (folder / "followed.json").write_text(coco(follow(mask, 0)))


if __name__ == "__main__":
    main()
