"""Holds accelerate() to the installed torchvision and timm: the same tensors, and the same generators after.

Usage: check_augmentations [COMPOSITIONS [SEED]]
"""

import collections
import io
import multiprocessing
import pickle
import random
import re
import runpy
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import samepix
import torch
from PIL import Image
from torchvision import datasets
from torchvision import transforms as v1
from torchvision.transforms import v2

from common import command
from common.augmentations import (
    Drawer,
    SometimesBlurred,
    drawn_timm,
    generator_states,
    seed_all,
    usual_recipes,
)
from common.command import IMAGES, ROOT
from common.drawing import scene_bytes

INPUTS = ROOT / "tests" / "inputs"
SEEDS_OF_EACH = 6
# A step may stay in Python for these causes alone, or a mistake in C would pass as a slow step.
EXPECTED_REASONS = re.compile(
    "fails on a test image|view of its tensor|may unwrap|does not get a Pillow image"
)
# Older releases of torch took the draws of multinomial() from MKL.
if torch.__version__ < "2.5":
    EXPECTED_REASONS = re.compile(
        f"{EXPECTED_REASONS.pattern}|(Random(Choice|Apply|Order)|Compose): the installed release"
    )


def opened(file: bytes) -> Image.Image:
    return Image.open(io.BytesIO(file)).convert("RGB")


def small_files() -> list[bytes]:
    files = [
        (INPUTS / name).read_bytes()
        for name in ("gray.jpg", "cmyk.jpg", "palette.png", "rgba.png", "rotated.jpg")
    ]
    for seed in range(10):
        Image.fromarray(scene_bytes(40 + 13 * seed, 150 - 11 * seed, seed=seed)).save(
            file := io.BytesIO(), "JPEG"
        )
        files.append(file.getvalue())
    return files


def facts_of(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(facts_of, value)]
    if isinstance(value, Image.Image):
        return type(value), value.mode, value.size, value.tobytes()
    return (
        (type(value), value.dtype, value.shape, value.numpy().tobytes()) if torch.is_tensor(value) else value
    )


def outcome(transform: Any, source: Any, seed: int) -> Any:
    seed_all(seed)
    try:
        return facts_of([transform(source), transform(source)]), generator_states()
    except (ValueError, RuntimeError, TypeError, IndexError) as error:
        return type(error)


def check_alike(original: Any, files: list[bytes], seeds: range, faster: Any = None) -> int:
    """Returns how many results were compared. What the original refuses has none."""
    faster, count = faster or samepix.accelerate(original), 0
    for seed in seeds:
        file = files[seed % len(files)]
        expected = outcome(original, opened(file), seed)
        if not isinstance(expected, type):
            source = (file, samepix.open(file), opened(file))[seed % 3]
            assert outcome(faster, source, seed) == expected, f"seed {seed} differs: {original}"
            count += 2
    return count


def check_compositions(count: int, seed: int) -> None:
    files, compared, places = small_files(), 0, collections.Counter[str]()
    for number in range(seed, seed + count):
        rng = random.Random(number)
        original = drawn_timm(rng) if number % 4 == 0 else Drawer(rng).composition()
        lines = repr(faster := samepix.accelerate(original)).splitlines()[1:-1]
        places.update(line.split()[0] for line in lines)
        unexpected = [line for line in lines if "Python" in line and not EXPECTED_REASONS.search(line)]
        assert not unexpected, f"composition {number}: {unexpected} in {original}"
        compared += check_alike(
            original, files, range(number * SEEDS_OF_EACH, (number + 1) * SEEDS_OF_EACH), faster
        )
    print(f"{count} compositions, {compared} results alike; {places['C']} steps in C, {places['Python']} not")


def check_usual_recipes() -> None:
    photos = sorted((IMAGES / "photos").rglob("*.JPEG")) if IMAGES else [INPUTS / "photo.jpg"]
    files = [photo.read_bytes() for photo in photos]
    for name, original in usual_recipes().items():
        faster = samepix.accelerate(original, strict=name != "DINO")
        print(f"{name}: {check_alike(original, files, range(100), faster)} results alike")


def check_every_color() -> None:
    colors = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)[..., :3]
    image = Image.fromarray(np.ascontiguousarray(colors))
    for first in ([], [v2.PILToTensor()]):
        original = v2.Compose([*first, v2.ColorJitter(hue=(0.23, 0.23))])
        assert facts_of(samepix.accelerate(original, strict=True)(image)) == facts_of(original(image))
    print("the hue of all 16,777,216 colours is alike, in Pillow and as a tensor")


class Louder(v1.RandomHorizontalFlip):
    def forward(self, image: Any) -> Any:
        return v1.functional.adjust_brightness(super().forward(image), 1 + torch.rand(1).item())


def check_own_steps() -> None:
    files = small_files()
    turn = v1.Lambda(lambda image: image.rotate(np.random.uniform(0, 9)))
    steps = [
        v1.RandomResizedCrop(40),
        Louder(),
        v1.RandomApply([SometimesBlurred(0.7), v1.ColorJitter(0.3)]),
        turn,
    ]
    original = v1.Compose(
        [*steps, v1.RandomCrop(30), v1.ToTensor(), lambda x: x * x.mean(), v1.RandomErasing()]
    )
    faster = samepix.accelerate(original)
    assert check_alike(original, files, range(30), faster) == 60
    assert "C       RandomCrop" in repr(faster) and "Python  Louder" in repr(faster), repr(faster)
    steps[0].size = (50, 60)
    assert check_alike(original, files, range(6), faster) == 12
    try:
        samepix.accelerate(original, strict=True)
        raise AssertionError("strict did not raise")
    except samepix.OptionError:
        pass
    # A release that changes a step.
    mirror, v1.functional.hflip = v1.functional.hflip, v1.functional.vflip
    changed = v1.Compose([v1.RandomHorizontalFlip(0.01), v1.ToTensor()])
    assert "Python  RandomHorizontalFlip: the installed release" in repr(samepix.accelerate(changed))
    v1.functional.hflip = mirror
    # C gives up after its draws, so they are taken back.
    original = v2.Compose([v2.Resize((500, 500)), v2.PILToTensor(), v2.ColorJitter(contrast=0.5)])
    assert check_alike(original, files, range(6)) == 12
    print("the user's own steps keep their place, and changed ones go back to Python")


