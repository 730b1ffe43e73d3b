"""Makes a manylinux wheel on Debian: copies in the libraries that a plain wheel needs, and their notices."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# A library that is not here stops the build, so that someone reads its licence before it is handed on.
LICENCES = {
    "libarchive": "BSD-2-Clause",
    "libbz2": "bzip2-1.0.6",
    "libcsv": "LGPL-2.1-or-later",
    "libdeflate": "MIT",
    "libisal": "BSD-3-Clause",
    "libjansson": "MIT",
    "libjpeg": "IJG AND BSD-3-Clause AND Zlib",
    "liblcms2": "MIT",
    "libLerc": "Apache-2.0",
    "liblz4": "BSD-2-Clause",
    "liblzma": "public domain",
    "libnettle": "LGPL-3.0-or-later",
    "libpng16": "libpng-2.0",
    "libsharpyuv": "BSD-3-Clause",
    "libtiff": "libtiff",
    "libwebp": "BSD-3-Clause",
    "libwebpdemux": "BSD-3-Clause",
    "libwebpmux": "BSD-3-Clause",
    "libxxhash": "BSD-2-Clause",
    "libz": "Zlib",
    "libzstd": "BSD-3-Clause",
}
OUR_OWN = "libjbig"  # no_jbig.c

PREFACE = """\
This wheel holds the libraries below, as Debian built them. The folder beside this file has their notices.
This software is based in part on the work of the Independent JPEG Group.

Those under the LGPL are shared libraries in samepix.libs, which you may replace with your own builds. Only
the samepix command uses them. `apt-get source SOURCE=VERSION` fetches the source of each library; whoever
passes this wheel on must offer the source of those under the LGPL with it.

"""


def output_of(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def run_module(*words: object, **variables: str) -> None:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [sys.executable, "-m", *map(str, words)]
    subprocess.run(command, env=os.environ | variables | {"PATH": path}, check=True)


def add_notice(file_name: str, folder: Path) -> str:
    """Copies the notice of a library's package, and the licences that it refers to. Returns its line."""
    library = file_name.split(".")[0]
    if library not in LICENCES:
        sys.exit(f"{file_name} would be in the wheel; read its licence, and add it to {__file__}")
    if "GPL" in LICENCES[library] and file_name.endswith(".a"):
        sys.exit(f"{file_name} is under the {LICENCES[library]}, so it must be linked as a shared library")
    architecture = output_of("dpkg", "--print-architecture").strip()
    multiarch = output_of("gcc", "-print-multiarch").strip()
    package = output_of("dpkg-query", "--search", f"*/lib/{multiarch}/{file_name}").split(":")[0]
    notice = Path("/usr/share/doc", package, "copyright").read_bytes()
    (folder / f"{library}.txt").write_bytes(notice)
    for name in re.findall(rb"/usr/share/common-licenses/[\w.-]*\w", notice):
        licence = Path(os.fsdecode(name))
        (folder / licence.name).write_bytes(licence.read_bytes())
    fields = "${source:Package}=${source:Version}"
    source = output_of("dpkg-query", "--show", "--showformat", fields, f"{package}:{architecture}")
    return f"{library:14} {LICENCES[library]:31} {source}\n"


def add_notices(tree: Path, static_libraries: list[str]) -> None:
    (licences,) = tree.glob("*.dist-info/licenses")
    (licences / "libraries").mkdir()
    # auditwheel puts a hash in each name.
    shared = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in (tree / "samepix.libs").iterdir()]
    names = [name for name in shared + static_libraries if not name.startswith(OUR_OWN)]
    lines = {add_notice(name, licences / "libraries") for name in names}
    (licences / "NOTICE").write_text(PREFACE + "".join(sorted(lines)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--substitutes", required=True, help="libraries to take in place of the system's")
    parser.add_argument("--link-flags", required=True, help="each -l:NAME.a among them needs a notice too")
    parser.add_argument("destination", type=Path)
    options = parser.parse_args()
    options.destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        plain, bundled, unpacked = (Path(name, stage) for stage in ("plain", "bundled", "unpacked"))
        run_module("pip", "wheel", "--quiet", "--no-build-isolation", "--no-deps", "--wheel-dir", plain, ".")
        run_module(
            "auditwheel", "repair", "-w", bundled, *plain.iterdir(), LD_LIBRARY_PATH=options.substitutes
        )
        run_module("wheel", "unpack", "--dest", unpacked, *bundled.iterdir())
        (tree,) = unpacked.iterdir()
        for library in tree.glob(f"samepix.libs/{OUR_OWN}*"):
            if b"samepix" not in library.read_bytes():
                sys.exit(f"{library.name} is the system's, which is under the GPL")
        add_notices(tree, re.findall(r"-l:(\S+\.a)\b", options.link_flags))
        run_module("wheel", "pack", "--dest-dir", options.destination, tree)


if __name__ == "__main__":
    main()
