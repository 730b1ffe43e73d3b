"""The time and memory for a COCO file of 500 MB, beside Python's json module reading and writing it."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from bench.report import common_arguments, figure, publish
from common.command import SAMEPIX

FILE_BYTES, IMAGES, SIZE = 500_000_000, 20_000, (64, 48)
LOAD_AND_DUMP = "import json, sys; open(sys.argv[2], 'w').write(json.dumps(json.load(open(sys.argv[1]))))"


def make_dataset(folder: Path) -> None:
    """Polygons about as long as COCO's own. The images are small, so that the annotations decide the time."""
    random = np.random.default_rng(0)
    (folder / "images").mkdir()
    Image.new("RGB", SIZE).save(folder / "one.jpg")
    images = [{"id": n, "file_name": f"{n}.jpg", "width": SIZE[0], "height": SIZE[1]} for n in range(IMAGES)]
    for image in images:
        (folder / "images" / str(image["file_name"])).symlink_to(folder / "one.jpg")
    shapes = []
    for _ in range(1000):
        angles = np.sort(random.uniform(0, 2 * np.pi, 30))
        points = (random.uniform(0.2, 0.8, 2) * SIZE + 8 * np.c_[np.cos(angles), np.sin(angles)]).round(2)
        box = np.r_[points.min(0), np.ptp(points, axis=0)].round(2).tolist()
        shapes.append(json.dumps({"segmentation": [points.ravel().tolist()], "area": 200.0, "bbox": box})[1:])
    with open(folder / "coco.json", "w") as file:
        size, number = file.write(f'{{"images": {json.dumps(images)}, "annotations": [{{"image_id": 0}}'), 0
        while size < FILE_BYTES:
            number += 1
            size += file.write(f', {{"id": {number}, "image_id": {number % IMAGES}, {shapes[number % 1000]}')
        file.write("]}")


def measure(words: list[str], folder: Path) -> tuple[float, float]:
    """Seconds of CPU time, and the peak resident MiB."""
    done = subprocess.run(["time", "-f", "%U %S %M", *words], cwd=folder, stderr=subprocess.PIPE, check=True)
    user, system, peak = map(float, done.stderr.split())
    return user + system, peak / 1024


def main() -> None:
    given = common_arguments(__doc__).parse_args()
    options = "images -o out/ --annotations coco.json --annotations-output new.json"
    options += " --short 32 --crop 32 -q --overwrite"
    commands = {
        "samepix, with 20,000 small images and a crop": [SAMEPIX, *options.split()],
        "Python's `json`, only loading and saving": [
            sys.executable,
            "-c",
            LOAD_AND_DUMP,
            "coco.json",
            "new.json",
        ],
    }
    with tempfile.TemporaryDirectory() as name:
        make_dataset(Path(name))
        turns = [[measure(words, Path(name)) for words in commands.values()] for _ in range(given.rounds)]
    rows = [
        [title, *map(figure, min(runs))]
        for title, runs in zip(commands, zip(*turns, strict=True), strict=True)
    ]
    publish(["A COCO file of 500 MB", "CPU time, s", "Peak MiB"], rows, given.page)


if __name__ == "__main__":
    main()
