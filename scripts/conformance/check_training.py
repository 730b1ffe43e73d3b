"""Compares the Python package with torchvision's training transform, and runs its recipes for training."""

import contextlib
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import samepix
import torch
from PIL import Image
from scipy import stats
from torchvision import transforms
from torchvision.transforms import functional, v2

from common.command import IMAGES, ROOT
from common.drawing import scene_bytes
from conformance.recipes import run_recipe

INPUTS = ROOT / "tests" / "inputs"
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
REGIONS, DRAWS = 400, 20_000
# Both generators are seeded, so no test below fails by chance.
LEAST_P = 1e-4


def make_files(folder: Path) -> list[Path]:
    for seed, subsampling in enumerate(["4:2:0", "4:2:2", "4:4:4"]):
        image = Image.fromarray(scene_bytes(333 + seed, 250 - seed, seed=seed))
        image.save(folder / f"{seed}.jpg", subsampling=subsampling, progressive=seed == 1)
    names = ("photo.jpg", "gray.jpg", "cmyk.jpg", "palette.png", "rgba.png")
    photos = sorted((IMAGES / "photos").rglob("*.*"))[::4] if IMAGES else []
    return [*sorted(folder.glob("*.jpg")), *(INPUTS / name for name in names), *photos]


def check_regions(files: list[Path]) -> None:
    common: dict[str, Any] = dict(size=224, mode="bilinear", color="rgb", layout="chw", mean=MEAN, std=STD)
    on_pillow = samepix.Pipeline(**common, like="pillow", releases="installed", quiet=True)
    on_tensors = samepix.Pipeline(
        **common, like="torchvision", reciprocal=True, releases="installed", quiet=True
    )
    for turn in range(REGIONS):
        file, flip = files[turn % len(files)], turn % 3 == 0
        image = Image.open(file).convert("RGB")
        box = top, left, height, width = transforms.RandomResizedCrop.get_params(image, (0.02, 1), (0.3, 3))
        region = left, top, left + width, top + height
        first = functional.to_tensor(functional.resized_crop(image, *box, [224, 224]))
        planes = functional.pil_to_tensor(image).contiguous()
        second = v2.functional.to_dtype(v2.functional.resized_crop(planes, *box, [224, 224]), scale=True)
        for pipeline, scaled in ((on_pillow, first), (on_tensors, second)):
            expected = functional.normalize(functional.hflip(scaled) if flip else scaled, MEAN, STD)
            actual = torch.from_numpy(pipeline(file, region=region, flip=flip))
            assert torch.equal(actual, expected), (pipeline, file, region, flip)
    print(f"{REGIONS} regions equal resized_crop's, in v1 on Pillow images and v2 on tensors")


def measures(boxes: np.ndarray, width: int, height: int) -> dict[str, np.ndarray]:
    top, left, down, across = boxes.T
    place_x, place_y = (left + 0.5) / (width - across + 1), (top + 0.5) / (height - down + 1)
    sides = {"left": left, "top": top, "width": across, "height": down}
    joint = {"area": across * down, "ratio": across / down, "diagonal": place_x - place_y}
    return sides | joint | {"right margin": width - across - left, "bottom margin": height - down - top}


def least_p(width: int, height: int, ours: Any, scale: Any, ratio: Any) -> float:
    """Of two-sample Kolmogorov-Smirnov tests. Half of the draws vary the seed, and half the sample."""
    pipeline = samepix.Pipeline(size=8, random_region=ours, random_flip=0.25)
    array = np.zeros((height, width), np.uint8)
    drawn = [
        pipeline.geometry(array, seed=turn * (turn % 2), sample=turn * (1 - turn % 2))
        for turn in range(DRAWS)
    ]
    left, top, right, bottom = np.array([each.region for each in drawn]).T
    flips = np.array([each.flip == "h" for each in drawn])
    actual = measures(np.stack([top, left, bottom - top, right - left], 1), width, height)
    tensor = torch.from_numpy(array)[None]
    boxes = [transforms.RandomResizedCrop.get_params(tensor, scale, ratio) for _ in range(DRAWS)]
    expected = measures(np.array(boxes), width, height)
    tests = [stats.ks_2samp(actual[name], expected[name], method="asymp") for name in actual]
    tests += [stats.ks_2samp(values[flips], values[~flips], method="asymp") for values in actual.values()]
    return float(min(test.pvalue for test in [*tests, stats.binomtest(int(flips.sum()), DRAWS, 0.25)]))


