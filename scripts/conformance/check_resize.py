"""Compares every path of the registry with the real library, on fresh random cases and on photographs."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path as FilePath

import numpy as np
from PIL import Image

from common import cases
from common.cases import Path, Random
from common.command import IMAGES, Array, resized
from common.drawing import scene_bytes
from common.libraries import NUMPY_TYPES, Method, Target, installed_version, reference, registry

FLOAT_TOLERANCE = 2e-6
BYTE_SHARE_TOLERANCE = 1e-4
PHOTOS_PER_PATH = 4
TABLE_START = "| Library | Version | Path |"


@dataclass
class Score:
    cases: int = 0
    identical: int = 0
    failures: int = 0
    samples: int = 0
    differing_samples: int = 0
    largest_error: float = 0


def photographs() -> list[Array]:
    if not IMAGES:
        print("no folder of images was given, so drawn ones stand in for photographs", file=sys.stderr)
        return [scene_bytes(500, 375, seed=seed) for seed in range(PHOTOS_PER_PATH)]
    return [np.asarray(Image.open(path).convert("RGB")) for path in sorted(IMAGES.glob("photos/*/*"))]


def endless_cases(random: Random, path: Path, photos: list[Array]) -> Iterator[tuple[Method, Array, Target]]:
    for index in random.integers(len(photos), size=PHOTOS_PER_PATH):
        image = photos[index].astype(NUMPY_TYPES[path.type])
        width, height = (int(side) for side in random.integers(60, 700, 2))
        yield path.method, image / 255 if image.dtype.kind == "f" else image, Target(size=(width, height))
    while True:
        size, new_size = cases.random_sizes(random)
        many = random.random() < 0.1 and (path.method.library, path.method.mode) != ("opencv", "area")
        channels = int(random.integers(5, 20) if many else random.integers(1, 5))
        method = replace(path.method, extras=cases.random_extras(random, path, size))
        target = cases.random_target(random, method, size, new_size)
        yield method, cases.random_image(random, size, channels, path.type), target


def error_between(ours: Array, theirs: Array, image: Array) -> float:
    """In levels for integers, and as a share of the input's full scale for floats."""
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        return np.inf
    if ours.dtype.kind != "f":
        return float(np.abs(ours.astype(np.int64) - theirs).max())
    finite = np.isfinite(theirs)
    if not np.array_equal(np.isfinite(ours), finite):
        return np.inf
    full_scale = max(1.0, float(np.abs(image[np.isfinite(image)]).max(initial=0)))
    return float(np.abs(ours[finite].astype(np.float64) - theirs[finite]).max(initial=0)) / full_scale


def score_path(random: Random, path: Path, photos: list[Array], count: int) -> Score:
    score = Score()
    for method, image, target in endless_cases(random, path, photos):
        if score.cases == count:
            break
        arguments = [*method.arguments(), *target.arguments()]
        ours = cases.canonical(resized(image, arguments))
        if cases.is_known_defect(method, image, ours.shape):
            continue
        theirs = cases.canonical(reference(method, image, target))
        score.cases += 1
        score.samples += theirs.size
        if ours.shape == theirs.shape and ours.dtype == theirs.dtype and ours.tobytes() == theirs.tobytes():
            score.identical += 1
            continue
        error = error_between(ours, theirs, image)
        score.largest_error = max(score.largest_error, error)
        score.differing_samples += int((ours != theirs).sum()) if ours.shape == theirs.shape else theirs.size
        tolerance = FLOAT_TOLERANCE if ours.dtype.kind == "f" else 1
        if error > tolerance or not cases.may_differ(method, image, target, ours.shape):
            score.failures += 1
            if score.failures <= 3:
                special = " with NaN" * bool(np.isnan(image).any())
                print(f"  {image.shape}{special} {' '.join(arguments)}: error {error:.3g}", file=sys.stderr)
    if path.type == "u8" and score.differing_samples > BYTE_SHARE_TOLERANCE * score.samples:
        score.failures += 1
    return score


def table_row(library: str, version: str, path: Path, score: Score) -> str:
    error = f"{score.largest_error:.2g}"
    if 1 <= score.largest_error < np.inf:
        error += f" on {score.differing_samples / score.samples:.4%} of samples"
    share = f"{score.identical / score.cases:.1%}".replace("100.0", "100")
    return f"| {library} | {version} | {path.label()} | {score.cases} | {share} | {error} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500, help="for each path")
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(2**31)))
    parser.add_argument("--only", nargs="*", help="libraries")
    parser.add_argument("--page", type=FilePath, help="a Markdown page whose closing table is replaced")
    options = parser.parse_args()
    print(f"seed {options.seed}", file=sys.stderr)

    photos, failed = photographs(), 0
    lines = [f"{TABLE_START} Cases | Identical | Largest error |", "| --- | --- | --- | ---: | ---: | ---: |"]
    for library in registry():
        if options.only and library.name not in options.only:
            continue
        if not installed_version(library.name).startswith(library.version):
            sys.exit(f"{library.name} {installed_version(library.name)} is installed, not {library.version}")
        for path in cases.paths_of(library):
            random = np.random.default_rng([options.seed, *(library.name + path.label()).encode()])
            score = score_path(random, path, photos, options.cases)
            failed += score.failures > 0
            lines.append(table_row(library.name, library.version, path, score))
            print(lines[-1] + " FAILED" * (score.failures > 0), flush=True)
    if options.page:
        options.page.write_text(options.page.read_text().split(TABLE_START)[0] + "\n".join(lines) + "\n")
    print(f"{len(lines) - 2 - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
