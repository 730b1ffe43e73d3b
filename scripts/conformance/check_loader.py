"""samepix.Loader under torch: two ranks that are stopped and resumed, steps in Python, and its memory."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import psutil
import samepix
import torch
from PIL import Image
from torch import distributed, multiprocessing
from torchvision import datasets, transforms

from common.command import ROOT

IMAGES, BATCH, RANKS, EPOCHS = 45, 4, 2, 3
STOP_AT = (1, 2)  # the epoch, and the batches that it has had


def training(*more: Any) -> Any:
    steps = [
        transforms.RandomResizedCrop(16),
        transforms.RandomHorizontalFlip(),
        *more,
        transforms.ToTensor(),
    ]
    return samepix.accelerate(transforms.Compose(steps))


def train(rank: int, folder: Path, run: str) -> None:
    """The ranks meet through a file, and talk over loopback."""
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", f"file://{folder}/{run}.meeting", rank=rank, world_size=RANKS)
    loader = samepix.Loader(
        folder / "in", training(), BATCH, True, labels="dirs", rank=rank, world_size=RANKS
    )
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3 * 16 * 16, 3))
    if run == "resumed":
        layers.load_state_dict(torch.load(folder / "stopped.pt"))
        loader.load_state_dict(json.loads((folder / "stopped.json").read_text()))
    model = torch.nn.parallel.DistributedDataParallel(layers)
    optimizer = torch.optim.SGD(model.parameters(), 0.01)

    def until_stopped() -> None:
        for epoch in range(loader.epoch, EPOCHS):
            loader.set_epoch(epoch)
            for number, (images, labels) in enumerate(loader, 1):
                optimizer.zero_grad()
                torch.nn.functional.cross_entropy(model(images), labels).backward()
                optimizer.step()
                if run == "stopped" and (epoch, number) == STOP_AT:
                    return

    until_stopped()
    if not rank:
        torch.save(layers.state_dict(), folder / f"{run}.pt")
        (folder / f"{run}.json").write_text(json.dumps(loader.state_dict()))
    distributed.destroy_process_group()


def check_resuming(folder: Path) -> None:
    for run in ("whole", "stopped", "resumed"):
        multiprocessing.spawn(train, (folder, run), RANKS)
    whole, stopped, resumed = (
        torch.load(folder / f"{run}.pt")["1.weight"] for run in ("whole", "stopped", "resumed")
    )
    assert torch.equal(whole, resumed) and not torch.equal(whole, stopped)
    print("two ranks that were stopped and resumed reach the weights of an unbroken run")


def check_against_image_folder(folder: Path) -> None:
    resize = [transforms.Resize(32), transforms.CenterCrop(24)]
    for middle in ([], [transforms.Lambda(lambda image: image.transpose(Image.Transpose.ROTATE_90))]):
        original = transforms.Compose([*resize, *middle, transforms.ToTensor()])
        theirs = torch.utils.data.DataLoader(datasets.ImageFolder(folder / "in", original), BATCH)
        ours = samepix.Loader(
            folder / "in", samepix.accelerate(original), BATCH, labels="dirs", pin_memory=True
        )
        for expected, actual in zip(theirs, ours, strict=True):
            assert all(map(torch.equal, expected, actual))
    loaders = [
        samepix.Loader(folder / "in", training(transforms.Lambda(lambda x: x)), BATCH) for _ in range(2)
    ]
    state = torch.get_rng_state()
    assert all(torch.equal(one[0], other[0]) for one, other in zip(*loaders, strict=True))
    assert torch.equal(state, torch.get_rng_state())
    print("batches equal ImageFolder's, with steps in C and in Python")


def check_memory(folder: Path) -> None:
    loader = samepix.Loader([folder / "in"] * 20, samepix.Pipeline(preset="imagenet"), 64, True)
    peaks = [max(psutil.Process().memory_info().rss for _ in loader) >> 20 for _ in range(10)]
    print("the most MiB in each of ten epochs:", *peaks)
    assert max(peaks[5:]) <= max(peaks[:5]) + 40  # one batch


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index in range(IMAGES):
            (folder / "in" / str(index % 3)).mkdir(parents=True, exist_ok=True)
            source = ("photo.jpg", "rgb.jpg", "gray.jpg")[index % 3]
            shutil.copy(ROOT / "tests/inputs" / source, folder / "in" / str(index % 3) / f"{index}.jpg")
        check_against_image_folder(folder)
        check_memory(folder)
        check_resuming(folder)


if __name__ == "__main__":
    main()
