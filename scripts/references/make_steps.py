"""Stores the hash of what the real libraries make of regions, flips, masks and buckets."""

import hashlib

import numpy as np

from common.command import ROOT, npy_bytes
from common.region_pipelines import step_cases


def main() -> None:
    lines = []
    for name, options, result in step_cases(ROOT / "tests" / "inputs"):
        array = np.ascontiguousarray(np.atleast_3d(np.asarray(result)))
        lines.append(f"{hashlib.sha256(npy_bytes(array)).hexdigest()[:16]} {name} {options}\n")
    (ROOT / "tests" / "references" / "steps.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
