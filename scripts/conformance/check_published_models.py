"""Runs five published models on samepix's tensors and on their own processors', and compares the outputs.

It downloads them from Hugging Face, about 800 MB."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.numpy
import timm
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from samepix import accelerate

from common.command import IMAGES, samepix
from common.drawing import scene_bytes
from common.processors import (
    Outputs,
    as_array,
    difference,
    timm_processor,
    transformers_processor,
)

MODELS = {
    "google/vit-base-patch16-224": "AutoModelForImageClassification",
    "facebook/dinov2-small": "AutoModel",
    "microsoft/resnet-50": "AutoModelForImageClassification",
    "facebook/detr-resnet-50": "AutoModelForObjectDetection",
    "timm/resnet18.a1_in1k": "",
}


def network(name: str, folder: Path) -> Callable[[Outputs], Outputs]:
    if not MODELS[name]:
        model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
        return lambda inputs: {"logits": as_array(model(torch.tensor(inputs["pixel_values"])))}
    model = getattr(transformers, MODELS[name]).from_pretrained(folder).eval()
    return lambda inputs: {
        key: as_array(value)
        for key, value in model(**{key: torch.tensor(value) for key, value in inputs.items()}).items()
    }


def photos(folder: Path) -> list[Path]:
    if IMAGES:
        return sorted(IMAGES.glob("photos/*/*"))
    print("skipped: real photographs, as no folder of images was given")
    for seed, (width, height) in enumerate([(500, 375), (333, 500), (640, 427)]):
        Image.fromarray(scene_bytes(width, height, seed=seed)).save(folder / f"{seed}.jpg")
    return sorted(folder.iterdir())


def check(name: str, paths: list[Path], inferences: int) -> int:
    folder = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    run, faults = network(name, folder), 0
    inferred = {paths[index] for index in np.linspace(0, len(paths) - 1, inferences).astype(int)}
    for backend in ["torchvision", "pil"] if MODELS[name] else ["pil"]:
        processor = transformers_processor(folder, backend) if MODELS[name] else timm_processor(folder)
        same_tensors = same_outputs = 0
        for path in paths:
            options = [
                path,
                "--model",
                name,
                "--model-backend",
                backend,
                "--format",
                "safetensors",
            ]
            ours, theirs = safetensors.numpy.load(samepix(options)), processor([path])
            same_tensors += not difference(ours, theirs)
            same_outputs += path in inferred and not difference(run(ours), run(theirs))
        print(
            f"{name}, {backend}: identical tensors for {same_tensors} of {len(paths)} photos, "
            f"and identical outputs for {same_outputs} of {len(inferred)}"
        )
        faults += same_tensors < len(paths) or same_outputs < len(inferred)
    return faults


def check_pipeline(task: str, name: str, paths: list[Path]) -> int:
    """transformers' own pipeline(), with its image processor and with the accelerated one."""
    usual = transformers.pipeline(task, model=name)
    faster = transformers.pipeline(
        task, model=usual.model, image_processor=accelerate(usual.image_processor, strict=True)
    )
    same = sum(usual(str(path)) == faster(str(path)) for path in paths)
    print(f"{name}, pipeline({task!r}): identical outputs for {same} of {len(paths)} photos")
    return same < len(paths)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inferences", type=int, default=20, help="the photos that go through each network")
    inferences = parser.parse_args().inferences
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        paths = photos(Path(folder))
        faults = sum(check(name, paths, inferences) for name in MODELS)
        some = paths[:: max(len(paths) // inferences, 1)]
        faults += check_pipeline("image-classification", "google/vit-base-patch16-224", some)
        faults += check_pipeline("object-detection", "facebook/detr-resnet-50", some)
        return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
