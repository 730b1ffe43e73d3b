"""The real pipeline behind each preset, from a file to an array."""

import __future__

import ast
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image

from common.command import ROOT
from common.libraries import tensorflow_module, torch_module

Pipeline = Callable[[Path], Any]


@cache
def packages() -> Path:
    """Installs the pipelines' own code apart, so that their dependencies cannot move the pinned libraries."""
    requirements = ROOT / "scripts" / "requirements" / "pipelines.txt"
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "samepix" / "pipelines"
    receipt = folder / "installed.txt"
    if not receipt.exists() or receipt.read_bytes() != requirements.read_bytes():
        shutil.rmtree(folder, ignore_errors=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
        subprocess.run([*pip, "--no-compile", "--target", str(folder), "-r", str(requirements)], check=True)
        shutil.copy(requirements, receipt)
    sys.path.append(str(folder))
    return folder


def run_definitions(file: str, names: set[str], scope: dict[str, Any]) -> None:
    """Runs only the named functions and classes of an installed file.

    Importing these packages whole would need their other dependencies, and Ultralytics would go online.
    """
    source = ast.parse((packages() / file).read_text())
    found: list[ast.stmt] = [
        node
        for node in ast.walk(source)
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in names
    ]
    exec(compile(ast.Module(found, []), file, "exec", __future__.annotations.compiler_flag), scope)


def on_rgb(transform: Callable[[Image.Image], Any]) -> Pipeline:
    from torchvision.datasets.folder import pil_loader

    return lambda path: transform(pil_loader(path))


def imagenet(weights: str) -> Pipeline:
    from torchvision.models import ResNet50_Weights

    return on_rgb(ResNet50_Weights[weights].transforms())


def timm(**settings: Any) -> Pipeline:
    packages()
    from timm.data import create_transform, resolve_data_config

    return on_rgb(create_transform(**resolve_data_config(settings)))


def clip() -> Pipeline:
    from torchvision import transforms

    scope = {**vars(transforms), "BICUBIC": transforms.InterpolationMode.BICUBIC}
    run_definitions("clip/clip.py", {"_transform", "_convert_image_to_rgb"}, scope)
    transform = scope["_transform"](224)
    return lambda path: transform(Image.open(path))


def clean_fid() -> Pipeline:
    packages()
    from cleanfid.utils import ResizeDataset

    return lambda path: ResizeDataset([path], "clean")[0]


def yolo(size: tuple[int, int]) -> Pipeline:
    import cv2

    scope: dict[str, Any] = {"cv2": cv2, "np": np, "torch": torch_module(), "PIL_FALLBACK_SUFFIXES": ()}
    run_definitions("ultralytics/utils/patches.py", {"imread"}, scope)
    run_definitions("ultralytics/data/augment.py", {"BaseTransform", "LetterBox"}, scope)
    run_definitions("ultralytics/engine/predictor.py", {"preprocess", "pre_transform"}, scope)
    model, arguments = SimpleNamespace(fp16=False, stride=32), SimpleNamespace(rect=False)
    predictor = SimpleNamespace(imgsz=size, device="cpu", model=model, args=arguments, scale_fill=False)
    predictor.pre_transform = partial(scope["pre_transform"], predictor)
    return lambda path: scope["preprocess"](predictor, [scope["imread"](path)])[0]


def meta_dataset(side: int) -> Pipeline:
    """Meta-Dataset is not on PyPI, so these are the TensorFlow calls that its ImageDecoder makes."""
    images = tensorflow_module().compat.v1.image

    def decode(path: Path) -> Any:
        pixels = images.decode_image(path.read_bytes(), channels=3)
        result = images.resize_images(pixels, [side, side], "bilinear", align_corners=True)
        return 2 * (tensorflow_module().cast(result, "float32") / 255.0 - 0.5)

    return decode


def preset_pipelines() -> dict[str, Pipeline]:
    """By the options that stand for each."""
    torch_module()
    return {
        "--preset imagenet": imagenet("IMAGENET1K_V1"),
        "--preset imagenet-v2": imagenet("IMAGENET1K_V2"),
        "--preset timm": timm(input_size=(3, 224, 224)),
        "--preset timm --crop 288 --crop-fraction 0.95": timm(input_size=(3, 288, 288), crop_pct=0.95),
        "--preset timm --crop h=128,w=96 --crop-fraction 0.9": timm(input_size=(3, 128, 96), crop_pct=0.9),
        "--preset clip": clip(),
        "--preset clean-fid": clean_fid(),
        "--preset yolo": yolo((640, 640)),
        "--preset yolo --size h=96,w=160": yolo((96, 160)),
        "--preset meta-dataset": meta_dataset(84),
        "--preset meta-dataset --size 126": meta_dataset(126),
    }


def known_departure(options: str, path: Path) -> str | None:
    """The differences that the manual lists."""
    mode = Image.open(path).mode
    if mode == "I;16" and "yolo" not in options and "meta-dataset" not in options:
        return "Pillow clips 16-bit grey"
    if mode == "CMYK" and ("yolo" in options or "meta-dataset" in options):
        return "CMYK is rounded as in Pillow"
    return None


def drawn_pictures() -> list[Path]:
    return sorted(path for path in (ROOT / "tests" / "inputs").iterdir() if path.suffix in (".png", ".jpg"))
