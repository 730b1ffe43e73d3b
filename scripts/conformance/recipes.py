"""Runs the recipes of docs/python.md as they are printed."""

import re
import types

from common.command import ROOT


def run_recipe(heading: str) -> types.ModuleType:
    section = (ROOT / "docs" / "python.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    program = "".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL))
    # As in a user's script, whose functions travel to workers by value.
    module = types.ModuleType("__main__")
    exec(program, vars(module))
    return module
