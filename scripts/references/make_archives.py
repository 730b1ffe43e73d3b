"""Stores zip files from Python's zipfile and from 7-Zip, and shards from the zstd command."""

import gzip
import hashlib
import io
import random
import struct
import subprocess
import tempfile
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


def write_methods() -> None:
    """Sizes follow the data, and the comment is the longest that there can be."""
    file = Pipe()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = b"-" * 65535
        for name, method in (("bzip2", zipfile.ZIP_BZIP2), ("lzma", zipfile.ZIP_LZMA)):
            add(archive, f"{name}.png", (INPUTS / "bilevel.png").read_bytes(), method)
    (FOLDER / "methods.zip.gz").write_bytes(gzip.compress(file.getvalue(), mtime=0))


def write_names() -> None:
    """The first folder's accent is decomposed. The labels' names are in code page 949, and not marked."""
    with zipfile.ZipFile(FOLDER / "accents.zip", "w") as archive:
        for name in ("e\u0301clair/a.png", "fig/a.png"):
            add(archive, name, (INPUTS / "bilevel.png").read_bytes(), zipfile.ZIP_STORED)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        add(archive, "NAME.txt", b"0 0.5 0.5 0.2 0.4\n", zipfile.ZIP_STORED)
    (FOLDER / "korean.zip").write_bytes(file.getvalue().replace(b"NAME", "\uc0ac\uc9c4".encode("cp949")))


def write_deflate64() -> None:
    """The array repeats itself at a distance that only Deflate64 can reach."""
    noise = random.Random(1).randbytes(600)
    header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (2, 50000), }".ljust(117) + b"\n"
    array = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + noise.ljust(50000, b"\7") * 2
    (FOLDER / "deflate64.zip").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "far.npy").write_bytes(array)
        command = [
            "7z",
            "a",
            "-bso0",
            "-mm=Deflate64",
            "-mtc=off",
            str(FOLDER / "deflate64.zip"),
            f"{folder}/far.npy",
        ]
        subprocess.run(command, check=True)
    (FOLDER / "deflate64.sha256").write_text(hashlib.sha256(array[128:]).hexdigest() + "  -\n")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    write_classes(FOLDER / "classes.zip", io.BytesIO(), is_large=True)
    write_classes(FOLDER / "piped.zip", Pipe(), is_large=False)
    write_bombs()
    write_methods()
    write_names()
    write_deflate64()
    for name in ("webdataset.tar", "images.tfrecord"):
        shard = FOLDER.parent / "datasets" / name
        subprocess.run(["zstd", "-qf", shard, "-o", FOLDER / f"{name}.zst"], check=True)


if __name__ == "__main__":
    main()
