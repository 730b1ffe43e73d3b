"""Stores zip files from Python's zipfile, and a shard from the zstd command."""

import io
import struct
import subprocess
import zipfile
from pathlib import Path

from common.command import ROOT

INPUTS = ROOT / "tests" / "inputs"
FOLDER = ROOT / "tests" / "references" / "archives"
CLASSES = {
    "set/dog/b.jpg": "gray.jpg",
    "set/größe/a.png": "bilevel.png",
    "set/cat/z.jpg": "rgb.jpg",
    "set/cat/no-extension": "gray.jpg",
}


class Pipe(io.BytesIO):
    """Makes zipfile put each member's size after its data."""

    def tell(self) -> int:
        raise OSError


def add(archive: zipfile.ZipFile, name: str, data: bytes, method: int, is_large: bool = False) -> None:
    member = zipfile.ZipInfo(name)
    member.compress_type = method
    with archive.open(member, "w", force_zip64=is_large) as file:
        file.write(data)


def write_classes(path: Path, file: io.BytesIO, is_large: bool) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for index, (name, source) in enumerate(CLASSES.items()):
            method = zipfile.ZIP_STORED if index % 2 else zipfile.ZIP_DEFLATED
            add(archive, name, (INPUTS / source).read_bytes(), method, is_large)
        archive.writestr(zipfile.ZipInfo("set/empty/"), b"")
        add(archive, "set/cat/z.txt", b"a caption", zipfile.ZIP_DEFLATED)
        add(archive, "__MACOSX/set/cat/._z.jpg", b"\0\5\26\7", zipfile.ZIP_STORED)
    path.write_bytes(file.getvalue())


def write_bombs() -> None:
    """Both members inflate to 4 MiB. The first claims 100 bytes, and the second 3 GiB."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        add(archive, "small.png", bytes(4 << 20), zipfile.ZIP_DEFLATED)
        add(archive, "large.png", bytes((4 << 20) + 1), zipfile.ZIP_DEFLATED)
        add(archive, "../sound.png", (INPUTS / "bilevel.png").read_bytes(), zipfile.ZIP_DEFLATED)
    data = file.getvalue()
    for true, claimed in ((4 << 20, 100), ((4 << 20) + 1, 3 << 30)):
        data = data.replace(struct.pack("<I", true), struct.pack("<I", claimed))
    (FOLDER / "bombs.zip").write_bytes(data)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    write_classes(FOLDER / "classes.zip", io.BytesIO(), is_large=True)
    write_classes(FOLDER / "piped.zip", Pipe(), is_large=False)
    write_bombs()
    for name in ("webdataset.tar", "images.tfrecord"):
        shard = FOLDER.parent / "datasets" / name
        subprocess.run(["zstd", "-qf", shard, "-o", FOLDER / f"{name}.zst"], check=True)


if __name__ == "__main__":
    main()
