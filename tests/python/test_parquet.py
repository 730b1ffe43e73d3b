"""Parquet files and Arrow tables, as sources and as outputs."""

import datetime
import decimal
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samepix
from PIL import Image
from support import PHOTO, run_python

FILE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def png(seed, mode="RGB"):
    pixels = np.random.default_rng(seed).integers(0, 256, (20, 40, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(
        pixels if mode == "RGB" else np.kron(pixels[:2, :4, 0] % 3, np.ones((10, 10), np.uint8))
    ).save(file, "PNG")
    return file.getvalue()


def halved(data, method=Image.Resampling.BICUBIC):
    return np.asarray(Image.open(io.BytesIO(data)).resize((20, 10), method))


def pixels_of(cell):
    return np.asarray(Image.open(io.BytesIO(cell["bytes"])))


def table_of(count, **columns):
    images = pa.array([{"bytes": png(row), "path": f"set/{row}.png"} for row in range(count)], FILE)
    return pa.table({"image": images, "label": list(range(count))} | columns)


def features_of(path):
    return json.loads(pq.read_schema(path).metadata[b"huggingface"])["info"]["features"]


def run(*words):
    return subprocess.run([sys.executable, "-m", "samepix", *words], capture_output=True, check=False)


def test_a_folder_becomes_shards_with_images_classes_and_captions(tmp_path):
    for index in range(3):
        folder = tmp_path / "in" / ("cat", "dog")[index % 2]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{index}.png").write_bytes(png(index))
        (folder / f"{index}.txt").write_text(f'né "{index}"')
    samepix.convert("in", "x-%d.parquet", scale=0.5, labels="dirs", shard_size=2)
    rows = pq.read_table(["x-0.parquet", "x-1.parquet"]).to_pylist()
    assert [(row["image"]["path"], row["label"], row["txt"]) for row in rows] == [
        ("cat/0.png", 0, 'né "0"'),
        ("cat/2.png", 0, 'né "2"'),
        ("dog/1.png", 1, 'né "1"'),
    ]
    assert np.array_equal(pixels_of(rows[1]["image"]), halved(png(2)))
    classes = {"names": ["cat", "dog"], "_type": "ClassLabel"}
    assert features_of("x-1.parquet") == {"image": {"_type": "Image"}, "label": classes}


def test_other_columns_keep_their_types_and_values():
    nested = pa.list_(pa.struct([('a"b', pa.string()), ("raw", pa.binary()), ("n", pa.uint8())]))
    columns = {
        "json": ["{", None, ""],
        "big": pa.array([2**64 - 1, 0, None], pa.uint64()),
        "signed": pa.array([-(2**63), -1, 2**63 - 1]),
        "small": pa.array([-128, None, 127], pa.int8()),
        "real": [0.1, float("inf"), -1e300],
        "single": pa.array([0.1, None, 3e38], pa.float32()),
        "flag": [True, None, False],
        "when": pa.array([datetime.datetime(2020, 1, 2), None, None], pa.timestamp("us", "UTC")),
        "day": [datetime.date(1960, 1, 2), None, None],
        "price": [decimal.Decimal("-1.25"), None, decimal.Decimal("7.00")],
        "nested": pa.array([[{'a"b': "é\n\\", "raw": b"\0\xff", "n": 255}, None], None, []], nested),
        "pair": pa.array([[1, 2], [5, 6], [3, None]], pa.list_(pa.int32(), 2)),
        "map": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int64())),
        "long": pa.array([b"\xff", b"", None], pa.large_binary()),
        "none": [None] * 3,
    }
    table = table_of(3, **columns, kind=pa.array(["a", "b", "a"]).dictionary_encode())
    names = {"label": {"names": ["x", "y", "z"], "_type": "ClassLabel"}}
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": names}})})
    pq.write_table(table, "in.parquet", row_group_size=2)
    samepix.convert("in.parquet", "out.parquet", scale=0.5, image_format="jpeg")
    written, given = pq.read_table("out.parquet"), pq.read_table("in.parquet")
    assert written.select(["label", *columns]).equals(given.select(["label", *columns]))
    assert written["kind"].to_pylist() == ["a", "b", "a"]
    assert written["image"][2]["path"].as_py() == "set/2.jpg"
    assert features_of("out.parquet")["label"] == names["label"]


