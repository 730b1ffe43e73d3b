"""A DataLoader whose workers are threads. It gives the batches that worker processes would."""

from __future__ import annotations

import os
import random
import weakref
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from samepix import _accelerate, _core, _generators
from samepix._errors import blame, error_of
from samepix._generators import torch
from samepix._image import by_pillow, open_lazily
from samepix._stages import Stage
from samepix._transform import Transform

data: Any = torch().utils.data


def is_folder(dataset: Any) -> bool:
    """Whether a sample is just a file through the transform, and its label."""
    method = type(dataset).__getitem__
    is_own = (method.__module__, method.__qualname__) == (
        "torchvision.datasets.folder",
        "DatasetFolder.__getitem__",
    )
    return is_own and not hasattr(dataset, "__getitems__") and dataset.target_transform is None


def stage_of(dataset: Any) -> Stage | None:
    """That which is all of its work, if no image needs the process's own generators."""
    while type(dataset) is data.Subset:
        dataset = dataset.dataset
    if (
        not is_folder(dataset)
        or dataset.loader is not _accelerate.open
        or not isinstance(dataset.transform, Transform)
    ):
        return None
    stage = dataset.transform._only_stage()
    is_plain = stage and stage.end.kind != "pillow" and not stage.subclass
    # The contrast of a large tensor is left to torch.
    return (
        stage
        if stage
        and is_plain
        and not any(step.get("style") == "v2-tensor" and "contrast" in step for step in stage.steps)
        else None
    )


def obstacle(loader: Any) -> str | None:
    if loader.collate_fn is not data.default_collate or loader.worker_init_fn is not None:
        return "its collate_fn or worker_init_fn is the user's own"
    if loader.persistent_workers or loader.batch_sampler is None or not getattr(loader, "in_order", True):
        return "its workers persist, or its batches are not made in order"
    return (
        None
        if stage_of(loader.dataset)
        else "its dataset is not a folder of images whose transform is all in C"
    )


class Worker:
    """Has generators of its own, seeded as torch seeds those of a worker process."""

    def __init__(self, dataset: Any, stage: Stage, base_seed: int, number: int) -> None:
        self.dataset, self.stage, self.thread = dataset, stage, ThreadPoolExecutor(1, "samepix-loader")
        numpy = np.random.MT19937()
        seeded: Any = np.random.RandomState(data._utils.worker._generate_state(base_seed, number))
        numpy.state = seeded.get_state(legacy=False)
        seed = base_seed + number
        self.host = _generators.host_of(
            torch().Generator().manual_seed(seed), random.Random(seed), lambda: numpy
        )

    def stop(self, process: int) -> None:
        if os.getpid() == process:
            self.thread.shutdown(wait=False, cancel_futures=True)

    def sample(self, index: int) -> tuple[Any, Any]:
        dataset = self.dataset
        while type(dataset) is data.Subset:
            dataset, index = dataset.dataset, dataset.indices[index]
        path, label = dataset.samples[index]
        try:
            return self.stage(open_lazily(path), self.host), label
        except _core.Failure:
            image = by_pillow(path)
        try:
            return self.stage(image, self.host), label
        except _core.Failure as failure:
            raise blame(error_of(*failure.args[:2]), path) from None

    def batch(self, indices: list[int], pins: bool) -> list[Any]:
        images, labels = zip(*map(self.sample, indices), strict=True)
        stack = torch().empty((len(images), *images[0].shape), dtype=images[0].dtype, pin_memory=pins)
        batch = [torch().stack(images, out=stack), data.default_collate(labels)]
        return data._utils.pin_memory.pin_memory(batch) if pins else batch


class Batches(Iterator[list[Any]]):
    """One epoch. It draws its seed and asks the sampler just when torch's own iterator does."""

    def __init__(self, loader: Any, stage: Stage) -> None:
        self.process = os.getpid()
        self.loader, self.indices = loader, enumerate(loader.batch_sampler)
        self.pins = loader.pin_memory and torch().cuda.is_available()
        seed = int(torch().empty((), dtype=torch().int64).random_(generator=loader.generator).item())
        self.workers = [Worker(loader.dataset, stage, seed, number) for number in range(loader.num_workers)]
        for worker in self.workers:
            weakref.finalize(self, worker.stop, self.process)
        self.coming: deque[Future[list[Any]]] = deque()
        for _ in range(loader.prefetch_factor * loader.num_workers):
            self.order_one()

    def order_one(self) -> None:
        for number, indices in self.indices:
            worker = self.workers[number % len(self.workers)]
            self.coming.append(worker.thread.submit(worker.batch, list(indices), self.pins))
            return

    def __next__(self) -> list[Any]:
        if os.getpid() != self.process:
            raise RuntimeError("a DataLoader's iterator cannot go on after a fork; make a new one")
        if not self.coming:
            raise StopIteration
        batch = self.coming.popleft()
        self.order_one()
        return batch.result(self.loader.timeout or None)

    def __len__(self) -> int:
        return len(self.loader)


class ThreadedLoader(data.DataLoader):  # type: ignore[misc]
    def __iter__(self) -> Any:
        stage = stage_of(self.dataset) if self.num_workers and not obstacle(self) else None
        return Batches(self, stage) if stage else super().__iter__()
