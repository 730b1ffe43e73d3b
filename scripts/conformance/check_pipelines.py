"""Compares the colour, geometry and value options with the real library calls, from file to array."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from common import pipelines, region_pipelines
from common.command import IMAGES, ROOT, resized

PHOTOS = 10


def all_cases() -> Iterator[tuple[Path, pipelines.FileCase]]:
    inputs = ROOT / "tests" / "inputs"
    yield from ((inputs, case) for case in pipelines.pipeline_cases(inputs))
    yield from ((inputs, case) for case in region_pipelines.step_cases(inputs))
    photos = sorted(IMAGES.glob("photos/*/*")) if IMAGES else []
    if not photos:
        print("skipped: real photographs, as no folder of images was given")
    for photo in photos[:: max(len(photos) // PHOTOS, 1)]:
        for make in (
            pipelines.geometry_cases,
            pipelines.tensorflow_cases,
            pipelines.value_cases,
            region_pipelines.region_cases,
        ):
            yield from ((photo.parent, case) for case in make(photo.parent, photo.name))


def main() -> int:
    passed = failed = 0
    for folder, (name, options, result) in all_cases():
        ours, theirs = resized(folder / name, options.split()), np.atleast_3d(np.asarray(result))
        if ours.dtype == theirs.dtype and np.array_equal(ours, theirs):
            passed += 1
        else:
            failed += 1
            print(
                f"differs: {name} {options}: {ours.shape} {ours.dtype} against {theirs.shape} {theirs.dtype}"
            )
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