def losses_of(dataset: Any, workers: int, start: str | None) -> list[float]:
    seed_all(0)
    model = torch.nn.Sequential(
        torch.nn.Conv2d(3, 2, 9, 8), torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten()
    )
    optimizer, losses = torch.optim.SGD(model.parameters(), 0.1), []
    context = multiprocessing.get_context(start) if start else None
    for images, labels in torch.utils.data.DataLoader(
        dataset, 3, True, num_workers=workers, multiprocessing_context=context
    ):
        optimizer.zero_grad()
        (loss := torch.nn.functional.cross_entropy(model(images), labels)).backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def check_training(folder: Path) -> None:
    for number, file in enumerate(small_files()):
        (folder / "set" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        (folder / "set" / "ab"[number % 2] / f"{number}.jpg").write_bytes(file)
    dataset = datasets.ImageFolder(str(folder / "set"), usual_recipes()["timm RandAugment"])
    faster = pickle.loads(
        pickle.dumps(samepix.accelerate(torch.utils.data.Subset(dataset, range(15)), strict=True))
    )
    assert faster.dataset.loader is samepix.open
    for workers, start in ((0, None), (2, "fork"), (1, "spawn")):
        assert losses_of(faster, workers, start) == losses_of(dataset, workers, start), start
    print("training gives the same losses, with no workers, forked ones and spawned ones")


def epochs_of(loader: Any) -> Any:
    seed_all(1)
    # A model's own draws come between the batches.
    batches = [
        (facts_of(batch), batch[0].stride(), torch.rand(1).item()) for _ in range(2) for batch in loader
    ]
    return batches, generator_states()


def check_loaders(folder: Path) -> None:
    recipes, count = [*usual_recipes().values()][:3], 0
    for number in range(12):
        rng = random.Random(number)
        dataset = datasets.ImageFolder(str(folder / "set"), recipes[number % 3])
        dataset = rng.choice([dataset, torch.utils.data.Subset(dataset, [3, 1, 4, 1, 5, 9, 2, 6])])
        settings = {
            "batch_size": rng.randint(1, 4),
            "num_workers": number % 4,
            "drop_last": rng.random() < 0.5,
        }
        order = rng.choice(
            [{}, {"shuffle": True}, {"sampler": torch.utils.data.DistributedSampler(dataset, 2, 1)}]
        )
        generators = [torch.Generator().manual_seed(3) if number % 5 == 1 else None for _ in range(2)]
        original, twin = (
            torch.utils.data.DataLoader(dataset, **settings, **order, generator=one) for one in generators
        )
        faster = samepix.accelerate(twin, strict=True)
        assert epochs_of(faster) == epochs_of(original), (settings, order)
        count += type(iter(faster)).__module__.startswith("samepix")
    assert count == 9, count
    print("12 loaders give the same batches for two epochs, 9 of them on threads")


def check_recipe_files(folder: Path) -> None:
    """The command's draws for one image are those of the libraries under its seed."""
    recipe, program, photo, count = folder / "recipe.json", folder / "program.py", INPUTS / "photo.jpg", 0
    for name, original in list(usual_recipes().items())[:3]:
        samepix.accelerate(original).save_recipe(recipe)
        for seed in range(20):
            options = ["--recipe", recipe, "--seed", seed]
            made = command.resized(photo, options)
            seed_all(seed)
            assert np.array_equal(made, original(opened(photo.read_bytes())).numpy()), (name, seed)
            explained = subprocess.run(
                [command.SAMEPIX, "explain", photo, *map(str, options), "--python"], capture_output=True
            )
            if b"noise" not in explained.stderr:
                program.write_bytes(explained.stdout)
                assert np.array_equal(runpy.run_path(str(program))["preprocess"](photo), made), (name, seed)
                count += 1
    print(f"60 results of saved recipes are alike in the command, and {count} of explain --python")


def measure_without_torch(folder: Path) -> None:
    """The command cannot ask torch for a blur's weights or a perspective's coefficients."""
    photo, recipe = INPUTS / "photo.jpg", folder / "recipe.json"
    for original in (v1.GaussianBlur(9), v2.GaussianBlur(23), v2.RandomPerspective(p=1.0)):
        samepix.accelerate(original).save_recipe(recipe)
        gaps = []
        for seed in range(40):
            seed_all(seed)
            expected = np.asarray(original(opened(photo.read_bytes())), dtype=int)
            gaps.append(abs(command.resized(photo, ["--recipe", recipe, "--seed", seed]) - expected))
        share = np.count_nonzero(gaps) / np.size(gaps)
        print(f"in the command, {original!r:.60} is off in {share:.1e} of samples, by at most {np.max(gaps)}")
        assert share < 1e-4


def main() -> None:
    count, seed = (*map(int, sys.argv[1:]), *(400, 0)[len(sys.argv) - 1 :])
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    check_compositions(count, seed)
    check_usual_recipes()
    check_every_color()
    check_own_steps()
    with tempfile.TemporaryDirectory() as folder:
        check_training(Path(folder))
        check_loaders(Path(folder))
        check_recipe_files(Path(folder))
        measure_without_torch(Path(folder))


if __name__ == "__main__":
    main()
