"""Compares --model with each real image processor, on random settings and shapes, alone and in batches."""

import argparse
import inspect
import json
import re
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import safetensors.torch
import transformers
from PIL import Image
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

from common.command import ROOT, CommandError, samepix
from common.model_settings import Settings, draw_config, load_processor, save_config
from common.processors import (
    IS_VERSION_4,
    TEXTS,
    Outputs,
    as_array,
    describe_releases,
    difference,
    offered_classes,
    transformers_processor,
)

FILES = ["photo.jpg", "gray.jpg", "rotated.jpg", "progressive.jpg", "rgba.png", "palette.png", "gray.png"]
FILES += ["keyed.png"]
# What the manual lists as refused, though the processor gives a result.
KNOWN_REFUSALS = [
    "would make image_sizes wrong",
    "the type depends on the batch",
    "gives float64",
    "whole blocks",
    "no resample 4 or 5",
    "the result is empty",
    "is not reproduced on",
    "samepix takes",
    "its size would depend on its margin",
    "is not that of each input in turn",
    "--input-layout",
    "--no-color-last",
]
NO_ARRAYS = {"timm", "TimmWrapper", "open_clip"}
# The classes whose PIL back end is refused.
WITHOUT_PIL = {"Kosmos2_5", "Owlv2", "Pix2Struct", "ZoeDepth"}
REFUSED_IN = {"Fuyu": ["larger than the size that the model pads to"]}


def draw_image(random: Random, path: Path, like: Path | None = None) -> Path:
    """Noise shows a wrong tap or offset in every pixel."""
    if random.random() < 0.08 and not like:
        return ROOT / "tests" / "inputs" / random.choice(FILES)
    side = random.randint(8, 160)
    height, width = random.choice(
        [(side, side), (side, 2 * side), (3 * side, side), (random.randint(5, 12), random.randint(100, 700))]
        + [(random.randint(8, 300), random.randint(8, 300)) for _ in range(8)]
    )
    if like:
        width, height = Image.open(like).size
    pixels = np.random.default_rng(random.getrandbits(32)).integers(0, 256, (height, width, 3), np.uint8)
    Image.fromarray(pixels).save(path, compress_level=0)
    return path


def draw_array(random: Random, path: Path) -> Path:
    """Of one, three or four channels on either side, or a 16-bit PNG."""
    shape = random.randint(8, 200), random.randint(8, 200), random.choice([1, 1, 3, 3, 3, 4])
    noise = np.random.default_rng(random.getrandbits(32)).random(shape)
    deep = (noise * 65536).astype(np.uint16)
    if random.random() < 0.1:
        Image.fromarray(deep[..., 0]).save(path := path.with_suffix(".png"))
        return path
    array: Any = random.choice([(noise * 255).astype(np.uint8), deep, noise.astype(np.float32), noise])
    np.save(path, np.ascontiguousarray(random.choice([array, np.moveaxis(array, -1, 0)])))
    return path


def size_of(path: Path) -> object:
    return (np.load(path).shape, np.load(path).dtype.name) if path.suffix == ".npy" else Image.open(path).size


def draw_batch(random: Random, folder: Path, count: int) -> list[Path]:
    """Some are of one size, since many classes join no others."""
    first = draw_image(random, folder / "0.png")
    like = first if random.random() < 0.3 else None
    return list(
        dict.fromkeys([first, *(draw_image(random, folder / f"{n}.png", like) for n in range(1, count))])
    )


def ours(folder: Path, paths: Sequence[Path], options: Sequence[object]) -> Outputs:
    output = folder / "out.safetensors"
    output.unlink(missing_ok=True)
    samepix([*paths, "--model", folder, "-o", output, *options])
    return {name: as_array(value) for name, value in safetensors.torch.load(output.read_bytes()).items()}


def judge(folder: Path, name: str, backend: str, paths: Sequence[Path]) -> tuple[str, str]:
    """The outcome of one case, and the details of a bad one."""
    try:
        theirs = load_processor(folder, name, backend)(paths)
    except Exception as cause:
        theirs, refusal = None, repr(cause)
    try:
        given = ours(folder, paths, ["--model-backend", backend])
    except CommandError as cause:
        if not re.search(": status [123]:", str(cause)):
            return "wrong", str(cause)
        if theirs is None:
            return "refused by both", ""
        is_known = IS_VERSION_4 or any(
            text in str(cause) for text in KNOWN_REFUSALS + REFUSED_IN.get(name, [])
        )
        return "refused as documented" if is_known else "wrong", str(cause)
    if theirs is None:
        return "refused by the processor alone", refusal
    if name == "Lfm2Vl" and "pixel_attention_mask" in theirs:
        mask, patches = theirs["pixel_attention_mask"], theirs["pixel_values"].shape[1]
        # A defect that the manual lists: past the token limit, the mask is shorter than the patches.
        theirs["pixel_attention_mask"] = np.pad(
            mask, [(0, 0), (0, patches - mask.shape[1])], constant_values=1
        )
    fault = difference(given, theirs)
    return ("wrong", fault) if fault else ("identical", "")


