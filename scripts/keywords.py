"""Prints src/python/samepix/_keywords.py from the option tables, as `samepix --help` shows them.

Usage: keywords.py SAMEPIX
"""

import re
import subprocess
import sys
import textwrap

OPTION = re.compile(
    r"^  (?:-., |    )--(?:\[no-\])?([a-z0-9-]+)( \S+)?(?: {2,}| )(.*(?:\n {30,}.*)*)", re.MULTILINE
)
FLAG = re.compile(r"^  (?:-., |    )--(?:\[no-\])?([a-z0-9-]+)  ", re.MULTILINE)
HEAD = '''"""The keywords, for editors and type checkers. scripts/keywords.py makes this file."""

from __future__ import annotations

from typing import TypedDict

from samepix._options import Option'''
# Each class, its bases, and the headings or options that it takes. An option goes to the first that names it.
CLASSES = {
    "Skipped": ("", ["Output", "Messages", "model"]),
    "DrawKeywords": ("", ["region", "flip", "seed"]),
    "RunningKeywords": ("", ["threads", "device"]),
    "ReadingKeywords": ("RunningKeywords", ["Inputs", "Whole samples", "labels", "class-level", "label-key"]),
    "ResizeKeywords": ("", ["Resampling", "Geometry", "Regions", "Decoding", "Values", "Models", "Encoding"]),
    "RecipeKeywords": ("ResizeKeywords, DrawKeywords", []),
    "PipelineKeywords": ("RecipeKeywords, RunningKeywords", []),
    "JobKeywords": ("RecipeKeywords, ReadingKeywords", [""]),
}
# Those that only Python has, or that a signature takes apart.
MORE = {
    "ResizeKeywords": [("width", "int", "of the result"), ("height", "int", "of the result")],
    "PipelineKeywords": [("quiet", "bool", "issue no Notice")],
    "JobKeywords": [("model", "Option", "preprocess as this model does")],
}


def class_of(heading: str, name: str) -> str:
    named = [title for title, (_, takes) in CLASSES.items() if name in takes]
    return (named or [title for title, (_, takes) in CLASSES.items() if heading.startswith(tuple(takes))])[0]


def main() -> None:
    text = subprocess.check_output([sys.argv[1], "--help"], text=True)
    fields = {title: list(MORE.get(title, [])) for title in CLASSES}
    for heading, rows in re.findall(r"^([A-Z][^\n]*):\n((?: .*\n)+)", text, re.MULTILINE):
        for name, value, words in OPTION.findall(rows):
            is_flag = (
                name in FLAG.findall(rows)
                or not value.strip()[:1].isupper()
                and "|" not in value
                and "[" not in value
            )
            kind, words = ("bool | None", value + " " + words) if is_flag else ("Option", f"{value}: {words}")
            fields[class_of(heading, name)].append((name.replace("-", "_"), kind, " ".join(words.split())))
    print(HEAD)
    for title, (bases, _) in list(CLASSES.items())[1:]:
        print(f"\n\nclass {title}({bases or 'TypedDict'}, total=False):")
        for name, kind, words in fields[title]:
            lines = textwrap.wrap(f'"""{words}"""', 106)
            print(f"    {name}: {kind}", *(f"    {line}" for line in lines), sep="\n")
        if not fields[title]:
            print("    pass")


if __name__ == "__main__":
    main()
