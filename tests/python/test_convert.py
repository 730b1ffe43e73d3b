"""samepix.convert: the command's jobs, with progress, cancelling and errors as values."""

import json
import shutil

import pytest
import samepix
from support import BROKEN, PHOTO, SMALL, command


@pytest.fixture(autouse=True)
def classes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index in range(6):
        folder = tmp_path / "in" / ("cat", "dog")[index % 2]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy((PHOTO, SMALL)[index % 2], folder / f"{index}.jpg")
        (folder / f"{index}.txt").write_text(f"number {index}")


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["tree/", "x.npy", "x-%d.tar", "x.tfrecord"])
def test_it_gives_the_commands_bytes_and_totals(tmp_path, name):
    sharding = {"shard_size": 4} if "%" in name else {}
    totals = samepix.convert("in", f"ours/{name}", size=16, labels="dirs", shuffle=3, **sharding)
    words = "--size 16 --labels dirs --shuffle 3 --json -q" + " --shard-size 4" * bool(sharding)
    assert totals == json.loads(command(f"in -o theirs/{name} {words}"))
    assert files(tmp_path / "ours") == files(tmp_path / "theirs") != {}


def test_a_skipped_sample_is_named_and_counted(tmp_path):
    (tmp_path / "in/cat/bad.jpg").write_bytes(BROKEN)
    with pytest.warns(samepix.Notice, match="in/cat/bad.jpg: skipped: "):
        assert samepix.convert(tmp_path.joinpath("in").relative_to(tmp_path), "out/")["skipped"] == 1
    with pytest.raises(samepix.InputError, match="in/cat/bad.jpg: "):
        samepix.convert(["in"], "out.npy", size=8)


def test_errors_name_keywords():
    samepix.convert("in", "out.tar")
    with pytest.raises(samepix.FileError, match="add resume"):
        samepix.convert("in", "out.tar")
    with pytest.raises(samepix.OptionError, match="not a path"):
        samepix.convert([3], "out/")


def test_progress_can_cancel_and_resume_goes_on():
    seen = []

    def cancel(finished, total):
        seen.append((finished, total))
        if finished:
            raise KeyboardInterrupt

    sources = ["in/cat/0.jpg"] * 3000
    with pytest.raises(KeyboardInterrupt):
        samepix.convert(sources, "out.npy", size=8, threads=1, progress=cancel)
    totals = samepix.convert(sources, "out.npy", size=8, resume=True)
    assert 0 < seen[-1][0] <= totals["resumed"] < totals["done"] == seen[-1][1] == 3000