def test_sizes_boxes_and_masks_follow_their_image():
    objects = [{"bbox": [[1.0, 2, 4, 1], [12, 2, 20, 8]], "category": [0, 1], "area": [4, 160]}]
    masks = pa.array([{"bytes": png(9, "L"), "path": None}], FILE)
    pq.write_table(table_of(1, width=[40], height=[20], objects=objects, annotation=masks), "in.parquet")
    samepix.convert("in.parquet", "cut.parquet", crop=20)
    (row,) = pq.read_table("cut.parquet").to_pylist()
    assert (row["width"], row["objects"]) == (20, {"bbox": [[2, 2, 18, 8]], "category": [1], "area": [144]})
    samepix.convert("in.parquet", "half.parquet", scale=0.5)
    (row,) = pq.read_table("half.parquet").to_pylist()
    assert np.array_equal(pixels_of(row["annotation"]), halved(png(9, "L"), Image.Resampling.NEAREST))
    [(_, _, [mask])] = samepix.Loader("in.parquet", samepix.Pipeline(scale=0.5), parts=["masks"])
    assert np.array_equal(mask, pixels_of(row["annotation"]))
    pq.write_table(table_of(1, landmarks=[[4, 5, 9, 7]]), "stale.parquet")
    with pytest.raises(samepix.OptionError, match="landmarks.*cannot move"):
        samepix.convert("stale.parquet", "none.parquet", scale=0.5)


def test_a_binary_column_is_an_image_and_a_null_is_skipped(tmp_path):
    pq.write_table(
        pa.table({"n": [1, 2, 3], "photo": [png(0), None, png(2)], "text": list("abc")}), "in.parquet"
    )
    with pytest.warns(samepix.Notice, match="in.parquet: record 1: skipped: its image is null"):
        assert samepix.convert("in.parquet", "out.tar", scale=0.5)["skipped"] == 1
    with tarfile.open("out.tar") as tar:
        assert [tar.extractfile(f"in/000002.{field}").read() for field in ("text", "json")] == [
            b"c",
            b'{"n":3}',
        ]
    samepix.convert("in.parquet", "tree/", scale=0.5, quiet=True)
    assert np.array_equal(Image.open(tmp_path / "tree/in/000002.png"), halved(png(2)))


def test_classes_that_are_words_are_numbered():
    pq.write_table(pa.table({"image": [png(0)] * 3, "label": ["dog", "cat", None]}), "in.parquet")
    loader = samepix.Loader("in.parquet", samepix.Pipeline(size=4), batch_size=3)
    assert (loader.classes, next(iter(loader))[1].tolist()) == (["cat", "dog"], [1, 0, -1])
    loader = samepix.Loader(
        "in.parquet", samepix.Pipeline(size=4), batch_size=3, classes=["ant", "dog", "cat"]
    )
    assert next(iter(loader))[1].tolist() == [1, 2, -1]
    with pytest.raises(samepix.Error, match="'cat' is not among the known ones"):
        list(samepix.Loader("in.parquet", samepix.Pipeline(size=4), classes=["dog"]))


