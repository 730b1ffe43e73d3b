"""Compares every path with the libraries of this interpreter, on photographs and fresh random cases.

samepix learns their releases from --releases. Each path's score is printed as a line of JSON.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np

from common import cases
from common.cases import Path, Random
from common.command import IMAGES, Array, resized
from common.libraries import (
    NUMPY_TYPES,
    Method,
    Target,
    all_libraries,
    choose_avx2_where_it_matters,
    reference,
)

FLOAT_TOLERANCE = 2e-6
BYTE_SHARE_TOLERANCE = 1e-4
CASES_PER_PHOTO = 50


@dataclass
class Score:
    library: str
    release: str
    range: str
    path: str
    cases: int = 0
    identical: int = 0
    failures: int = 0
    samples: int = 0
    differing_samples: int = 0
    largest_error: float = 0
    first_failure: str = ""

    def fail(self, description: str) -> None:
        self.failures += 1
        self.first_failure = self.first_failure or description


def photographs(random: Random) -> list[Array]:
    from PIL import Image

    from common.drawing import scene_bytes

    if not IMAGES:
        print("no folder of images was given, so drawn ones stand in for photographs", file=sys.stderr)
        return [scene_bytes(*size, seed=size[0]) for size in [(500, 375), (333, 500)]]
    paths = sorted(IMAGES.glob("photos/*/*"))
    return [
        np.asarray(Image.open(paths[index]).convert("RGB")) for index in random.integers(len(paths), size=12)
    ]


def endless_cases(random: Random, path: Path, photos: list[Array]) -> Iterator[tuple[Method, Array, Target]]:
    def with_extras(extras: dict[str, object]) -> Method:
        return replace(path.method, extras=extras | cases.random_torch_settings(random, path.method))

    while True:
        image = photos[random.integers(len(photos))].astype(NUMPY_TYPES[path.type])
        width, height = (int(side) for side in random.integers(60, 700, 2))
        image = image / 255 if image.dtype.kind == "f" else image
        yield with_extras(path.method.extras), image, Target(size=(width, height))
        for _ in range(CASES_PER_PHOTO - 1):
            size, new_size = cases.random_sizes(random)
            many = random.random() < 0.1 and (path.method.library, path.method.mode) != ("opencv", "area")
            channels = int(random.integers(5, 20) if many else random.integers(1, 5))
            method = with_extras(cases.random_extras(random, path, size))
            target = cases.random_target(random, method, size, new_size)
            yield method, cases.random_image(random, size, channels, path.type), target


def error_between(ours: Array, theirs: Array, image: Array, method: Method) -> float:
    """In levels for integers, and as a share of the input's full scale for floats."""
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        return np.inf
    if ours.dtype.kind != "f":
        return float(np.abs(ours.astype(np.int64) - theirs).max())
    finite = np.isfinite(ours) & np.isfinite(theirs)
    disputed = int((np.isfinite(ours) != np.isfinite(theirs)).sum())
    # Exactly on a pixel, IPP may take the window before it, which moves the edge of a NaN's reach.
    if disputed > (int((~finite).sum()) // 4 if cases.goes_to_ipp(method) else 0):
        return np.inf
    full_scale = max(1.0, float(np.abs(image[np.isfinite(image)]).max(initial=0)))
    return float(np.abs(ours[finite].astype(np.float64) - theirs[finite]).max(initial=0)) / full_scale


@cache
def is_amd() -> bool:
    with open("/proc/cpuinfo") as lines:
        found = any("AuthenticAMD" in line for line in lines)
    if not found:
        print("Pillow-SIMD's RGBA cases are skipped: samepix gives its pixels on AMD's CPUs", file=sys.stderr)
    return found


def needs_another_processor(method: Method, image: Array) -> bool:
    divides = image.shape[2] == 4 and method.mode != "nearest" and method.extras.get("premultiply", True)
    return method.library == "pillow-simd" and image.dtype == np.uint8 and divides and not is_amd()


def score_case(score: Score, method: Method, image: Array, target: Target) -> None:
    arguments = [*method.arguments(), *target.arguments()]
    ours = cases.canonical(resized(image, [*arguments, "--releases", sys.prefix]))
    if cases.is_known_defect(method, image, ours.shape) or needs_another_processor(method, image):
        return
    score.cases += 1
    description = f"{image.shape}{' with NaN' * bool(np.isnan(image).any())} {' '.join(arguments)}"
    try:
        theirs = cases.canonical(reference(method, image, target))
    except Exception as refusal:  # A new release may drop a mode or an argument.
        score.fail(f"{description}: {type(refusal).__name__}: {refusal}")
        return
    score.samples += theirs.size
    if ours.shape == theirs.shape and ours.dtype == theirs.dtype and ours.tobytes() == theirs.tobytes():
        score.identical += 1
        return
    error = error_between(ours, theirs, image, method)
    score.largest_error = max(score.largest_error, error)
    score.differing_samples += int((ours != theirs).sum()) if ours.shape == theirs.shape else theirs.size
    tolerance = FLOAT_TOLERANCE if ours.dtype.kind == "f" else 1
    if error > tolerance or not cases.may_differ(method, image, target, ours.shape):
        score.fail(f"{description}: error {error:.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, required=True, help="for each path")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--only", nargs="*", help="libraries")
    options = parser.parse_args()
    choose_avx2_where_it_matters()
    photos = photographs(np.random.default_rng(options.seed))
    for library in all_libraries():
        release = library.installed()
        if not release or (options.only and library.name not in options.only):
            continue
        for path in cases.paths_of(library, release):
            random = np.random.default_rng([options.seed, *f"{library.name}{release}{path.label()}".encode()])
            score = Score(library.name, release, library.range_of(release).name, path.label())
            drawn = endless_cases(random, path, photos)
            while score.cases < options.cases:
                score_case(score, *next(drawn))
            if path.type == "u8" and score.differing_samples > BYTE_SHARE_TOLERANCE * score.samples:
                score.fail(f"{score.differing_samples} of {score.samples} samples differ")
            print(json.dumps(asdict(score)), flush=True)


if __name__ == "__main__":
    main()
