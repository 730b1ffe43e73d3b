"""The step of `pip install` that runs make, and packs what it lays out."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PLATFORM = sysconfig.get_platform().replace("-", "_")


class Make(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        jobs = len(os.sched_getaffinity(0))
        subprocess.run(
            ["make", f"--jobs={jobs}", f"PYTHON={sys.executable}", "python"], cwd=self.root, check=True
        )
        tree = Path(self.root, os.environ.get("BUILD", "build"), "python")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{PLATFORM}")
        if version == "editable":
            pointer = tree.with_name("samepix.pth")
            pointer.write_bytes(os.fsencode(tree) + b"\n")
            build_data["force_include_editable"] = {str(pointer): pointer.name}
        else:
            files = (path for path in tree.rglob("*") if path.is_file() and path.suffix != ".pyc")
            build_data["force_include"] = {str(path.resolve()): str(path.relative_to(tree)) for path in files}
