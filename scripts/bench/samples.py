"""The photographs that whole jobs are timed on: real ones if there is a folder of them, and else drawn."""

from pathlib import Path

from PIL import Image

from common.command import IMAGES
from common.drawing import scene_bytes

DRAWN = {"photos": (100, 500, 375, "jpg"), "large": (3, 3264, 2448, "jpg"), "png": (4, 768, 512, "png")}


def sample_files(scratch: Path, kind: str) -> tuple[Path, list[Path]]:
    folder = IMAGES / kind if IMAGES else scratch / kind
    if not IMAGES and not folder.exists():
        folder.mkdir()
        count, width, height, suffix = DRAWN[kind]
        for seed in range(count):
            Image.fromarray(scene_bytes(width, height, seed=seed)).save(
                folder / f"{seed}.{suffix}", quality=92
            )
    return folder, sorted(path for path in folder.rglob("*") if path.is_file())
