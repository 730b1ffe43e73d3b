"""Stores records that TensorFlow wrote, with the fields and forms that need care."""

import numpy as np

from common.command import ROOT

INPUTS = ROOT / "tests" / "inputs"
FOLDER = ROOT / "tests" / "references" / "datasets"


def write(name: str, fields: dict[str, bytes | int]) -> None:
    import tensorflow as tf

    example = tf.train.Example()
    for key, value in fields.items():
        feature = example.features.feature[key]
        (feature.bytes_list if isinstance(value, bytes) else feature.int64_list).value.append(value)
    with tf.io.TFRecordWriter(str(FOLDER / name)) as writer:
        writer.write(example.SerializeToString(deterministic=True))


def main() -> None:
    import tensorflow as tf

    write(
        "segmentation.tfrecord",
        {
            "image/encoded": (INPUTS / "gray.jpg").read_bytes(),
            "image/format": b"JPEG",
            "image/width": 61,
            "image/height": 47,
            "width": 5,
            "image/segmentation/class/encoded": (INPUTS / "bilevel.png").read_bytes(),
        },
    )
    tensor = tf.make_tensor_proto(1.5, tf.float32, (2, 3)).SerializeToString()
    assert np.array_equal(tf.io.parse_tensor(tensor, tf.float32), np.full((2, 3), 1.5))
    write("repeated.tfrecord", {"image/embedding": tensor})


if __name__ == "__main__":
    main()
