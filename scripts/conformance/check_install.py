"""Installs what `make release` built as users do, and compares the results with this build's."""

import argparse
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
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
kinds = "zip", "gztar", "bztar", "xztar"
archives = [shutil.make_archive(f"{folder}-{kind}", kind, folder) for kind in kinds]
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
WITH_PACKAGE = dict(os.environ)
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "samepix")
CONDA_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


def run(*words: object, env: dict[str, str] = CLEAN, **keywords: Path) -> str:
    return subprocess.check_output([str(word) for word in words], env=env, text=True, cwd=keywords.get("cwd"))


def result_in_environment(python: str, requirement: object, folder: Path) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    run(python, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", requirement)
    return run(folder / "bin/python", "-c", PROGRAM, PHOTO, SHARD, folder / "bin/samepix")


def result_on_old_glibc(wheel: Path, machine: str, folder: Path) -> str:
    """Under qemu, with the oldest C library that the wheel allows and conda-forge's Python."""
    glibc, prefix, site = CACHE / f"wheel-{machine}" / "glibc", CACHE / f"python-{machine}", folder / machine
    if not prefix.exists():
        where = ["--prefix", prefix, "--channel", "conda-forge", "--platform", CONDA_PLATFORMS[machine]]
        run("micromamba", "create", "--quiet", "--yes", *where, "python=3.11", "libstdcxx")
    tags = ["--python-version=3.11", *(f"--platform=manylinux_2_{minor}_{machine}" for minor in (27, 28))]
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--only-binary=:all:",
        *tags,
        "--target",
        site,
        wheel,
    )
    emulator = [f"qemu-{machine}", "-L", str(glibc), "-E", f"LD_LIBRARY_PATH={glibc}/lib64:{prefix}/lib"]
    command = site / "emulated-samepix"
    line = shlex.join([*emulator, str(site / "samepix/bin/samepix")])
    command.write_text(f'#!/bin/sh\nexec {line} "$@"\n')
    command.chmod(0o755)
    # The shell that starts the command is the host's, and must not see these libraries.
    start = "import os; del os.environ['LD_LIBRARY_PATH']; assert '2.28' in os.confstr('CS_GNU_LIBC_VERSION')"
    program = start + PROGRAM
    return run(*emulator, prefix / "bin/python3.11", "-c", program, PHOTO, SHARD, command, cwd=site)


def result_from_deb(package: Path, root: Path) -> str:
    """The package has the command, and no Python."""
    run("dpkg-deb", "--extract", package, root)
    return run(sys.executable, "-c", PROGRAM, PHOTO, SHARD, root / "usr/bin/samepix", env=WITH_PACKAGE)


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


def check_readme_on_bare_debian(folder: Path) -> None:
    """Each of the README's two commands gets a root of its own, with a clone and nothing else."""
    lines = [line for line in (ROOT / "README.md").read_text().splitlines() if line.startswith("apt-get ")]
    assert len(lines) == 2, lines
    run("git", "clone", "--quiet", ROOT, folder / "samepix")
    for line in lines:
        (folder / "samepix" / "line.sh").write_text(f"cd /samepix && {line}\n")
        hooks = [
            f"copy-in {folder}/samepix /",
            'chroot "$1" env -i PATH=/usr/sbin:/usr/bin bash /samepix/line.sh',
        ]
        words = ["--variant=apt", "--format=null", *(f"--customize-hook={hook}" for hook in hooks)]
        subprocess.run(["mmdebstrap", *words, "bookworm"], check=True)
    print("the README's commands on a bare Debian root: they pass", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the folder that `make release` filled")
    parser.add_argument("pythons", nargs="*", help="further interpreters to try the wheel in")
    parser.add_argument("--only", default="", help="part of a title, to try only those ways")
    options = parser.parse_args()
    version = run(SAMEPIX, "--version").split()[1]

    def built(pattern: str) -> Path:
        found: Path
        (found,) = options.release.resolve().glob(f"samepix?{version}{pattern}")
        return found

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        CLEAN["TMPDIR"] = WITH_PACKAGE["TMPDIR"] = name
        expected = run(sys.executable, "-c", PROGRAM, PHOTO, SHARD, SAMEPIX, env=WITH_PACKAGE)
        wheel, venv = built(f"*{platform.machine()}.whl"), folder / "venv"
        ways: dict[str, Callable[[], str]] = {
            f"the wheel in {python}": partial(result_in_environment, python, wheel, venv)
            for python in [sys.executable, *options.pythons]
        }
        for machine in CONDA_PLATFORMS:
            ways[f"the wheel for {machine} on glibc 2.28"] = partial(
                result_on_old_glibc, built(f"*{machine}.whl"), machine, folder
            )
        ways["the Debian package"] = partial(result_from_deb, built("*.deb"), folder / "deb")
        ways["the sdist"] = partial(result_in_environment, sys.executable, built(".tar.gz"), venv)
        ways["a git URL"] = partial(result_in_environment, sys.executable, f"git+{ROOT.as_uri()}", venv)
        can_make_roots = not os.geteuid() and shutil.which("mmdebstrap")
        if can_make_roots:
            ways["the wheel in a bare Debian root"] = partial(result_in_bare_root, wheel, folder / "root")
        else:
            print("bare Debian roots: skipped, since they need root and mmdebstrap")
        for title, result in ways.items():
            if options.only in title:
                assert result() == expected, title
                print(f"{title}: the same bytes", flush=True)
        if can_make_roots and options.only in "the README's commands":
            check_readme_on_bare_debian(folder)


if __name__ == "__main__":
    main()
