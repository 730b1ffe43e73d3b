"""Annotates a white patch on a black image, and asks each format's usual reader where it has gone."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from common.command import Array, samepix

SIZE = WIDTH, HEIGHT = 200, 120
BOX = LEFT, TOP, RIGHT, BOTTOM = 30, 20, 110, 80
SIDES = [LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP]
CORNERS = [[LEFT, TOP], [RIGHT, TOP], [RIGHT, BOTTOM], [LEFT, BOTTOM]]
# This object lies where the crop removes it, and is not painted.
EDGE = [2, 2, 10, 10]
GEOMETRIES = [
    "--size 100x90",
    "--size 160 --fit pad",
    "--crop 100",
    "--long 100 --flip h",
    "--scale 2 --format jpeg",
    "--step random-rotation:degrees=10:10",
]
Found = tuple[Any, Any]  # the image as the reader gives it, and the patch's corners in its pixels


def paint(path: Path, colour: tuple[int, int, int] = (255, 255, 255)) -> None:
    image = Image.new("RGB", SIZE)
    image.paste(colour, BOX)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def write(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def convert(root: Path, options: str) -> Path:
    output = root.with_name("out")
    samepix([root, "-o", f"{output}/", *options.split()])
    return output


def corners_of(sides: Any) -> Array:
    return np.r_[sides[:2], np.add(sides[:2], sides[2:])]


def around(points: Any) -> Array:
    return np.r_[np.min(points, axis=0), np.max(points, axis=0)]


def voc(root: Path, options: str) -> Found:
    from torchvision.datasets import VOCDetection

    folder = root / "VOCdevkit" / "VOC2012"
    paint(folder / "JPEGImages" / "a.jpg")
    box = "".join(
        f"<{name}>{at}</{name}>" for name, at in zip(("xmin", "ymin", "xmax", "ymax"), BOX, strict=True)
    )
    size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height></size>"
    write(
        folder / "Annotations" / "a.xml",
        f"<annotation><filename>a.jpg</filename>{size}<object><bndbox>{box}</bndbox></object></annotation>",
    )
    write(folder / "ImageSets" / "Main" / "train.txt", "a\n")
    image, target = VOCDetection(convert(root, options))[0]
    found = target["annotation"]
    assert image.size == (int(found["size"]["width"]), int(found["size"]["height"]))
    return image, [int(at) for at in found["object"][0]["bndbox"].values()]


def labelme(root: Path, options: str) -> Found:
    from labelme._label_file import read_label_file

    paint(root / "a.png")
    shape: dict[str, Any] = {
        "label": "a",
        "points": CORNERS[::2],
        "group_id": None,
        "shape_type": "rectangle",
        "flags": {},
    }
    file = {"version": "5.5.0", "flags": {}, "shapes": [shape], "imagePath": "a.png", "imageData": "AAAA"}
    write(root / "a.json", file | {"imageHeight": HEIGHT, "imageWidth": WIDTH})
    found = read_label_file(str(convert(root, options) / "a.json"))
    return Image.open(io.BytesIO(found.image_data)), around(found.shapes[0]["points"])


def cvat(root: Path, options: str) -> Found:
    from datumaro import Dataset

    paint(root / "images" / "a.png")
    meta = "<meta><task><labels><label><name>a</name></label></labels></task></meta>"
    points = ";".join(f"{x},{y}" for x, y in CORNERS)
    image = (
        f'<image id="0" name="a.png" width="{WIDTH}" height="{HEIGHT}"><polygon label="a" points="{points}"/>'
    )
    write(root / "annotations.xml", f"<annotations><version>1.1</version>{meta}{image}</image></annotations>")
    (item,) = Dataset.import_from(str(convert(root, options)), "cvat")
    assert item.media.size == item.media.data.shape[:2]
    return item.media.data, around(np.reshape(item.annotations[0].points, (-1, 2)))


def image_folder(root: Path, options: str) -> Any:
    from datasets import load_dataset

    paint(root / "train" / "a.png")
    folder = convert(root, options)
    (row,) = load_dataset("imagefolder", data_dir=str(folder), cache_dir=str(folder.with_name("cache")))[
        "train"
    ]
    return row


def metadata_lines(root: Path, options: str) -> Found:
    objects = {"bbox": [EDGE, SIDES], "category": [1, 2]}
    write(root / "train" / "metadata.jsonl", {"file_name": "a.png", "objects": objects})
    row = image_folder(root, options)
    assert row["objects"]["category"] == ([2] if "crop" in options else [1, 2])
    return row["image"], corners_of(row["objects"]["bbox"][-1])


def metadata_table(root: Path, options: str) -> Found:
    write(root / "train" / "metadata.csv", f'file_name,text,bbox\na.png,"one, ""two""","{SIDES}"\n')
    row = image_folder(root, options)
    assert row["text"] == 'one, "two"'
    return row["image"], corners_of(json.loads(row["bbox"]))


