"""Moves annotations with torchvision, and compares what pycocotools and Ultralytics read from ours."""

import contextlib
import io
import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from common.command import IMAGES, Array, samepix
from common.drawing import scene_bytes
from common.libraries import torch_module
from common.preset_pipelines import packages, run_definitions

SIZES = [(200, 150), (150, 200), (161, 161), (333, 140)]
OBJECTS = 25
# Labels are rounded, so a box that ends on the edge of a crop may reach this many pixels into it.
SLIVER = 0.005
NAMES, MIRRORED = ["nose", "left_eye", "right_eye", "tail"], [0, 2, 1, 3]
Size = tuple[int, int]
failures: Counter[str] = Counter()


def expect(condition: Any, what: str) -> None:
    if not condition:
        failures[what] += 1


@dataclass(frozen=True)
class Geometry:
    options: str
    steps: Callable[[Any, Any], Any]
    mirrors: bool = False

    def apply(self, tensor: Any) -> Any:
        from torchvision.transforms.v2 import functional

        return self.steps(functional, tensor)

    def points(self, points: Array, size: Size) -> tuple[Array, Size]:
        """As boxes with no area, which torchvision moves on the edges of pixels."""
        from torchvision.tv_tensors import BoundingBoxes

        corners = np.tile(np.reshape(points, (-1, 2)), 2).astype(np.float64)
        moved = self.apply(BoundingBoxes(corners, format="XYXY", canvas_size=size[::-1], clamping_mode=None))
        return moved.numpy()[:, :2], moved.canvas_size[::-1]

    def mask(self, mask: Array) -> Array:
        result: Array = self.apply(torch_module().from_numpy(np.ascontiguousarray(mask))[None])[0].numpy()
        return result


def resize(f: Any, tensor: Any, size: list[int]) -> Any:
    from torchvision.transforms import InterpolationMode

    return f.resize(tensor, size, InterpolationMode.NEAREST_EXACT)


GEOMETRIES = [
    Geometry("--size 97x64", lambda f, x: resize(f, x, [64, 97])),
    Geometry("--short 96 --crop 64", lambda f, x: f.center_crop(resize(f, x, [96]), [64, 64])),
    Geometry("--short 60 --crop 160x48", lambda f, x: f.center_crop(resize(f, x, [60]), [48, 160])),
    Geometry(
        "--region 31,20,120,131 --size 200x150 --flip h",
        lambda f, x: f.hflip(resize(f, f.crop(x, 20, 31, 111, 89), [150, 200])),
        mirrors=True,
    ),
    Geometry("--crop 101x80 --flip v", lambda f, x: f.vflip(f.center_crop(x, [80, 101])), mirrors=True),
]


def run(geometry: Geometry, images: Path, annotations: Path, output: Path, *more: str) -> Path:
    target = output / annotations.name
    words = ["--like", "torchvision", "--mode", "bilinear", "--overwrite", *geometry.options.split(), *more]
    samepix(
        [
            images,
            "-o",
            f"{output}/images/",
            "--annotations",
            annotations,
            "--annotations-output",
            target,
            *words,
        ]
    )
    return target


def star(random: np.random.Generator, size: Size) -> Array:
    angles = np.sort(random.uniform(0, 2 * np.pi, random.integers(5, 14)))
    radii = random.uniform(0.2, 1, len(angles)) * random.uniform(12, 70)
    points = random.uniform(0.1, 0.9, 2) * size + np.c_[np.cos(angles), np.sin(angles)] * radii[:, None]
    result: Array = np.clip(points, 0, size).round(2)
    return result


def box_of(points: Array) -> Array:
    return np.r_[points.min(0), np.ptp(points, axis=0)]


def raster(polygons: list[Any], size: Size, zoom: int = 1) -> Array:
    from pycocotools import mask

    flat = [(np.ravel(polygon) * zoom).tolist() for polygon in polygons]
    result: Array = mask.decode(mask.merge(mask.frPyObjects(flat, size[1] * zoom, size[0] * zoom)))
    return result


def annotation_of(random: np.random.Generator, size: Size, kind: int) -> dict[str, Any]:
    from pycocotools import mask

    polygons = [star(random, size) for _ in range(1 + (kind == 1))]
    pixels, box = raster(polygons, size), box_of(np.vstack(polygons))
    entry: dict[str, Any] = {"category_id": 1, "bbox": box.tolist(), "area": int(pixels.sum()), "iscrowd": 0}
    if kind < 2:
        entry["segmentation"] = [polygon.ravel().tolist() for polygon in polygons]
    elif kind == 2:
        entry["segmentation"] = {"size": size[::-1], "counts": mask.encode(pixels)["counts"].decode()}
    elif kind == 3:
        edges = np.flatnonzero(np.diff(np.r_[0, pixels.ravel("F")]))
        entry["segmentation"] = {"counts": np.diff(np.r_[0, edges, pixels.size]).tolist(), "size": size[::-1]}
    else:
        points = np.c_[box[:2] + random.random((4, 2)) * box[2:], random.integers(0, 3, 4)].round(2)
        entry |= {"keypoints": (points * (points[:, 2:] > 0)).ravel().tolist(), "num_keypoints": 0}
    return entry