def program_fault(folder: Path, backend: str, path: Path) -> str | None:
    """How the program of explain --python differs from samepix."""
    options = ["--model-backend", backend]
    names: dict[str, Any] = {"__name__": "program"}
    try:
        exec(samepix(["explain", "--python", "--model", folder, *options]), names)
        outputs = names["preprocess"](path)
    except Exception as cause:
        return repr(cause)
    theirs = {key: as_array(value) for key, value in outputs.items() if key not in TEXTS}
    return difference(ours(folder, [path], options), theirs)


def check_class(name: str, backend: str, cases: int, seed: int, verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in range(cases):
        random = Random(f"{seed} {name} {backend} {case}")
        config = draw_config(random, name, backend, keeps_defaults=case in (0, 21))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "model"
            save_config(folder, name, config)
            paths = draw_batch(random, folder, 1 + case % 2 * random.randint(1, 2))
            is_array = case % 4 == 2 and name not in NO_ARRAYS and not IS_VERSION_4
            paths = [draw_array(random, folder / "0.npy")] if is_array else paths
            outcome, details = judge(folder, name, backend, paths)
            is_first_drawn = (
                outcome == "identical" and case > 0 and counts[outcome] < 2 and not (IS_VERSION_4 or is_array)
            )
            if is_first_drawn and (fault := program_fault(folder, backend, paths[0])):
                outcome, details = "wrong", f"explain --python: {fault}"
            counts[outcome] += 1
            if outcome == "wrong" or (verbose and details):
                sizes = [size_of(path) for path in paths]
                print(
                    f"{outcome}: {name} {backend} case {case}: {details.strip()[-240:]}\n"
                    f"  {sizes} {json.dumps(config)}"
                )
    if counts["identical"] < cases / 6 and not IS_VERSION_4:
        print(f"wrong: {name} {backend} was identical in only {counts['identical']} of {cases} cases")
        counts["wrong"] += 1
    return counts


def explained(config: Settings, file: str = "preprocessor_config.json") -> Settings:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "preprocessor_config.json").write_text('{"apply_ocr": false}')
        (Path(folder) / file).write_text(json.dumps(config))
        model: Settings = json.loads(samepix(["explain", "--json", "--model", folder]))["model"]
        return model


def check_model_types(offered: dict[str, list[str]]) -> int:
    """Each model type leads to the class, and each class has as many back ends as transformers lists."""
    faults = 0
    for model_type, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items():
        backends = {backend: name.split("ImageProcessor")[0] for backend, name in classes.items() if name}
        name = next(iter(backends.values()))
        try:
            found = explained({"model_type": model_type}, "config.json")["class"]
        except CommandError:
            found = None
        is_right = (
            found == f"{name}ImageProcessor" and len(offered[name]) + (name in WITHOUT_PIL) == len(backends)
            if name in offered
            else not found
        )
        if not is_right:
            print(f"wrong: the model type {model_type} gives {found}, and has {backends}")
        faults += not is_right
    print(f"{len(IMAGE_PROCESSOR_MAPPING_NAMES)} model types: {faults} wrong")
    return faults


def check_wrappers(offered: dict[str, list[str]], seed: int) -> int:
    """A processor of text and images calls its image processor with its own images_kwargs."""
    faults = count = 0
    for model_type, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items():
        name = next(name for name in classes.values() if name).split("ImageProcessor")[0]
        wrapper = transformers.models.auto.processing_auto.PROCESSOR_MAPPING_NAMES.get(model_type)
        # One whose tokenizer is not installed is a stand-in, which has no images_kwargs.
        call = dict(
            inspect.getattr_static(getattr(transformers, wrapper or "", None), "images_kwargs", None) or {}
        )
        # The wrapper takes the rows and columns out again.
        for key in ["return_tensors", "return_row_col_info"]:
            call.pop(key, None)
        for case in range(6 if call and name in offered else 0):
            random = Random(f"{seed} {wrapper} {case}")
            with tempfile.TemporaryDirectory() as scratch:
                folder, backend = Path(scratch) / "model", offered[name][0]
                save_config(folder, name, draw_config(random, name, backend) | {"processor_class": wrapper})
                paths = [draw_image(random, folder / "0.png")]
                try:
                    theirs = transformers_processor(folder, backend, **call)(paths)
                    fault = difference(ours(folder, paths, []), theirs)
                except CommandError as cause:
                    fault = None if any(text in str(cause) for text in KNOWN_REFUSALS) else str(cause)
                except Exception:
                    continue
            if fault:
                print(f"wrong: {wrapper} case {case}: {fault}")
            faults += bool(fault)
            count += 1
    print(f"{count} cases with a processor_class: {faults} wrong")
    return faults + (count == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="*", help="such as CLIP, timm or open_clip; all by default")
    parser.add_argument("--cases", type=int, default=40, help="for each class and back end")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="show the cases that only one side refuses")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    offered = offered_classes()
    print(describe_releases())
    totals: Counter[str] = Counter()
    for name, backends in (offered | {"timm": ["pil"], "open_clip": ["pil"]}).items():
        for backend in backends if name in options.classes or not options.classes else []:
            totals += check_class(name, backend, options.cases, options.seed, options.verbose)
    print(
        f"{len(options.classes or offered)} classes: "
        + ", ".join(f"{count} {what}" for what, count in totals.most_common())
    )
    if not options.classes and not IS_VERSION_4:
        totals["wrong"] += check_model_types(offered) + check_wrappers(offered, options.seed)
    return int(totals["wrong"] > 0 or not totals["identical"])


if __name__ == "__main__":
    sys.exit(main())