def parquet(root: Path, options: str) -> Found:
    """The dataset has only its image's path. It goes through a file, and then the package's command."""
    import datasets
    from samepix import convert as convert_table

    paint(root / "a.png")
    columns = {"image": [str(root / "a.png")], "label": [1], "objects": [{"bbox": [[15.0, 2, 1, 1], SIDES]}]}
    table = datasets.Dataset.from_dict(columns).cast_column("image", datasets.Image())
    convert_table(table.cast_column("label", datasets.ClassLabel(names=["a", "b"])), root / "in.parquet")
    words = [str(root / "in.parquet"), "-o", str(root / "out.parquet"), "-q", *options.split()]
    subprocess.run([sys.executable, "-m", "samepix", *words], check=True)
    loaded = datasets.load_dataset("parquet", data_files=words[2], cache_dir=str(root / "cache"))["train"]
    assert loaded.features["label"].int2str(loaded[0]["label"]) == "b"
    return loaded[0]["image"], corners_of(loaded[0]["objects"]["bbox"][-1])


def record(root: Path, options: str) -> Found:
    import tensorflow as tf

    paint(root / "a.png")
    names = [f"image/object/bbox/{side}" for side in ("xmin", "ymin", "xmax", "ymax")]
    example = tf.train.Example()
    feature = example.features.feature
    feature["image/encoded"].bytes_list.value.append((root / "a.png").read_bytes())
    feature["image/object/class/text"].bytes_list.value.extend([b"edge", b"patch"])
    for name, *sides, length in zip(names, corners_of(EDGE), BOX, SIZE * 2, strict=True):
        feature[name].float_list.value.extend(side / length for side in sides)
    with tf.io.TFRecordWriter(str(root / "in.tfrecord")) as writer:
        writer.write(example.SerializeToString())
    samepix(
        [
            root / "in.tfrecord",
            "-o",
            root / "out.tfrecord",
            *options.replace("--format", "--image-format").split(),
        ]
    )
    (written,) = tf.data.TFRecordDataset(str(root / "out.tfrecord"))
    feature = tf.train.Example.FromString(written.numpy()).features.feature
    assert len(feature["image/object/class/text"].bytes_list.value) == len(feature[names[0]].float_list.value)
    image = tf.io.decode_image(feature["image/encoded"].bytes_list.value[0]).numpy()
    return image, np.multiply([feature[name].float_list.value[-1] for name in names], image.shape[1::-1] * 2)


def read_coco(root: Path, options: str, annotation: dict[str, Any]) -> tuple[Path, Any, Any]:
    from pycocotools.coco import COCO

    paint(root / "images" / "a.png")
    image = {"id": 1, "file_name": "a.png", "width": WIDTH, "height": HEIGHT}
    entry = {"id": 1, "image_id": 1, "category_id": 1} | annotation
    write(root / "set.json", {"images": [image], "annotations": [entry], "categories": [{"id": 1}]})
    folder = convert(root, options)
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO(folder / "set.json")
    return folder, Image.open(folder / "images" / coco.imgs[1]["file_name"]), coco.anns[1]


def whole_body(root: Path, options: str) -> Found:
    hands = {"lefthand_box": SIDES, "righthand_box": [0, 0, 0, 0]}
    _, image, found = read_coco(root, options, {"bbox": SIDES, "face_box": SIDES} | hands)
    assert found["face_box"] == found["righthand_box" if "flip" in options else "lefthand_box"]
    return image, corners_of(found["face_box"])