def test_parts_shuffles_and_resuming_give_the_same_bytes(tmp_path):
    pq.write_table(table_of(12), "in.parquet", row_group_size=5)
    job = {"size": 8, "shuffle": 1, "shard_size": 4}
    samepix.convert("in.parquet", "whole/x-%d.parquet", **job)
    for part in ("1/2", "0/2"):
        samepix.convert("in.parquet", "parts/x-%d.parquet", part=part, threads=3, **job)
    os.remove("parts/x-2.parquet")
    assert samepix.convert("in.parquet", "parts/x-%d.parquet", part="1/2", resume=True, **job)["resumed"] == 4
    for name in ("x-0.parquet", "x-1.parquet", "x-2.parquet"):
        assert (tmp_path / "parts" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_a_job_that_stops_inside_a_shard_goes_on(tmp_path):
    rows = table_of(4).to_pylist()
    rows[2]["image"] = None
    pq.write_table(pa.Table.from_pylist(rows), "in.parquet")
    with pytest.raises(samepix.InputError):
        samepix.convert("in.parquet", "out.parquet", on_error="stop", resume=True)
    assert not (tmp_path / "out.parquet").exists()
    samepix.convert("in.parquet", "out.parquet", resume=True, quiet=True)
    assert pq.read_table("out.parquet")["label"].to_pylist() == [0, 1, 3]


@pytest.mark.parametrize("is_file", [True, False])
def test_a_loader_reads_files_and_tables(is_file):
    table = table_of(7, text=list("abcdefg"))
    pq.write_table(table, "in.parquet", row_group_size=3)
    loader = samepix.Loader(
        "in.parquet" if is_file else table, samepix.Pipeline(scale=0.5), batch_size=4, shuffle=True
    )
    rows = [row for batch in loader for row in zip(*batch, strict=True)]
    assert sorted(label for _, label in rows) == list(range(7))
    assert all(np.array_equal(image, halved(png(label))) for image, label in rows)


def test_a_loader_may_be_running_when_python_ends():
    pq.write_table(table_of(300), "in.parquet", row_group_size=1)
    program = (
        "import samepix as s; b = iter(s.Loader('in.parquet', s.Pipeline(size=8), batch_size=99)); next(b)"
    )
    assert subprocess.run([sys.executable, "-c", program], timeout=60, check=False).returncode == 0


def test_damage_costs_only_its_row_group(tmp_path):
    pq.write_table(table_of(4), "in.parquet", row_group_size=2)
    data = (tmp_path / "in.parquet").read_bytes()
    (tmp_path / "holed.parquet").write_bytes(data[:5] + b"\xff" * 40 + data[45:])
    with pytest.warns(samepix.Notice, match="record [01]: skipped: the Parquet file is damaged"):
        assert samepix.convert("holed.parquet", "out.tar")["done"] == 2
    (tmp_path / "cut.parquet").write_bytes(data[:-20])
    pq.write_table(pa.table({"url": ["x"]}), "plain.parquet")
    for name, cause in (
        ("cut", "the Parquet file is damaged"),
        ("plain", "no column of images. It has: url"),
    ):
        with pytest.raises(samepix.InputError, match=cause):
            samepix.convert(f"{name}.parquet", "none.npy", size=8)


def test_the_packages_command_finds_parquet_in_a_folder_and_writes_it_to_a_pipe(tmp_path):
    (tmp_path / "set/data").mkdir(parents=True)
    pq.write_table(table_of(2), "set/data/train.parquet")
    assert run("set", "-o", "out.npy", "--scale", "0.5").returncode == 0
    assert np.array_equal(np.load("out.npy")[1], halved(png(1)))
    assert np.load("out.labels.npy").tolist() == [0, 1]
    shutil.copy(PHOTO, "a.jpg")
    assert pq.read_table(io.BytesIO(run("a.jpg", "--format", "parquet", "-s", "8").stdout)).num_rows == 1


def labels_of(loader):
    return [label for _, labels in loader for label in labels.tolist()]


def test_a_table_is_read_where_it_lies_and_is_truly_shuffled(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    memory = bytearray(png(0))
    offsets = pa.array([0, len(memory)], pa.int32()).buffers()[1]
    image = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(memory)])
    table = pa.table({"image": pa.chunked_array([image] * 50), "label": range(50)})
    loader = samepix.Loader(table, samepix.Pipeline(scale=0.5), 10, True, shuffle_buffer=2)
    memory[:] = png(1)
    assert np.array_equal(next(iter(loader))[0][0], halved(png(1)))
    labels = labels_of(loader)
    assert sorted(labels) == list(range(50)) and max(labels[:10]) > 25
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.*")) < 100
    del loader
    assert not list(tmp_path.iterdir())


