"""Hugging Face datasets, and the results of Polars and DuckDB, as sources; and datasets as the reader."""

import os
import shutil
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
import samepix
from PIL import Image

SIZE = (12, 8)


def load(folder: Path, *arguments: str, **keywords: str) -> Any:
    os.environ.update(HF_HOME=str(folder / "home"), HF_HUB_OFFLINE="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
    import datasets

    assert datasets.config.HF_HUB_OFFLINE
    return datasets.load_dataset(*arguments, cache_dir=str(folder / "cache"), split="train", **keywords)


def shrunk(image: Any) -> bytes:
    return bytes(image.convert("RGB").resize(SIZE, Image.Resampling.BICUBIC).tobytes())


def check_source(folder: Path, name: str, make: Any, rows: Any) -> Any:
    """`rows` is a dataset with the same samples. Returns what datasets reads from the converted source."""
    expected = [(shrunk(row["image"]), row["label"]) for row in rows]
    options: dict[str, Any] = {"size": "12x8", "color": "rgb"}
    loader = samepix.Loader(make(), samepix.Pipeline(**options), 4)
    for _ in range(2):
        found = [(image.tobytes(), label) for batch in loader for image, label in zip(*batch, strict=True)]
        assert found == expected, name
    samepix.convert(make(), folder / name / "%d.parquet", shard_size=7, image_format="png", **options)
    written = load(folder, "parquet", data_files=str(folder / name / "[0-9]*.parquet"))
    assert [(np.asarray(row["image"]).tobytes(), row["label"]) for row in written] == expected, name
    return written


def check_tables(folder: Path) -> None:
    paths = load(folder, "imagefolder", data_dir=str(folder / "in"))
    samepix.convert(folder / "in", file := str(folder / "in.parquet"), labels="dirs")
    stored = load(folder, "parquet", data_files=file)
    chosen = stored.shuffle(seed=1).select(range(20))
    for name, dataset in {"paths": paths, "stored": stored, "chosen": chosen}.items():
        assert check_source(folder, name, lambda own=dataset: own, dataset).features["label"].names == list(
            "012"
        )

    ones = stored.filter(lambda label: label == 1, input_columns="label")
    more = {"kind": pl.lit("a").cast(pl.Categorical), "tags": pl.concat_list(pl.lit("x"), pl.lit("y"))}
    frame = pl.scan_parquet(file).filter(pl.col("label") == 1).with_columns(**more)
    query = f"select *, 'a' as kind, ['x', 'y'] as tags from '{file}' where label = 1"
    results = {
        "polars": frame.collect,
        "polars-lazy": lambda: frame,
        "duckdb": lambda: duckdb.sql(query),
        "duckdb-cursor": lambda: duckdb.connect().execute(query),
    }
    for name, make in results.items():
        last = check_source(folder, name, make, ones)[-1]
        assert (last["kind"], last["tags"]) == ("a", ["x", "y"]), name

    shutil.copytree(folder / "in", sparse := folder / "sparse")
    (sparse / "2/8.txt").write_text("the only caption")
    samepix.convert(sparse, folder / "few/%d.parquet", shard_size=9, labels="dirs")
    assert (
        load(folder, "parquet", data_files=str(folder / "few/[0-9]*.parquet"))[-1]["txt"]
        == "the only caption"
    )
    with_gap = load(folder, "imagefolder", data_dir=str(sparse)).select_columns(["image", "label"])
    (sparse / "0/0.jpg").unlink()
    totals = samepix.convert(with_gap, folder / "gap.tar", quiet=True)
    assert (totals["done"], totals["skipped"]) == (len(with_gap) - 1, 1)
    print("datasets, Polars and DuckDB are sources with Pillow's pixels, and datasets reads the shards")
