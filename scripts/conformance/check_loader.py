"""samepix.Loader under torch: two ranks that are stopped and resumed, steps in Python, pinning and memory."""

import json
import os
import random
import shutil
import tempfile
from itertools import islice
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
import samepix
import torch
from PIL import Image
from torch import distributed, multiprocessing
from torchvision import datasets, transforms

from common.command import ROOT
from conformance.tables import check_tables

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


def check_damage_in_python(folder: Path) -> None:
    """The header is sound, so only the transform meets it."""
    shutil.copytree(folder / "in", damaged := folder / "damaged")
    (damaged / "0/3.jpg").write_bytes((damaged / "0/3.jpg").read_bytes()[:1500])
    arguments = damaged, training(transforms.Lambda(lambda x: x)), BATCH
    try:
        list(samepix.Loader(*arguments))
        raise AssertionError("damage went unnoticed")
    except samepix.InputError as error:
        assert "0/3.jpg" in str(error), error
    loader = samepix.Loader(*arguments, skip_bad=True, quiet=True, labels="dirs", parts=["names"])
    rows = [row for batch in loader for row in zip(*batch, strict=True)]
    assert (len(rows), loader.skipped) == (IMAGES - 1, 1)
    assert all(Path(name).parent.name == str(int(label)) for _, label, name in rows)
    print("under a step in Python, a damaged file is named or skipped")


def check_pinning(folder: Path) -> None:
    """Without a GPU, a mock of torch's call shows what would be pinned."""
    (folder / "boxed").mkdir()
    shutil.copy(folder / "in/0/0.jpg", folder / "boxed/a.jpg")
    (folder / "boxed/a.txt").write_text("1 0.5 0.5 1 1\n")

    def tensors(**keywords: Any) -> list[Any]:
        parts: Any = ["boxes", "names"]
        [(images, labels, boxes, names)] = samepix.Loader(
            folder / "boxed", training(), parts=parts, **keywords
        )
        assert names == [str(folder / "boxed/a.jpg")]
        return [images, labels, *boxes]

    def pin(tensor: Any, *_: Any) -> Any:
        pinned = tensor.clone()
        pinned.is_pinned = lambda: True
        return pinned

    plain, has_gpu = tensors(), torch.cuda.is_available()
    assert [tensor.is_pinned() for tensor in tensors(pin_memory=True)] == [has_gpu] * 3
    with mock.patch("torch.cuda.is_available", lambda: True), mock.patch("torch.Tensor.pin_memory", pin):
        pinned = tensors(pin_memory=True)
    assert all(tensor.is_pinned() for tensor in pinned) and all(map(torch.equal, plain, pinned))
    print("every tensor of a batch is pinned" + ("" if has_gpu else " by a mock; skipped: a real GPU"))


def jitter(samples: list[Any]) -> Any:
    images, labels = torch.utils.data.default_collate(samples)
    return images + torch.rand(1) + random.random(), labels


def check_accelerated_loaders(folder: Path) -> None:
    dataset = datasets.ImageFolder(folder / "in", training().original)
    sampler = torch.utils.data.WeightedRandomSampler(range(1, IMAGES + 1), 30)

    def epochs(loader: Any) -> list[Any]:
        """The second is abandoned."""
        torch.manual_seed(1)
        random.seed(1)
        ends = (None, 2, None)
        return [part for end in ends for batch in islice(loader, end) for part in batch] + [torch.rand(1)]

    cases: list[dict[str, Any]] = [
        {"shuffle": True, "num_workers": 2, "drop_last": True},
        {"sampler": sampler, "num_workers": 2},
        {"shuffle": True},
        {"shuffle": True, "num_workers": 2, "collate_fn": jitter},
        {"num_workers": 2, "worker_init_fn": torch.manual_seed},
    ]
    for keywords in cases:
        original = torch.utils.data.DataLoader(dataset, BATCH, **keywords)
        pairs = zip(epochs(original), epochs(samepix.accelerate(original)), strict=True)
        assert all(torch.equal(*pair) for pair in pairs), keywords
    batches = iter(samepix.accelerate(torch.utils.data.DataLoader(dataset, num_workers=1), strict=True))
    if not (child := os.fork()):
        try:
            next(batches)
        except RuntimeError:
            os._exit(0)
        os._exit(1)
    assert not os.waitpid(child, 0)[1], "a forked child is to be refused, and not left waiting"
    print("an accelerated DataLoader gives the original's batches, on threads and with its workers")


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
        check_damage_in_python(folder)
        check_pinning(folder)
        check_accelerated_loaders(folder)
        check_tables(folder)
        check_memory(folder)
        check_resuming(folder)


if __name__ == "__main__":
    main()
