"""Stores a record with boxes, as TensorFlow writes it, and a panoptic mask. Both are 40x20."""

import io

import tensorflow as tf
from PIL import Image

from common.command import ROOT

FOLDER = ROOT / "tests" / "references" / "annotations"
SIDES = {"xmin": [0, 0.5], "xmax": [0.125, 0.75], "ymin": [0.2, 0.2], "ymax": [0.6, 0.6]}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    mask = Image.new("RGB", (40, 20))
    mask.paste((7, 0, 0), (0, 0, 8, 20))
    mask.paste((44, 1, 0), (8, 4, 20, 14))
    mask.save(FOLDER / "segments.png")
    file = io.BytesIO()
    Image.linear_gradient("L").resize((40, 20)).save(file, "JPEG")
    example = tf.train.Example()
    feature = example.features.feature
    feature["image/encoded"].bytes_list.value.append(file.getvalue())
    feature["image/object/class/label"].int64_list.value.extend([1, 2])
    feature["image/object/class/text"].bytes_list.value.extend([b"cat", b"dog"])
    for name, values in SIDES.items():
        feature[f"image/object/bbox/{name}"].float_list.value.extend(values)
    with tf.io.TFRecordWriter(str(FOLDER / "boxes.tfrecord")) as writer:
        writer.write(example.SerializeToString(deterministic=True))


if __name__ == "__main__":
    main()
