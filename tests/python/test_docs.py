"""The examples of docs/python.md. make conformance runs those that need a big framework."""

import re

import pytest
from support import PHOTO, ROOT, command


@pytest.mark.parametrize("page", ["README.md", "docs/loader.md"])
def test_the_loaders_examples_run(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train/cat").mkdir(parents=True)
    for name in ("photo.jpg", "train/cat/a.jpg"):
        (tmp_path / name).write_bytes(PHOTO.read_bytes())
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    exec(next(example for example in examples if "Loader(" in example), names := {})
    assert names["images"].shape == (1, 3, 224, 224)


@pytest.mark.filterwarnings("ignore::samepix.Notice")
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.jpg").write_bytes(PHOTO.read_bytes())
    command("photo.jpg -o photo.png")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    light = [
        example for example in examples if not re.search(r"import (ray|datasets|torch)|from torch", example)
    ]
    assert len(light) == len(examples) - 3
    exec("".join(light), {})
