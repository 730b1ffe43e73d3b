"""Makes a manylinux wheel of what make has built: copies in its shared libraries, and the notices of all."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Each library's licence, and the Debian package with its notice. One that is not here stops the build, so
# that someone reads its licence before it is handed on.
LICENCES = {
    "libarchive": ("BSD-2-Clause", "libarchive-dev"),
    "libbz2": ("bzip2-1.0.6", "libbz2-1.0"),
    "libcsv": ("LGPL-2.1-or-later", "libcsv3"),
    "libdeflate": ("MIT", "libdeflate-dev"),
    "libexpat": ("MIT", "libexpat1-dev"),
    "libgif": ("MIT", "libgif-dev"),
    "libisal": ("BSD-3-Clause", "libisal2"),
    "libjansson": ("MIT", "libjansson-dev"),
    "libjpeg": ("IJG AND BSD-3-Clause AND Zlib", "libjpeg62-turbo-dev"),
    "liblcms2": ("MIT", "liblcms2-dev"),
    "libLerc": ("Apache-2.0", "liblerc-dev"),
    "liblzma": ("public domain", "liblzma-dev"),
    "libpng16": ("libpng-2.0", "libpng-dev"),
    "libstdc++": ("GPL-3.0-or-later WITH GCC-exception-3.1", "gcc-12-base"),
    "libtiff": ("libtiff", "libtiff-dev"),
    "libutf8proc": ("MIT AND Unicode-DFS-2015", "libutf8proc-dev"),
    "libwebp": ("BSD-3-Clause", "libwebp-dev"),
    "libwebpdemux": ("BSD-3-Clause", "libwebp-dev"),
    "libwebpmux": ("BSD-3-Clause", "libwebp-dev"),
    "libxxhash": ("BSD-2-Clause", "libxxhash-dev"),
    "libyaml": ("MIT", "libyaml-dev"),
    "libz": ("Zlib", "zlib1g-dev"),
    "libzstd": ("BSD-3-Clause", "libzstd-dev"),
}
NEWEST_GLIBC = 28

PREFACE = """\
This wheel holds the libraries below, as Debian built them; Little CMS is as conda-forge built it. The folder
beside this file has their notices. This software is based in part on the work of the Independent JPEG Group.

libcsv, under the LGPL, is a shared library in samepix.libs, which you may replace with your own build.
`apt-get source SOURCE=VERSION` fetches the source of each of Debian's libraries; whoever passes this wheel on
must offer that of libcsv with it.

"""


def run_module(*words: object, **variables: str) -> None:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [sys.executable, "-m", *map(str, words)]
    subprocess.run(command, env=os.environ | variables | {"PATH": path}, check=True)


def source_of(library: str, package: str, libraries: Path) -> str:
    for record in libraries.glob(f"conda/conda-meta/{library.removeprefix('lib')}-*.json"):
        return f"{record.stem} of conda-forge"
    (deb,) = libraries.glob(f"debs/{package}_*.deb")
    fields = "${source:Package}=${source:Version}"
    return subprocess.check_output(["dpkg-deb", "--show", "--showformat", fields, deb], text=True)


def add_notice(file_name: str, libraries: Path, folder: Path) -> str:
    """Copies the notice of a library's package, and the licences that it refers to. Returns its line."""
    library = file_name.split(".")[0]
    if library not in LICENCES:
        sys.exit(f"{file_name} would be in the wheel; read its licence, and add it to {__file__}")
    licence, package = LICENCES[library]
    if "GPL" in licence and "exception" not in licence and file_name.endswith(".a"):
        sys.exit(f"{file_name} is under the {licence}, so it must be linked as a shared library")
    notice = (libraries / "debian/usr/share/doc" / package / "copyright").read_bytes()
    (folder / f"{library}.txt").write_bytes(notice)
    for name in re.findall(rb"/usr/share/common-licenses/[\w.-]*\w", notice):
        text = Path(os.fsdecode(name))
        (folder / text.name).write_bytes(text.read_bytes())
    return f"{library:14} {licence:40} {source_of(library, package, libraries)}\n"


def add_notices(tree: Path, libraries: Path, archives: list[str]) -> None:
    (licences,) = tree.glob("*.dist-info/licenses")
    (licences / "libraries").mkdir()
    # auditwheel puts a hash in each name.
    shared = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in (tree / "samepix.libs").iterdir()]
    lines = {add_notice(name, libraries, licences / "libraries") for name in shared + archives}
    (licences / "NOTICE").write_text(PREFACE + "".join(sorted(lines)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machine", required=True)
    parser.add_argument("--libraries", type=Path, required=True, help="the folder that libraries.sh filled")
    parser.add_argument("--link-flags", required=True, help="each -l:NAME.a among them needs a notice too")
    parser.add_argument("destination", type=Path)
    options = parser.parse_args()
    options.destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        plain, bundled, unpacked = (Path(name, stage) for stage in ("plain", "bundled", "unpacked"))
        build = ["hatchling", "build", "--target=wheel", "--directory", plain]
        run_module(*build, _PYTHON_HOST_PLATFORM=f"linux-{options.machine}")
        repair = ["auditwheel", "repair", "--wheel-dir", bundled, *plain.iterdir()]
        run_module(*repair, LD_LIBRARY_PATH=str(options.libraries / "shared"))
        (wheel,) = bundled.iterdir()
        if min(map(int, re.findall(r"manylinux_2_(\d+)", wheel.name))) > NEWEST_GLIBC:
            sys.exit(f"{wheel.name} needs a glibc newer than 2.{NEWEST_GLIBC}")
        # It may rate the wheel lower, but this is the glibc that it is linked and checked with.
        tag = f"manylinux_2_{NEWEST_GLIBC}_{options.machine}"
        run_module("wheel", "tags", "--remove", "--platform-tag", tag, wheel)
        run_module("wheel", "unpack", "--dest", unpacked, *bundled.iterdir())
        (tree,) = unpacked.iterdir()
        add_notices(tree, options.libraries, re.findall(r"-l:(\S+\.a)\b", options.link_flags))
        run_module("wheel", "pack", "--dest-dir", options.destination, tree)


if __name__ == "__main__":
    main()
