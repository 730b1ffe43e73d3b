"""Compares samepix.accelerate(processor) with each real processor, on random settings, inputs and calls."""

import argparse
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import samepix
import torch
from PIL import Image
from samepix._processor_outputs import are_same

from common.command import ROOT
from common.model_settings import draw_config, draw_settings, save_config
from common.processors import PAIRED, describe_releases, load_real, offered_classes

FILES = sorted(
    path
    for folder in ("inputs", "formats/tagged")
    for path in (ROOT / "tests" / folder).iterdir()
    if path.suffix in (".jpg", ".png", ".webp")
)
MakeImage = Callable[[], Any]


def draw_image(random: Random, holder: str) -> MakeImage:
    """Each side gets images of its own, since a processor may decode or change them."""
    path = random.choice(FILES)
    shape = random.randint(5, 200), random.randint(5, 200), random.choice([3, 3, 3, 1, 4])
    array = np.random.default_rng(random.getrandbits(32)).integers(0, 256, shape, np.uint8)
    array = random.choice(
        [array, array, (array / 255).astype(np.float32), array / 255, array * np.uint16(257)]
    )
    array = random.choice([array, np.moveaxis(array, -1, 0).copy()])
    makers: dict[str, MakeImage] = {
        "path": lambda: str(path),
        "pillow": lambda: Image.open(path),
        "numpy": array.copy,
        "torch": lambda: torch.tensor(array),
    }
    return makers[holder]


def draw_images(random: Random, name: str) -> MakeImage:
    holder = random.choice(["path", "pillow", "numpy", "torch"])
    a, b, c = (draw_image(random, holder) for _ in range(3))
    if name in PAIRED and random.random() < 0.7:
        return random.choice(
            [lambda: [a(), b()], lambda: [[a(), b()], [c(), a()]], lambda: [a(), b(), c(), a()]]
        )
    return random.choice(
        [a, a, lambda: [a()], lambda: [a(), b()], lambda: [[a()], [b()]], lambda: [[a(), b()], [c()]]]
    )


def judge(real: Any, fast: Any, images: MakeImage, call: dict[str, Any]) -> str:
    try:
        ours = fast(images(), **call)
    except samepix.Error:
        return "left to the real code"
    except Exception:
        ours = None
    try:
        theirs = real(images(), **call)
    except Exception:
        theirs = None
    return "wrong" if not are_same(ours, theirs) else "refused by both" if ours is None else "identical in C"


def check_class(name: str, backend: str, cases: int, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    random = Random(f"{seed} {name} {backend}")
    with tempfile.TemporaryDirectory() as scratch:
        for attempt in range(20):
            save_config(
                folder := Path(scratch) / str(attempt), name, config := draw_config(random, name, backend)
            )
            try:
                real = load_real(folder, backend)
                fast = samepix.accelerate(real, strict=True)
                break
            except Exception:
                continue
        else:
            print(f"wrong: {name} {backend} was never accelerated")
            return Counter(wrong=1)
    for case in range(cases):
        settings = draw_settings(random, name, backend) if case == cases - 1 and name != "TimmWrapper" else {}
        call = dict(random.sample(sorted(settings.items()), min(len(settings), 2)))
        call["return_tensors"] = "pt" if case % 4 else random.choice(["np", None])
        if name == "OneFormer" and case % 2:
            call["task_inputs"] = ["semantic"]
        counts[outcome := judge(real, fast, draw_images(random, name), call)] += 1
        if outcome == "wrong":
            print(f"wrong: {name} {backend} case {case}: {call} {config}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="*", help="such as CLIP; all by default")
    parser.add_argument("--cases", type=int, default=12, help="for each class and back end")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(describe_releases())
    totals: Counter[str] = Counter()
    for name, backends in offered_classes().items():
        for backend in backends if name in options.classes or not options.classes else []:
            totals += check_class(name, backend, options.cases, options.seed)
    print(", ".join(f"{count} {what}" for what, count in totals.most_common()))
    return int(totals["wrong"] > 0 or not totals["identical in C"])


if __name__ == "__main__":
    sys.exit(main())
