"""Starts the command that the package holds. It lies outside the package, so that NumPy is not imported."""

import os
import sys

COMMAND = os.path.join(os.path.dirname(__file__), "samepix", "bin", "samepix")


def main() -> None:
    os.environ["SAMEPIX_PYTHON_PATH"] = os.pathsep.join(sys.path)
    os.execv(COMMAND, ["samepix", *sys.argv[1:]])
