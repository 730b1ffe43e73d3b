"""Proves each dataset format with its real reader and writer."""

import io
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from common import shards
from common.command import IMAGES, samepix
from common.libraries import tensorflow_module, torch_module
from common.shards import INPUTS, read_records, read_samples

NAMES = {
    "a/x.1.jpg": "photo.jpg",
    "a/x.1.png": "rgb.png",
    "a/x_1.png": "rgb.png",
    "a b/" + "long " * 40 + ".png": "rgba.png",
    "__meta__/x.png": "gray.png",
    'v1.0/"quoted"\né.jpg': "gray.jpg",
}


def make_classes(folder: Path) -> Path:
    for name, source in NAMES.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(INPUTS / source, folder / "in" / name)
    return folder / "in"


def check_stacks(folder: Path) -> None:
    from safetensors.torch import load_file
    from torchvision.datasets import ImageFolder
    from torchvision.models import ResNet50_Weights

    torch = torch_module()
    root = IMAGES / "photos" if IMAGES else make_classes(folder)
    dataset = ImageFolder(root, ResNet50_Weights.IMAGENET1K_V1.transforms())
    expected = torch.stack([image for image, _ in dataset])
    options = ["--preset", "imagenet", "--labels", "dirs"]
    samepix([root, "-o", folder / "val.npy", *options])
    for name, array in {"val.npy": expected.numpy(), "val.labels.npy": np.array(dataset.targets)}.items():
        np.save(folder / "real.npy", array)
        assert (folder / name).read_bytes() == (folder / "real.npy").read_bytes(), name
    for name, dtype in {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}.items():
        samepix([root, "-o", folder / f"{name}.safetensors", *options, "--dtype", name])
        assert torch.equal(load_file(folder / f"{name}.safetensors")["images"], expected.to(dtype)), name
    for name in ("u1.npy", "u2.npy", "i4.npy", "f8.npy"):
        samepix([INPUTS / name, "-o", folder / "one.safetensors"])
        assert np.array_equal(load_file(folder / "one.safetensors")["images"].numpy(), np.load(INPUTS / name))


def check_files_to_shards(folder: Path) -> None:
    from torchvision.datasets import ImageFolder

    tf, root = tensorflow_module(), make_classes(folder)
    files = ImageFolder(root).samples
    common = [root, "--labels", "dirs", "--size", "20x10", "--color", "rgb", "--image-format", "png"]
    samepix([*common, "-o", folder / "a.tar", "--manifest", folder / "a.jsonl"])
    samepix([*common, "-o", folder / "a.tfrecords"])
    samepix(
        [root, "-o", folder / "same.tfrecord", "--labels", "dirs", "--image-key", "x", "--label-key", "y"]
    )
    keys = [json.loads(line)["key"] for line in (folder / "a.jsonl").read_text().splitlines()]
    samples = read_samples(folder / "a.tar")
    assert [sample["__key__"] for sample in samples] == keys and len(set(keys)) == len(files)
    form = {"image": tf.io.FixedLenFeature([], tf.string), "label": tf.io.FixedLenFeature([], tf.int64)}
    records = [
        tf.io.parse_single_example(r, form) for r in tf.data.TFRecordDataset(str(folder / "a.tfrecords"))
    ]
    untouched = read_records(folder / "same.tfrecord")
    for (path, label), sample, record, same in zip(files, samples, records, untouched, strict=True):
        expected = np.asarray(Image.open(path).convert("RGB").resize((20, 10)))
        assert np.array_equal(np.asarray(Image.open(io.BytesIO(sample["png"]))), expected)
        assert int(sample["cls"]) == label
        assert np.array_equal(tf.io.decode_png(record["image"]), expected) and record["label"] == label
        assert same == {"x": [Path(path).read_bytes()], "y": [label]}


def check_shards_to_shards(folder: Path) -> None:
    shards.write_examples(folder)
    tar, tfrecord = folder / "webdataset.tar", folder / "images.tfrecord"
    for source in (tar, tfrecord):
        for suffix in ("tar", "tfrecord"):
            samepix([source, "-o", folder / f"from-{source.suffix[1:]}.{suffix}"])
    samples, records = read_samples(tar), read_records(tfrecord)
    assert read_samples(folder / "from-tar.tar") == samples
    assert read_records(folder / "from-tfrecord.tfrecord") == records
    samepix([folder / "merged.tfrecord", "-o", folder / "one.tfrecord"])
    assert read_records(folder / "one.tfrecord") == read_records(folder / "merged.tfrecord")
    first = read_records(folder / "from-tar.tfrecord")[0]
    assert first == {"image": [samples[0]["png"]], "label": [4], "txt": [b"a caption"]}
    member = read_samples(folder / "from-tfrecord.tar")[0]
    assert (member["png"], member["cls"]) == (records[0]["image"][0], b"4")
    assert (member["boxes"], member["ids"]) == (b"0.25 1.5", b"7 -2")
    samepix([tar, "-o", folder / "small.tar", "--size", "9"])
    small = read_samples(folder / "small.tar")[1]
    assert Image.open(io.BytesIO(small["jpg"])).size == (9, 9) and small["meta.json"] == b'{"a": 1}'


def check_embeddings(folder: Path) -> None:
    tf = tensorflow_module()
    shards.write_examples(folder)
    labelled = ["--labels", folder / "embeddings.labels.npy"]
    for form in ("list", "tensor"):
        real, ours = folder / f"embedding-{form}.tfrecord", folder / f"{form}.tfrecord"
        samepix([folder / "embeddings.npy", "-o", ours, "--embedding", form, *labelled])
        assert read_records(ours) == read_records(real), form
        samepix([real, "-o", folder / f"{form}.npy"])
        assert np.array_equal(np.load(folder / f"{form}.npy"), shards.EMBEDDINGS)
        assert np.array_equal(np.load(folder / f"{form}.labels.npy"), shards.EMBEDDING_LABELS)
    maps = np.random.default_rng(1).normal(size=(3, 2, 200, 4))
    np.save(folder / "maps.npy", maps.astype(">f8"))
    samepix([folder / "maps.npy", "-o", folder / "maps.tfrecord", "--embedding", "tensor"])
    rows = [
        tf.io.parse_tensor(r["image/embedding"][0], tf.float32)
        for r in read_records(folder / "maps.tfrecord")
    ]
    assert np.array_equal(rows, maps.astype(np.float32))


def main() -> int:
    torch_module()
    for check in (check_stacks, check_files_to_shards, check_shards_to_shards, check_embeddings):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))
        print(f"{check.__name__}: passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