def test_a_stream_that_comes_only_once_serves_every_epoch():
    loader = samepix.Loader(table_of(5).to_reader(2), samepix.Pipeline(size=8), 2)
    assert labels_of(loader) == labels_of(loader) == list(range(5))


@pytest.mark.parametrize("buffer", [1, 8])
def test_row_groups_change_places_in_a_loader(buffer):
    pq.write_table(table_of(40), "in.parquet", row_group_size=4)
    loader = samepix.Loader("in.parquet", samepix.Pipeline(scale=0.5), 40, True, shuffle_buffer=buffer)
    [(images, labels)] = loader
    assert all(np.array_equal(image, halved(png(label))) for image, label in zip(images, labels, strict=True))
    assert sorted(labels) == list(range(40)) and max(labels[:8]) > 8
    assert len(set(labels[:8] // 4)) == 2


def test_memory_follows_the_row_group():
    """Each image has a MiB of slack after its end."""
    group = pa.table({"image": [png(0) + bytes(1 << 20)] * 4})
    with pq.ParquetWriter("in.parquet", group.schema, use_dictionary=False, write_statistics=False) as writer:
        for _ in range(64):
            writer.write(group)
    program = """
        import pyarrow.parquet, samepix
        peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10
        before = peak()
        for shuffle in (None, 1):
            samepix.convert("in.parquet", f"{shuffle}.parquet", size=8, shuffle=shuffle, memory=128)
        print(peak() - before)
    """
    assert int(run_python(program)) < 128


def test_each_bucket_has_its_own_files():
    tall = samepix.Pipeline(size="10x20").encode(png(0), "png")
    pq.write_table(
        pa.table({"image": [png(0), tall, None] * 3, "n": range(9)}), "in.parquet", row_group_size=4
    )
    samepix.convert("in.parquet", "out/%b-%d.parquet", buckets="16x8,8x16", shard_size=4, quiet=True)
    rows = {path.stem: pq.read_table(path).to_pydict() for path in Path("out").glob("[0-9]*")}
    assert {name: row["n"] for name, row in rows.items()} == {
        "16x8-0": [0, 3, 6],
        "8x16-0": [1, 4],
        "8x16-1": [7],
    }
    assert pixels_of(rows["8x16-1"]["image"][0]).shape == (16, 8, 3)


@pytest.mark.parametrize("source", ["in", "in.tar"])
def test_shards_agree_in_their_columns_whatever_each_holds(tmp_path, source):
    (tmp_path / "in").mkdir()
    for index in range(4):
        (tmp_path / f"in/{index}.png").write_bytes(png(index))
    (tmp_path / "in/2.txt").write_text("two")
    (tmp_path / "in/3.json").write_text("{}")
    (tmp_path / "in/3.mask.png").write_bytes(png(9, "L"))
    (tmp_path / "in/3.bin").write_bytes(b"\xff")
    (tmp_path / "in/0.png").write_bytes(png(0)[:40])
    with tarfile.open("in.tar", "w") as tar:
        for path in sorted(Path("in").iterdir()):
            tar.add(path, path.name)
    samepix.convert(source, "%d.parquet", scale=0.5, shard_size=1, quiet=True)
    tables = [pq.read_table(f"{index}.parquet") for index in range(4)]
    assert sorted(tables[0].column_names) == ["bin", "image", "json", "mask", "txt"]
    assert pa.concat_tables(tables)["txt"].to_pylist() == [None, "two", None]
    assert features_of("0.parquet") == features_of("3.parquet")


def test_a_column_that_cannot_go_along_stops_only_a_job_that_would_carry_it():
    table = table_of(2, views=[[png(1)], [png(2)]])
    assert labels_of(samepix.Loader(table, samepix.Pipeline(size=8))) == [0, 1]
    with pytest.raises(samepix.OptionError, match="its column views: it has images inside a list"):
        samepix.convert(table, "out.parquet", size=8)
    assert samepix.convert(table, "out.parquet", size=8, companions=False)["done"] == 2
