"""Times accelerate() beside the transforms that it stands for: from a JPEG's bytes to tensors, on one thread.

Usage: bench_augmentations [ISA]. The CPU level is avx2 unless another is named.
"""

import contextlib
import io
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import samepix
import samepix._image
import torch
from PIL import Image
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms import v2

from common.augmentations import MEAN, STD, seed_all, usual_recipes, v2_reference
from common.command import IMAGES
from common.drawing import scene_bytes

ROUNDS = 7
Contender = Callable[[bytes], Any]


def photos() -> list[bytes]:
    if IMAGES:
        return [path.read_bytes() for path in sorted((IMAGES / "photos").rglob("*.JPEG"))]
    files = [io.BytesIO() for _ in range(50)]
    for seed, file in enumerate(files):
        Image.fromarray(scene_bytes(500, 375, seed=seed)).save(file, "JPEG", quality=90)
    return [file.getvalue() for file in files]


def on_tensors(transform: Any) -> Contender:
    return lambda file: transform(
        decode_jpeg(torch.frombuffer(bytearray(file), dtype=torch.uint8), ImageReadMode.RGB)
    )


def peers() -> dict[str, dict[str, Contender]]:
    """The like recipes of other tools. They give other pixels."""
    last = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]
    plain = v2.Compose([v2.RandomResizedCrop(224), v2.RandomHorizontalFlip(), *last])
    found = {
        "ImageNet": {"decode_jpeg": on_tensors(plain)},
        "v2 reference": {"decode_jpeg": on_tensors(v2_reference(True))},
    }
    with contextlib.suppress(ImportError):
        import albumentations
        import cv2
        import numpy as np
        from albumentations.pytorch import ToTensorV2

        cv2.setNumThreads(1)
        crop, flip = albumentations.RandomResizedCrop((224, 224)), albumentations.HorizontalFlip()
        compose = albumentations.Compose([crop, flip, albumentations.Normalize(MEAN, STD), ToTensorV2()])
        found["ImageNet"]["Albumentations"] = lambda file: compose(
            image=cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)
        )
    return found


def milliseconds(contender: Contender, files: list[bytes], seed: int) -> float:
    seed_all(seed)
    start = time.process_time()
    for file in files:
        contender(file)
    return (time.process_time() - start) * 1000 / len(files)


def compare(name: str, original: Any, others: dict[str, Contender], files: list[bytes]) -> None:
    contenders = {"samepix": samepix.accelerate(original), **others}
    contenders["original"] = lambda file: original(Image.open(io.BytesIO(file)).convert("RGB"))
    rounds = [
        {key: milliseconds(one, files, seed) for key, one in contenders.items()} for seed in range(ROUNDS + 1)
    ][1:]
    for key in contenders:
        taken = statistics.median(times[key] for times in rounds)
        ratio = statistics.median(times["original"] / times[key] for times in rounds)
        print(f"{name:18} {key:16} {taken:6.2f} ms {ratio:5.1f} times", flush=True)


def main() -> None:
    torch.set_num_threads(1)
    samepix._image.DECODING["isa"] = sys.argv[1] if len(sys.argv) > 1 else "avx2"
    files, others = photos(), peers()
    print(f"{len(files)} photos; torch runs with {torch.backends.cpu.get_cpu_capability()}")
    for name, original in usual_recipes().items():
        compare(name, original, others.get(name, {}), files)


if __name__ == "__main__":
    main()
