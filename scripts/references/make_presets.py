"""Stores the hash of what each preset's real pipeline makes from the drawn inputs."""

import hashlib

import numpy as np

from common.command import ROOT, npy_bytes
from common.preset_pipelines import drawn_pictures, known_departure, preset_pipelines

NAMES = {"photo.jpg", "gray.jpg", "cmyk.jpg", "rotated.jpg", "rgba.png", "palette.png", "gray16.png"}


def main() -> None:
    lines = []
    for options, pipeline in preset_pipelines().items():
        for path in drawn_pictures():
            if path.name in NAMES and not known_departure(options, path):
                digest = hashlib.sha256(npy_bytes(np.ascontiguousarray(pipeline(path)))).hexdigest()
                lines.append(f"{digest[:16]} {path.name} {options}\n")
    folder = ROOT / "tests" / "references" / "datasets"
    folder.mkdir(exist_ok=True)
    (folder / "presets.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