def make_dataset(folder: Path) -> None:
    random = np.random.default_rng(17)
    coco: dict[str, Any] = {"images": [], "annotations": [], "categories": [{"id": 1, "keypoints": NAMES}]}
    for name in ("images", "boxes", "polygons", "poses"):
        (folder / name).mkdir()
    for number, size in enumerate(SIZES):
        Image.fromarray(scene_bytes(*size)).save(folder / "images" / f"{number}.jpg")
        coco["images"].append(
            {"id": number, "file_name": f"{number}.jpg", "width": size[0], "height": size[1]}
        )
        rows: dict[str, list[Array]] = {"boxes": [], "polygons": [], "poses": []}
        for index in range(OBJECTS):
            entry = annotation_of(random, size, index % 5)
            coco["annotations"].append(entry | {"id": len(coco["annotations"]), "image_id": number})
            box = np.array(entry["bbox"])
            rows["boxes"].append(np.r_[index, (box[:2] + box[2:] / 2) / size, box[2:] / size])
            rows["polygons"].append(np.r_[index, (star(random, size) / size).ravel()])
            if "keypoints" in entry:
                points = np.reshape(entry["keypoints"], (-1, 3)) / (*size, 1)
                rows["poses"].append(np.r_[rows["boxes"][-1], points.ravel()])
        for name, lines in rows.items():
            text = "".join(" ".join(f"{value:.6g}" for value in line) + "\n" for line in lines)
            (folder / name / f"{number}.txt").write_text(text)
    random.shuffle(coco["annotations"])
    (folder / "coco.json").write_text(json.dumps(coco))


def moved_box(geometry: Geometry, box: Array, size: Size) -> Array:
    corners, canvas = geometry.points(np.r_[box[:2], box[:2] + box[2:]], size)
    return box_of(np.clip(corners, 0, canvas))


def moved_keypoints(geometry: Geometry, given: Array, size: Size) -> Array:
    points, canvas = geometry.points(given[:, :2], size)
    shown = (given[:, 2] > 0) & (points >= 0).all(1) & (points <= canvas).all(1)
    result: Array = (np.c_[points, given[:, 2]] * shown[:, None])[
        MIRRORED if geometry.mirrors else slice(None)
    ]
    return result


def check_outline(
    geometry: Geometry, given: list[Any], ours: list[Any] | None, box: Array, size: Size
) -> None:
    """pycocotools cuts the moved polygons off at the image's edge as it draws them."""
    zoom, canvas = 8, geometry.points(np.zeros(2), size)[1]
    expected = raster([geometry.points(polygon, size)[0] for polygon in given], canvas, zoom)
    if ours is None:
        expect(expected.sum() < zoom, "a polygon that shows was dropped")
        return
    expect((expected != raster(ours, canvas, zoom)).sum() < 0.01 * expected.sum() + 8 * zoom, "polygon")
    points = np.concatenate([np.reshape(polygon, (-1, 2)) for polygon in ours])
    expect(points.min() >= 0 and (points <= np.add(canvas, 1e-3)).all(), "a polygon leaves the image")
    expect(np.allclose(box, box_of(points), atol=0.01), "the box of a polygon")


def check_coco(geometry: Geometry, folder: Path) -> int:
    from pycocotools import mask
    from pycocotools.coco import COCO

    with contextlib.redirect_stdout(io.StringIO()):
        before = COCO(folder / "coco.json")
        after = COCO(run(geometry, folder / "images", folder / "coco.json", folder / "out"))
    for number, image in after.imgs.items():
        sizes = (
            Image.open(folder / "out" / "images" / image["file_name"]).size,
            geometry.points(np.zeros(2), SIZES[number])[1],
        )
        expect(all((image["width"], image["height"]) == tuple(size) for size in sizes), "an image's size")
    expect(list(after.anns) == [key for key in before.anns if key in after.anns], "the order")
    for key, given in before.anns.items():
        size, ours, shape = SIZES[given["image_id"]], after.anns.get(key), given.get("segmentation")
        if isinstance(shape, list):
            check_outline(
                geometry, shape, ours and ours["segmentation"], np.array(ours["bbox"] if ours else []), size
            )
            if ours and len(shape) == 1:
                area = after.annToMask(ours).sum()
                expect(abs(ours["area"] - area) < 0.1 * area + 12, "the area of a polygon")
        elif shape:
            pixels = geometry.mask(before.annToMask(given))
            expect(bool(ours) == pixels.any(), "a run-length mask was wrongly kept or dropped")
            if ours:
                expect(np.array_equal(after.annToMask(ours), pixels), "a run-length mask")
                expect(type(ours["segmentation"]["counts"]) is type(shape["counts"]), "the form of counts")
                expect(ours["area"] == pixels.sum(), "the area of a mask")
                expect(ours["bbox"] == mask.toBbox(after.annToRLE(ours)).tolist(), "the box of a mask")
        else:
            box = moved_box(geometry, np.array(given["bbox"]), size)
            expect(bool(ours) == box[2:].all(), "a box was wrongly kept or dropped")
            if ours:
                points = moved_keypoints(geometry, np.reshape(given["keypoints"], (-1, 3)), size)
                expect(np.allclose(ours["bbox"], box, atol=0.002), "a box")
                expect(np.allclose(ours["keypoints"], points.ravel(), atol=0.002), "keypoints")
                expect(ours["num_keypoints"] == (points[:, 2] > 0).sum(), "the number of keypoints")
    return len(before.anns)


