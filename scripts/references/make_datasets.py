"""Stores shards from the real writers, and a stack from the real ImageFolder."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from common.command import ROOT
from common.shards import INPUTS, write_examples


def main() -> None:
    from torchvision.datasets import ImageFolder

    folder = ROOT / "tests" / "references" / "datasets"
    folder.mkdir(exist_ok=True)
    write_examples(folder)
    with tempfile.TemporaryDirectory() as root:
        for line in (folder / "classes.txt").read_text().splitlines():
            source, name = line.split(" ", 1)
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(INPUTS / source, Path(root, name))
        dataset = ImageFolder(root, lambda image: np.asarray(image.resize((8, 6))))
        images = np.stack([image for image, _ in dataset])
    np.save(folder / "classes.npy", images)
    np.save(folder / "classes.labels.npy", np.array(dataset.targets))
    save_file({"images": images}, folder / "classes.safetensors")


if __name__ == "__main__":
    main()
