"""Shards made and read by WebDataset and TensorFlow."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from common.command import ROOT, Array
from common.libraries import tensorflow_module

INPUTS = ROOT / "tests" / "inputs"
EMBEDDINGS: Array = np.linspace(-2, 2, 5 * 7, dtype=np.float32).reshape(5, 7)
EMBEDDING_LABELS: Array = np.array([3, 0, -1, 1 << 40, 7])


def feature(value: Any) -> Any:
    train = tensorflow_module().train
    values = [value] if isinstance(value, bytes | int) else list(value)
    if isinstance(values[0], bytes):
        return train.Feature(bytes_list=train.BytesList(value=values))
    if isinstance(values[0], int):
        return train.Feature(int64_list=train.Int64List(value=values))
    return train.Feature(float_list=train.FloatList(value=values))


def example_bytes(example: dict[str, Any]) -> bytes:
    train = tensorflow_module().train
    features = train.Features(feature={name: feature(value) for name, value in example.items()})
    return bytes(train.Example(features=features).SerializeToString(deterministic=True))


def write_records(path: Path, examples: Iterable[dict[str, Any]]) -> None:
    with tensorflow_module().io.TFRecordWriter(str(path)) as writer:
        for example in examples:
            writer.write(example_bytes(example))


def write_merged(path: Path, examples: Iterable[dict[str, Any]]) -> None:
    """One record of several messages end to end, which protocol buffers merge."""
    with tensorflow_module().io.TFRecordWriter(str(path)) as writer:
        writer.write(b"".join(map(example_bytes, examples)))


def read_records(path: Path) -> list[dict[str, list[Any]]]:
    tf = tensorflow_module()
    return [
        {
            name: list(getattr(values, values.WhichOneof("kind")).value)
            for name, values in tf.train.Example.FromString(record.numpy()).features.feature.items()
        }
        for record in tf.data.TFRecordDataset(str(path))
    ]


def read_samples(path: Path) -> list[dict[str, Any]]:
    import webdataset

    samples = webdataset.WebDataset([str(path)], shardshuffle=False)
    return [
        {name: value for name, value in sample.items() if name[:2] != "__" or name == "__key__"}
        for sample in samples
    ]


def write_samples(path: Path, samples: Iterable[dict[str, Any]]) -> None:
    import webdataset

    with webdataset.TarWriter(str(path), mtime=0) as writer:
        for sample in samples:
            writer.write(sample)


def write_examples(folder: Path) -> None:
    """A small shard of each kind."""
    png, jpeg = (INPUTS / "bilevel.png").read_bytes(), (INPUTS / "gray.jpg").read_bytes()
    write_samples(
        folder / "webdataset.tar",
        [
            {"__key__": "café/one", "png": png, "cls": 4, "txt": "a caption"},
            {"__key__": "two", "jpg": jpeg, "cls": 9, "meta.json": b'{"a": 1}'},
        ],
    )
    others = {"boxes": [0.25, 1.5], "ids": [7, -2]}
    write_records(
        folder / "images.tfrecord", [{**others, "image": png, "label": 4}, {"image": jpeg, "label": 9}]
    )
    write_merged(folder / "merged.tfrecord", [{"image": b"replaced", "label": 1}, {"image": png, "label": 2}])
    serialise = tensorflow_module().io.serialize_tensor
    for form, rows in {
        "list": list(EMBEDDINGS),
        "tensor": [serialise(row).numpy() for row in EMBEDDINGS],
    }.items():
        pairs = zip(rows, EMBEDDING_LABELS.tolist(), strict=True)
        write_records(
            folder / f"embedding-{form}.tfrecord",
            ({"image/embedding": row, "image/class/label": label} for row, label in pairs),
        )
    np.save(folder / "embeddings.npy", EMBEDDINGS)
    np.save(folder / "embeddings.labels.npy", EMBEDDING_LABELS)