def check_distribution() -> None:
    usual = transforms.RandomResizedCrop(8)
    defaults = usual.scale, usual.ratio
    # The narrow images often or always fall back to a centre crop, and the tiny one shows rounding.
    cases = [
        (500, 375, True),
        (90, 600, True),
        (900, 20, True),
        (7, 5, True),
        (200, 300, ((0.5, 0.9), (0.4, 1.1))),
    ]
    for width, height, ours in cases:
        p = least_p(width, height, ours, *(defaults if ours is True else ours))  # type: ignore[misc]
        assert p > LEAST_P, (width, height, ours, p)
        print(f"{DRAWS} draws in {width}x{height} follow RandomResizedCrop: least p = {p:.3f}")
    assert least_p(500, 375, ((0.08, 1), (0.7, 4 / 3)), *defaults) < LEAST_P, "a wrong ratio goes unseen"


def check_data_loader() -> None:
    recipe = run_recipe("DataLoader")

    def epochs(loader: Any) -> list[bytes]:
        torch.manual_seed(0)
        random.seed(0)
        return [row.numpy().tobytes() for _ in range(2) for images, _ in loader for row in images]

    images, labels = next(iter(recipe.loader))
    assert (images.shape, images.dtype, labels.shape) == ((64, 3, 224, 224), torch.float32, (64,))
    rows = epochs(recipe.loader)
    assert len(set(rows)) == len(rows) == 2 * len(recipe.loader.dataset), "batches or epochs repeat draws"
    recipe.loader.multiprocessing_context = "spawn"
    assert epochs(recipe.loader) == rows, "spawned workers draw otherwise than forked ones"
    print("the DataLoader recipe draws anew in each worker and epoch, and repeats under torch.manual_seed")


def check_datasets() -> None:
    os.environ.update(
        HF_HOME=os.path.abspath("cache"), HF_HUB_OFFLINE="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1"
    )
    dataset = run_recipe("Hugging Face datasets").dataset
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
    expected = transforms.Normalize(MEAN, STD)(transforms.Compose(steps)(Image.open("train/cat/0.jpg")))
    batches = list(torch.utils.data.DataLoader(dataset, batch_size=50, num_workers=2))
    assert all(torch.equal(row, expected) for batch in batches for row in batch["pixel_values"])
    assert torch.cat([batch["label"] for batch in batches]).bincount().tolist() == [70, 70]
    print("the datasets recipe gives torchvision's tensors")


def check_import_order() -> None:
    decode = {
        "samepix": "import samepix; results.add(samepix.resize(path, layout='chw').tobytes())",
        "torchvision": "import torchvision; results.add(torchvision.io.decode_image(path).numpy().tobytes())",
    }
    for first, second in (decode.values(), reversed(decode.values())):
        program = (
            f"import sys; path, results = sys.argv[1], set(); {first}; {second}; {first}; print(len(results))"
        )
        assert subprocess.check_output([sys.executable, "-c", program, INPUTS / "photo.jpg"]) == b"1\n"
    print("samepix and torchvision decode alike, whichever is imported first")


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        check_regions(make_files(Path(name)))
        check_distribution()
        for label in ("cat", "dog"):
            Path("train", label).mkdir(parents=True)
            for copy in range(70):
                shutil.copy("0.jpg", f"train/{label}/{copy}.jpg")
        check_data_loader()
        check_datasets()
    check_import_order()


if __name__ == "__main__":
    main()
