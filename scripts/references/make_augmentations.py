"""Stores the hash of what drawn transforms of torchvision and timm make of an image, beside their recipes."""

import hashlib
import json
import random
import warnings

import numpy as np
import samepix
import torch
from PIL import Image

from common.augmentations import Drawer, drawn_timm, seed_all
from common.command import ROOT

COMPOSITIONS, SEEDS = 150, 2


def main() -> None:
    warnings.simplefilter("ignore")
    image, lines = Image.open(ROOT / "tests" / "inputs" / "rgb.png").convert("RGB"), []
    for number in range(COMPOSITIONS):
        rng = random.Random(number)
        original = drawn_timm(rng) if number % 5 == 0 else Drawer(rng).composition()
        options = samepix.accelerate(original).options
        if options is None:
            continue
        steps = json.loads(dict(options)[b"recipe"])["steps"]
        # Without torch to ask, a blur's weights may be off in their last bits.
        if any(step["step"] == "gaussian-blur" for step in steps):
            continue
        hashes = []
        for seed in range(number * SEEDS, (number + 1) * SEEDS):
            seed_all(seed)
            result = original(image)
            array = result.permute(1, 2, 0).numpy() if torch.is_tensor(result) else np.asarray(result)
            hashes.append(f"{seed}:{hashlib.sha256(array.tobytes()).hexdigest()[:12]}")
        lines.append(f"{','.join(hashes)} {json.dumps(steps, separators=(',', ':'))}\n")
    (ROOT / "tests" / "references" / "augmentations.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