def read_yolo(image: Path, labels: Path, keypoints: int) -> tuple[Array, Size, list[Array], Array]:
    """Boxes as class, left, top, width and height; the size; polygons; keypoints. All are in pixels."""
    scope: dict[str, Any] = {
        "np": np,
        "os": os,
        "Image": Image,
        "IMG_FORMATS": {"jpeg", "png"},
        "torch": torch_module(),
    }
    run_definitions("ultralytics/utils/ops.py", {"segments2boxes", "xyxy2xywh", "empty_like"}, scope)
    run_definitions("ultralytics/data/utils.py", {"verify_image_label", "check_image", "exif_size"}, scope)
    arguments = str(image), str(labels / f"{image.stem}.txt"), "", bool(keypoints), 100, keypoints, 3, False
    _, rows, shape, polygons, points, missing, _, _, corrupt, message = scope["verify_image_label"](arguments)
    if missing or corrupt:
        raise ValueError(f"{arguments[1]}: {message or 'missing'}")
    size, lines = shape[::-1], Path(arguments[1]).read_text().splitlines()
    if len(rows) < len(lines) and not (polygons or keypoints):
        # Boxes that both fill a crop become equal rows, which Ultralytics merges before it sorts the rest.
        rows = np.loadtxt(lines, np.float32)
    boxes = np.c_[rows[:, 0], (rows[:, 1:3] - rows[:, 3:] / 2) * size, rows[:, 3:] * size]
    return boxes, size, [polygon * size for polygon in polygons], points * (*size, 1) if keypoints else points


def check_yolo(geometry: Geometry, images: Path, labels: Path, output: Path) -> int:
    keypoints, count = len(NAMES) * (labels.name == "poses"), 0
    target = run(geometry, images, labels, output, "--keypoint-flip", str(MIRRORED))
    for image in sorted(images.iterdir()):
        boxes, size, polygons, points = read_yolo(image, labels, keypoints)
        our_boxes, _, our_polygons, our_points = read_yolo(output / "images" / image.name, target, keypoints)
        row, count = 0, count + len(boxes)
        for index, given in enumerate(boxes):
            box = moved_box(geometry, given[1:], size)
            ours = our_boxes[row] if row < len(our_boxes) and our_boxes[row, 0] == given[0] else None
            if polygons:
                is_ours = (
                    ours is not None
                    and (ours[1:3] > box[:2] - 0.01).all()
                    and (ours[1:3] + ours[3:] < box[:2] + box[2:] + 0.01).all()
                )
                check_outline(
                    geometry,
                    [polygons[index]],
                    [our_polygons[row]] if is_ours else None,
                    our_boxes[row, 1:] if is_ours else box,
                    size,
                )
                row += is_ours
            elif box[2:].min() > SLIVER:
                expect(ours is not None and np.allclose(ours[1:], box, atol=0.002), "a YOLO box")
                if keypoints and ours is not None:
                    expected = moved_keypoints(geometry, points[index], size)
                    expect(np.allclose(our_points[row], expected, atol=0.002), "YOLO keypoints")
                row += 1
        expect(row == len(our_boxes), "a YOLO object that the crop removes was kept")
    return count


def main() -> int:
    packages()
    real = IMAGES / "annotated" if IMAGES and (IMAGES / "annotated").is_dir() else None
    if not real:
        print("skipped: real annotations, as no folder of images was given")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_dataset(folder)
        sets = [(folder / "images", folder / kind) for kind in ("boxes", "polygons", "poses")]
        sets += [(real / "images", real / kind) for kind in ("labels", "polygons") if real]
        for geometry in GEOMETRIES:
            count = check_coco(geometry, folder)
            count += sum(check_yolo(geometry, images, labels, folder / "out") for images, labels in sets)
            print(f"{geometry.options}: {count} objects; wrong so far: {dict(failures) or 'none'}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
