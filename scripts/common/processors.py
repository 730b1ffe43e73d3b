"""The real image processors of transformers, timm and open_clip, run on a model's folder."""

import json
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import timm
import torch
import transformers
from PIL import Image, ImageOps

from common.command import Array, samepix

Outputs = dict[str, Array]
Processor = Callable[[Sequence[Path]], Outputs]

torch.set_num_threads(1)
transformers.logging.set_verbosity_error()

# These take a list of images for each sample. Videos here have one frame.
NESTED = {
    "Fuyu",
    "GraniteDocling",
    "UltraVBert",
    "Idefics2",
    "Idefics3",
    "Mllama",
    "SmolVLM",
    "Tvp",
    "VideoMAE",
    "Vivit",
}
PAIRED = {"EfficientLoFTR", "LightGlue", "SuperGlue"}
# These open no file themselves.
NO_PATHS = {"VideoMAE", "Vivit"}
# Outputs that do not depend on the image: text, and an empty list.
TEXTS = {"task_inputs", "patch_offsets"}
IS_VERSION_4 = transformers.__version__.startswith("4.")


def describe_releases() -> str:
    names = ["transformers", "timm", "open_clip_torch", "torch", "torchvision", "pillow"]
    return ", ".join(f"{name} {version(name)}" for name in names)


def offered_classes() -> dict[str, list[str]]:
    """The back ends of each class that samepix offers, under its name without "ImageProcessor"."""
    classes = json.loads(samepix(["libraries", "--json"]))["models"]
    offered = {entry["class"].removesuffix("ImageProcessor"): entry["backends"] for entry in classes}
    installed = {
        name: [each for each in backends if real_class(name, each)] for name, backends in offered.items()
    }
    return {name: backends for name, backends in installed.items() if backends}


def real_class(name: str, backend: str) -> Any:
    """None if the installed release lacks it."""
    if IS_VERSION_4:
        return getattr(transformers, f"{name}ImageProcessor{'' if backend == 'pil' else 'Fast'}", None)
    twin = getattr(transformers, f"{name}ImageProcessorPil", None) if backend == "pil" else None
    return twin or getattr(transformers, f"{name}ImageProcessor")


def load_real(folder: Path | str, backend: str) -> Any:
    choice: dict[str, object] = {"use_fast": backend != "pil"} if IS_VERSION_4 else {"backend": backend}
    return transformers.AutoImageProcessor.from_pretrained(folder, **choice)


def as_array(value: Any) -> Array:
    """Some outputs stay lists, which become arrays as torch would make them. bfloat16 becomes its bits."""
    if isinstance(value, list) and value and isinstance(value[0], torch.Tensor):
        value = torch.stack(value)
    tensor = torch.as_tensor(value).contiguous()
    return np.asarray(tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor)


def transformers_processor(folder: Path | str, backend: str, **call: Any) -> Processor:
    processor = load_real(folder, backend)
    name = type(processor).__name__.split("ImageProcessor")[0]

    def run(paths: Sequence[Path]) -> Outputs:
        images: list[Any] = [
            ImageOps.exif_transpose(Image.open(path)).convert("RGB")
            if (name in NO_PATHS or IS_VERSION_4) and path.suffix != ".npy"
            else str(path)
            for path in paths
        ]
        images = [
            np.load(path) if path.suffix == ".npy" else image
            for path, image in zip(paths, images, strict=True)
        ]
        if name == "TimmWrapper":
            images = [Image.open(path).convert("RGB") for path in paths]
        is_half = name in PAIRED and len(images) == 1
        if name in PAIRED:
            images = [images * 2] if is_half else [images[at : at + 2] for at in range(0, len(images), 2)]
        outputs = processor(
            [[image] for image in images] if name in NESTED else images, return_tensors="pt", **call
        )
        if is_half:
            outputs = {"pixel_values": outputs["pixel_values"][:, :1]}
        if isinstance(outputs, torch.Tensor):
            outputs = {"pixel_values": outputs}
        return {key: as_array(value) for key, value in outputs.items() if key not in TEXTS}

    return run


def stacking(transform: Callable[[Image.Image], torch.Tensor]) -> Processor:
    return lambda paths: {"pixel_values": as_array([transform(Image.open(path)) for path in paths])}


def timm_processor(folder: Path, use_test_size: bool = False) -> Processor:
    config = timm.models._hub.load_model_config_from_path(folder)[0]
    data = timm.data.resolve_data_config(pretrained_cfg=config, use_test_size=use_test_size)
    transform = timm.data.create_transform(**data)
    return stacking(lambda image: transform(image.convert("RGB")))


def open_clip_processor(folder: Path) -> Processor:
    config = json.loads((folder / "open_clip_config.json").read_text())
    settings = open_clip.transform.merge_preprocess_dict(
        open_clip.transform.PreprocessCfg(), config.get("preprocess_cfg", {})
    )
    settings["size"] = config["model_cfg"]["vision_cfg"].get("image_size", 224)
    return stacking(
        open_clip.transform.image_transform_v2(open_clip.transform.PreprocessCfg(**settings), is_train=False)
    )


def difference(ours: Outputs, theirs: Outputs) -> str | None:
    """The first way in which names, shapes, types or bytes differ."""
    if ours.keys() != theirs.keys():
        return f"outputs {sorted(ours)}, not {sorted(theirs)}"
    for name, right in theirs.items():
        given = ours[name]
        if (given.shape, given.dtype) != (right.shape, right.dtype):
            return f"{name} is {given.dtype}{given.shape}, not {right.dtype}{right.shape}"
        if given.tobytes() != right.tobytes():
            gap = np.abs(given.astype(np.float64) - right)
            return f"{name} differs in {np.count_nonzero(gap)} of {gap.size} values, by up to {gap.max():.3g}"
    return None
