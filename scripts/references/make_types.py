"""Draws the arrays in tests/formats/types, and records what the real libraries make of them."""

import hashlib

import numpy as np

from common import typed_arrays
from common.command import ROOT, npy_bytes

FOLDER = ROOT / "tests" / "formats" / "types"
SIZES = ((9, 6), (6, 4), (13, 7), (31, 17))


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    arrays = {dtype: typed_arrays.drawn(dtype, (12, 18, 3), 1) for dtype in typed_arrays.TYPES}
    for dtype, array in arrays.items():
        np.save(FOLDER / f"{dtype}.npy", array)
    lines = []
    for dtype, options, resize in typed_arrays.methods():
        # OpenCV cannot halve int8.
        for width, height in SIZES[dtype == "i1" :]:
            result = np.ascontiguousarray(resize(arrays[dtype], (width, height)))
            digest = hashlib.sha256(npy_bytes(result)).hexdigest()[:16]
            lines.append(f"{digest} {dtype}.npy --size {width}x{height} {options}\n")
    (FOLDER / "results.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
