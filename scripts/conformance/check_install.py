"""Installs the Python package in each way that users do, and compares its results with the command's."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common.command import ROOT, SAMEPIX

# Each format and each kind of archive is used once, since each may need a library of its own.
PROGRAM = """
import hashlib, pathlib, shutil, subprocess, sys, tempfile, samepix
photo, shard, command = sys.argv[1:]
folder = pathlib.Path(tempfile.mkdtemp())
digest = hashlib.sha256()
for format in ("jpeg", "png", "webp", "tiff"):
    file = samepix.Pipeline(short=40, to_srgb=True, quiet=True).encode(photo, format)
    digest.update(samepix.resize(file, preset="clip", quiet=True))
    (folder / f"{format}.{format}").write_bytes(file)
archives = [shutil.make_archive(f"{folder}-{kind}", kind, folder) for kind in ("zip", "gztar")]
for archive in [*archives, shutil.copy(shard, folder)]:
    words = [command, archive, "--archive=files", "-q", "--size=9", "--format=raw", "-o", f"{archive}.raw"]
    subprocess.run(words, check=True)
    digest.update(pathlib.Path(f"{archive}.raw").read_bytes())
print(digest.hexdigest(), samepix.explain(preset="clip")["library"])
"""
PHOTO = ROOT / "tests" / "inputs" / "photo.jpg"
SHARD = ROOT / "tests" / "references" / "archives" / "webdataset.tar.zst"
CLEAN = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "BUILD", "MAKEFLAGS")
}


def run(*words: object, env: dict[str, str] = CLEAN, **keywords: Path) -> str:
    return subprocess.check_output([str(word) for word in words], env=env, text=True, cwd=keywords.get("cwd"))


def result_in_environment(python: str, requirement: object, folder: Path) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    run(python, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", requirement)
    return run(folder / "bin/python", "-c", PROGRAM, PHOTO, SHARD, folder / "bin/samepix")


def result_in_bare_root(wheel: Path, root: Path) -> str:
    run("mmdebstrap", "--quiet", "--variant=apt", "--include=python3-venv", "bookworm", root)
    assert not list(root.glob("usr/lib/*/libjpeg*")), "the root is not bare"
    run(
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--only-binary=:all:",
        "--python-version=3.11",
        "--dest",
        root / "wheels",
        wheel,
    )
    shutil.copy(PHOTO, root)
    shutil.copy(SHARD, root)
    # The root has no /proc, where the loader would learn the command's folder.
    bare = {"PATH": "/usr/sbin:/usr/bin", "LD_ORIGIN_PATH": "/venv/lib/python3.11/site-packages/samepix/bin"}
    run("chroot", root, "python3", "-m", "venv", "/venv", env=bare)
    run(
        "chroot",
        root,
        "/venv/bin/pip",
        "install",
        "--quiet",
        "--no-index",
        "--find-links=/wheels",
        "samepix",
        env=bare,
    )
    return run(
        "chroot",
        root,
        "/venv/bin/python",
        "-c",
        PROGRAM,
        f"/{PHOTO.name}",
        f"/{SHARD.name}",
        "/venv/bin/samepix",
        env=bare,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("pythons", nargs="*", help="further interpreters to try the wheel in")
    parser.add_argument("--only", default="", help="part of a title, to try only those ways")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        CLEAN["TMPDIR"] = name
        expected = run(
            sys.executable, "-c", PROGRAM, PHOTO, SHARD, SAMEPIX, env=os.environ | {"TMPDIR": name}
        )
        run(sys.executable, "-m", "hatchling", "build", "--target=sdist", "--directory", folder, cwd=ROOT)
        ways = {
            f"the wheel in {python}": (python, options.wheel) for python in [sys.executable, *options.pythons]
        }
        ways["the sdist"] = sys.executable, next(folder.glob("samepix-*.tar.gz"))
        ways["a git URL"] = sys.executable, f"git+{ROOT.as_uri()}"
        for title, (python, requirement) in ways.items():
            if options.only in title:
                assert result_in_environment(python, requirement, folder / "venv") == expected, title
                print(f"{title}: the same bytes")
        title = "the wheel in a bare Debian root"
        if options.only in title and (os.geteuid() or not shutil.which("mmdebstrap")):
            print(f"{title}: skipped, since it needs root and mmdebstrap")
        elif options.only in title:
            assert result_in_bare_root(options.wheel, folder / "root") == expected, title
            print(f"{title}: the same bytes")


if __name__ == "__main__":
    main()
