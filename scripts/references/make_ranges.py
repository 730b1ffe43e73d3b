"""Writes tests/references/ranges.txt: a checksum of every path in every range, from a real release of it.

tests/c/check_ranges.c draws the same inputs and needs no file format, so it runs where only the core builds.
"""

import json
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from common.cases import Path, paths_of
from common.command import ROOT, Array
from common.environments import release_pythons, results_under
from common.libraries import NUMPY_TYPES, Target, all_libraries, choose_avx2_where_it_matters, reference

# Width, height and channels; the new width and height; a setting that only some libraries take.
SHAPES = [
    (24, 18, 3, 7, 11, "-"),
    (20, 64, 4, 17, 9, "-"),  # loses more height than width
    (3, 310, 1, 2, 7, "-"),  # very tall
    (13, 9, 1, 101, 31, "-"),  # large enough for torch's other kernels, and with wide borders
    (9, 7, 3, 97, 35, "-"),
    (22, 14, 3, 11, 7, "-"),  # halved
    (22, 14, 1, 11, 7, "-"),
    (14, 2, 1, 19, 7, "-"),  # ties of nearest
    (8, 12, 2, 6, 9, "-"),
    (50, 45, 4, 9, 7, "gap"),
    (10, 47, 3, 9, 7, "gap"),  # reduces by 1x3
    (23, 9, 3, 97, 35, "threads"),
    (17, 13, 9, 111, 26, "channels-last"),
    (17, 13, 9, 5, 4, "channels-last"),
]
SETTINGS: dict[str, tuple[str, dict[str, object]]] = {
    "-": ("", {}),
    "gap": ("pillow", {"reducing-gap": 2.0}),
    "threads": ("torch", {"torch-threads": "many"}),
    "channels-last": ("torch", {"torch-layout": "channels-last"}),
}


def noise(width: int, height: int, channels: int, type_name: str) -> Array:
    bits: Array = np.arange(1, width * height * channels + 1, dtype=np.uint32) * np.uint32(2654435761)
    bits = (bits ^ bits >> 15) * np.uint32(2246822519)
    top = (bits >> 8).astype(np.int64).reshape(height, width, channels)
    samples = {"u8": top >> 16, "u16": top >> 8, "i32": top - 2**23}.get(type_name, top / 2**24)
    return np.asarray(samples, NUMPY_TYPES[type_name])


def checksum(path: Path) -> int:
    total = 0
    for width, height, channels, new_width, new_height, setting in SHAPES:
        library, extras = SETTINGS[setting]
        if path.method.library.startswith(library) and (setting, path.type) != ("gap", "u16"):
            method = replace(path.method, extras=path.method.extras | extras)
            image = noise(width, height, channels, path.type)
            total = zlib.crc32(
                reference(method, image, Target(size=(new_width, new_height))).tobytes(), total
            )
    return total


def installed_lines() -> Iterator[tuple[str, str, str]]:
    for library in all_libraries():
        release = library.installed()
        for path in paths_of(library, release) if release else []:
            method, ipp = path.method, path.method.extras.get("ipp")
            if library.name == "opencv" and method.mode == "bicubic" and ipp is None:
                continue  # only close
            flags = (method.antialias, method.align_corners, method.half_pixel_centers, ipp)
            switches = "".join({None: "-", False: "0", True: "1"}[flag] for flag in flags)
            name = library.range_of(str(release)).name
            yield library.name, name, f"{method.mode} {switches} {path.type} {checksum(path):08x}"


def main() -> None:
    by_range: dict[tuple[str, str], list[str]] = {}
    for python in release_pythons():
        found: dict[tuple[str, str], list[str]] = {}
        for library, name, line in results_under(python, "references.make_ranges", ["--installed"]):
            found.setdefault((library, name), []).append(line)
        for key, lines in found.items():
            if by_range.setdefault(key, lines) != lines:
                sys.exit(f"two releases of {' '.join(key)} disagree; one is under {python}")
    lines = [" ".join(map(str, ["shape", *shape])) for shape in SHAPES]
    for library in all_libraries():
        for each in library.ranges:
            lines += [f"range {library.name} {each.name}", *by_range[library.name, each.name]]
    (ROOT / "tests" / "references" / "ranges.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--installed"]:
        choose_avx2_where_it_matters()
        print(*map(json.dumps, installed_lines()), sep="\n")
    else:
        main()
