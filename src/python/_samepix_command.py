"""Starts the command that the package holds. It lies outside the package, so that NumPy is not imported."""

import itertools
import os
import sys

COMMAND = os.path.join(os.path.dirname(__file__), "samepix", "bin", "samepix")


def may_need_parquet(word: str) -> bool:
    """A folder is judged by its first few files, so that no other job waits."""
    folders = [word]
    for folder in itertools.islice(folders, 16):
        try:
            with os.scandir(folder) as entries:
                for entry in itertools.islice(entries, 64):
                    if entry.name.lower().endswith(".parquet"):
                        return True
                    if entry.is_dir() and not entry.name.startswith("."):
                        folders.append(entry.path)
        except OSError:
            continue
    return "parquet" in word.lower()


def main() -> None:
    os.environ["SAMEPIX_PYTHON_PATH"] = os.pathsep.join(sys.path)
    if any(map(may_need_parquet, sys.argv[1:])):
        from samepix._parquet import run_command

        sys.exit(run_command(sys.argv[1:]))
    os.execv(COMMAND, ["samepix", *sys.argv[1:]])
