"""Draws a HEIC file, and stores what pillow-heif reads from it."""

import pillow_heif
from PIL import Image

from common.command import ROOT
from common.drawing import scene_bytes

FOLDER = ROOT / "tests" / "formats" / "other"


def main() -> None:
    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[0x112] = 6
    Image.fromarray(scene_bytes(96, 64)).save(FOLDER / "turned.heic", exif=exif.tobytes())
    Image.open(FOLDER / "turned.heic").save(FOLDER / "turned-heic.png", exif=b"")


if __name__ == "__main__":
    main()