def turned_box(root: Path, options: str) -> Found:
    import cv2

    lying = [40, 10, 60, 80]
    _, image, found = read_coco(root, options, {"bbox": lying, "attributes": {"rotation": 90}})
    x, y, width, height = found["bbox"]
    return image, around(
        cv2.boxPoints(((x + width / 2, y + height / 2), (width, height), found["attributes"]["rotation"]))
    )


def run_lengths(root: Path, options: str) -> Found:
    from pycocotools import mask

    paint(root / "masks" / "a.png")
    encoded = mask.encode(np.asfortranarray(np.asarray(Image.open(root / "masks" / "a.png"))[..., 0] // 255))
    shape = {"size": encoded["size"], "counts": encoded["counts"].decode()}
    folder, image, found = read_coco(root, options, {"bbox": SIDES, "segmentation": shape})
    moved = np.asarray(Image.open(folder / "masks" / "a.png"))[..., 0]
    assert np.array_equal(mask.decode(found["segmentation"]) * 255, moved)
    return image, corners_of(found["bbox"])


def panoptic(root: Path, options: str) -> Found:
    paint(root / "panoptic_val" / "a.png", (7, 1, 0))
    segment = {"id": 263, "category_id": 1, "bbox": SIDES, "area": SIDES[2] * SIDES[3]}
    folder, image, found = read_coco(root, options, {"file_name": "a.png", "segments_info": [segment]})
    ids = np.asarray(Image.open(folder / "panoptic_val" / found["file_name"]), np.int32) @ [1, 256, 65536]
    assert set(np.unique(ids)) == {0, 263}
    assert found["segments_info"][0]["area"] == (ids == 263).sum()
    return image, corners_of(found["segments_info"][0]["bbox"])


def oriented_box(root: Path, options: str) -> Found:
    from ultralytics.data import YOLODataset
    from ultralytics.data.utils import check_det_dataset

    paint(root / "train" / "images" / "a.png")
    write(root / "train" / "labels" / "a.txt", "0 " + " ".join(map(str, np.divide(CORNERS, SIZE).ravel())))
    write(root / "data.yaml", "path: /elsewhere/set\ntrain: ../train/images\nval: train/images\nnames: [a]\n")
    folder = convert(root, options)
    data = check_det_dataset(str(folder / "data.yaml"), autodownload=False)
    (label,) = YOLODataset(data["train"], data=data, task="obb", augment=False).labels
    assert Path(label["im_file"]).is_relative_to(folder) and label["segments"][0].shape == (4, 2)
    return Image.open(label["im_file"]), around(label["segments"][0] * label["shape"][::-1])


def world_file(root: Path, options: str) -> Found:
    import rasterio

    paint(root / "a.png")
    write(root / "a.pgw", "30\n2\n1\n-30\n500000\n4000000\n")
    with rasterio.open(root / "a.png") as before:
        places = [before.transform * tuple(corner) for corner in CORNERS]
    (path,) = convert(root, options).glob("a.*g")
    with rasterio.open(path) as after:
        points = np.clip([~after.transform * place for place in places], 0, (after.width, after.height))
    return Image.open(path), around(points)


READERS: list[Callable[[Path, str], Found]] = [
    *(voc, labelme, cvat, metadata_lines, metadata_table, parquet, record),
    *(whole_body, turned_box, run_lengths, panoptic, oriented_box, world_file),
]


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HF_HUB_OFFLINE="1", YOLO_OFFLINE="true", YOLO_CONFIG_DIR=home, YOLO_VERBOSE="false")
        for reader in READERS:
            errors = []
            for options in GEOMETRIES:
                with tempfile.TemporaryDirectory() as folder:
                    image, found = reader(Path(folder) / "in", options)
                    rows, columns = np.nonzero(np.asarray(image)[..., 1] > 127)
                errors.append(np.abs(around(np.c_[columns, rows]) + (0, 0, 1, 1) - found).max())
            failures += max(errors) > 1
            print(f"{reader.__name__}: off by at most {max(errors):.2f} pixels")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
