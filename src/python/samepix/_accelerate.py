"""samepix.accelerate and samepix.open. What they need is imported when they are called."""

from __future__ import annotations

import copy
import os
import sys
from typing import TYPE_CHECKING, Any

from samepix._errors import OptionError

if TYPE_CHECKING:
    from PIL.Image import Image

    from samepix._sources import Readable


def open(source: str | os.PathLike[str] | bytes | Readable) -> Image:
    """Stands for `PIL.Image.open(source).convert("RGB")`, and also takes the bytes of a file.

    Only the header is decoded until pixels are asked for, so damage shows then. An accelerated transform
    decodes just the part that it needs.
    """
    from samepix._image import open_lazily

    return open_lazily(source)


def opens_with_pillow(loader: Any) -> bool:
    folder: Any = sys.modules.get("torchvision.datasets.folder")
    return folder is not None and (
        loader is folder.pil_loader
        or (loader is folder.default_loader and sys.modules["torchvision"].get_image_backend() == "PIL")
    )


def accelerate_dataset(original: Any, strict: bool) -> Any:
    dataset, settings = copy.copy(original), vars(original)
    if settings.get("transform") is not None:
        dataset.transform = accelerate(original.transform, strict=strict)
        # torchvision's datasets hold it a second time, with that of the targets.
        if getattr(settings.get("transforms"), "transform", None) is original.transform:
            dataset.transforms = copy.copy(original.transforms)
            dataset.transforms.transform = dataset.transform
        if opens_with_pillow(settings.get("loader")):
            dataset.loader = open
    elif "dataset" in settings:
        dataset.dataset = accelerate_dataset(original.dataset, strict)
    elif "datasets" in settings:
        dataset.datasets = [accelerate_dataset(part, strict) for part in original.datasets]
    elif strict:
        raise OptionError(f"this {type(original).__name__} has no transform to accelerate")
    return dataset


def accelerate_loader(original: Any, strict: bool) -> Any:
    from samepix._threaded import ThreadedLoader, obstacle

    loader = copy.copy(original)
    vars(loader).update(dataset=accelerate_dataset(original.dataset, strict), _iterator=None)
    is_plain = type(original) is ThreadedLoader.__base__
    reason = obstacle(loader) if is_plain else "it is a subclass"
    if strict and reason and loader.num_workers:
        raise OptionError(f"this loader cannot run on threads: {reason}")
    if is_plain:
        loader.__class__ = ThreadedLoader
    return loader


def accelerate(original: Any, *, strict: bool = False) -> Any:
    """Returns something that stands wherever `original` stood, and gives the same results sooner.

    It takes a transform of torchvision or timm, or an object that holds some; a dataset with a `transform`,
    or a DataLoader over one; or an image processor of transformers, or a processor that holds one. What
    samepix cannot do runs in the original code, unless `strict` is set, which raises.
    """
    from samepix._processor import accelerate_processor, is_processor

    if is_processor(original):
        return accelerate_processor(original, strict)
    data: Any = sys.modules.get("torch.utils.data")
    if data and isinstance(original, data.Dataset):
        return accelerate_dataset(original, strict)
    if data and isinstance(original, data.DataLoader):
        return accelerate_loader(original, strict)
    if not callable(original) or isinstance(original, type):
        raise OptionError(f"samepix cannot stand in for a {type(original).__name__}")
    from samepix._transform import Transform

    return Transform(original.original if isinstance(original, Transform) else original, strict)
