"""The same two jobs in samepix, torchvision, TorchCodec and DALI, each written as its own manual shows."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import samepix
import torch
import webdataset
from nvidia.dali import fn, pipeline_def, types
from nvidia.dali.plugin.pytorch import feed_ndarray
from PIL import Image
from torch.utils.data import DataLoader
from torchcodec.decoders import decode_jpeg
from torchvision import transforms
from torchvision.datasets import ImageFolder
from torchvision.io import decode_image
from torchvision.transforms import v2

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
BATCH, WORKERS = 32, 2
V1_END = [transforms.ToTensor(), transforms.Normalize(MEAN, STD)]
V2_END = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]


def dali_end(images: Any, **options: Any) -> Any:
    mean, std = [255 * value for value in MEAN], [255 * value for value in STD]
    return fn.crop_mirror_normalize(images, crop=(224, 224), mean=mean, std=std, dtype=types.FLOAT, **options)


def evaluations(level: str) -> dict[str, Callable[[bytes], Any]]:
    """From the bytes of one JPEG to ImageNet's evaluation tensor, on one thread."""
    first = transforms.Compose([transforms.Resize(256), transforms.CenterCrop(224), *V1_END])
    second = v2.Compose([v2.Resize(256), v2.CenterCrop(224), *V2_END])

    @pipeline_def(
        batch_size=1,
        num_threads=1,
        device_id=None,
        prefetch_queue_depth=1,
        exec_async=False,
        exec_pipelined=False,
    )
    def graph() -> Any:
        images = fn.decoders.image(fn.external_source(name="file"), device="cpu")
        return dali_end(
            fn.resize(images, resize_shorter=256, interp_type=types.INTERP_LINEAR, antialias=True)
        )

    dali = graph()
    return {
        "samepix": samepix.Pipeline(preset="imagenet", isa=level, quiet=True),
        "torchvision v1": lambda data: first(Image.open(io.BytesIO(data)).convert("RGB")),
        "torchvision v2": lambda data: second(decode_image(torch.frombuffer(data, dtype=torch.uint8), "RGB")),
        "TorchCodec": lambda data: second(decode_jpeg(data)),
        "DALI": lambda data: dali.run(file=[np.frombuffer(data, np.uint8)])[0].at(0),
    }


def decoders(level: str) -> dict[str, Callable[[bytes], Any]]:
    """From the bytes of one JPEG to its RGB pixels."""
    return {
        "samepix": samepix.Pipeline(color="rgb", isa=level, quiet=True),
        "Pillow": lambda data: np.asarray(Image.open(io.BytesIO(data)).convert("RGB")),
        "torchvision": lambda data: decode_image(torch.frombuffer(data, dtype=torch.uint8), "RGB"),
        "TorchCodec": decode_jpeg,
    }


def epochs(folder: Path, count: int, level: str) -> dict[str, Callable[[], Iterable[Any]]]:
    """Batches of torch tensors with ImageNet's training transform. DALI has threads in place of workers."""

    def with_workers(**options: Any) -> Callable[[], Iterable[Any]]:
        loader = DataLoader(
            ImageFolder(folder, **options), BATCH, shuffle=True, num_workers=WORKERS, persistent_workers=True
        )
        # The workers are forked now, before DALI has threads.
        list(loader)
        return lambda: (images for images, _ in loader)

    first = transforms.Compose(
        [transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip(), *V1_END]
    )
    second = v2.Compose([v2.RandomResizedCrop(224), v2.RandomHorizontalFlip(), *V2_END])

    ours = samepix.Loader(
        folder, samepix.accelerate(first), BATCH, True, labels="dirs", threads=WORKERS, isa=level
    )
    shards = folder.parent / "epoch-%d.tar"
    samepix.convert(folder, shards, labels="dirs", shuffle=0, shard_size=count // 4, overwrite=True)
    names = [str(shards) % number for number in range(4)]
    samples = (
        webdataset.WebDataset(names, shardshuffle=4).shuffle(100).decode("pil").to_tuple("jpeg;jpg", "cls")
    )
    streamed = DataLoader(samples.map_tuple(first, int), BATCH, num_workers=WORKERS, persistent_workers=True)
    list(streamed)
    loaders = {
        "samepix": lambda: (images for images, _ in ours),
        "torchvision v1": with_workers(transform=first),
        "torchvision v2": with_workers(loader=lambda path: decode_image(path, "RGB"), transform=second),
        "TorchCodec": with_workers(loader=decode_jpeg, transform=second),
        "WebDataset": lambda: (images for images, _ in streamed),
    }

    @pipeline_def(batch_size=BATCH, num_threads=WORKERS, device_id=None)
    def graph() -> Any:
        files, labels = fn.readers.file(file_root=str(folder), shuffle_after_epoch=True)
        images = fn.decoders.image_random_crop(files, device="cpu")
        images = fn.resize(images, size=(224, 224), interp_type=types.INTERP_LINEAR, antialias=True)
        return dali_end(images, mirror=fn.random.coin_flip()), labels

    dali, batch = graph(), torch.empty(BATCH, 3, 224, 224)

    def dali_epoch() -> Iterable[Any]:
        for _ in range(count // BATCH):
            yield feed_ndarray(dali.run()[0].as_tensor(), batch)

    return loaders | {"DALI": dali_epoch}
