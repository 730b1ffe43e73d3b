"""Runs the Ray driver, the Ray Data recipe and samepix.convert on a cluster, and kills a worker in each."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import samepix

from common.command import ROOT, SAMEPIX, resized
from conformance.recipes import run_recipe

PARTS, CLASSES, COPIES = 4, 4, 150
JOB = [
    "../in",
    "-o",
    "train-%03d.tar",
    "--short",
    "200",
    "--labels",
    "dirs",
    "--shuffle",
    "7",
    "--shard-size",
    "50",
]
NAMES = ("photo.jpg", "rgba.png", "gray.jpg")
TABLES, ROWS = 6, 50
WAIT_SECONDS = 300


def start_cluster(folder: Path) -> str:
    """Keeps Ray on loopback. Without this file in its home, it asks cloud metadata servers where it runs."""
    (folder / "ray_bootstrap_config.yaml").write_text("cluster_name: test\n")
    os.environ.update(HOME=str(folder), RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    os.environ.update(RAY_DATA_USAGE_DISABLED="1", RAY_DATA_DISABLE_PROGRESS_BARS="1")
    import ray
    from ray._private.accelerators import get_all_accelerator_resource_names

    # Ray looks for each kind of accelerator whose count is not given.
    accelerators = dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0)
    context = ray.init(
        address="local",
        num_cpus=2,
        num_gpus=0,
        resources=accelerators,
        include_dashboard=False,
        object_store_memory=512 << 20,
        logging_level="warning",
        _node_ip_address="127.0.0.1",
        _temp_dir=str(folder / "ray"),
    )
    address: str = context.address_info["gcs_address"]
    assert address.startswith("127.0.0.1:"), address
    return address


def make_inputs(folder: Path) -> None:
    for label in range(CLASSES):
        (folder / f"class{label}").mkdir(parents=True)
        for copy in range(COPIES):
            name = NAMES[copy % 3]
            shutil.copy(ROOT / "tests" / "inputs" / name, folder / f"class{label}" / f"{copy}-{name}")
    (folder / "class1" / "broken.jpg").write_bytes(b"\xff\xd8\xff")


def make_logging_command(folder: Path) -> Path:
    """A samepix that notes its part, its process and its Ray worker."""
    command = folder / "samepix"
    log = shlex.quote(str(folder / "starts"))
    command.write_text(f'#!/bin/sh\necho "$1 $$ $PPID" >>{log}\nexec {shlex.quote(SAMEPIX)} "$@"\n')
    command.chmod(0o755)
    return command


def starts_of_first_part(folder: Path) -> list[list[str]]:
    lines = [line.split() for line in (folder / "starts").read_text().splitlines()]
    return [line for line in lines if line[0] == f"--part=0/{PARTS}"]


def kill_a_worker(folder: Path) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not (folder / "ray-run" / ".samepix-train-001.tar.partial").exists():
        assert time.monotonic() < deadline, "the first part never reached its second shard"
        time.sleep(0.001)
    _, process, worker = starts_of_first_part(folder)[0]
    os.kill(int(process), signal.SIGSTOP)
    assert not (folder / "ray-run" / "train-002.tar").exists(), (
        "the part finished before it could be disturbed"
    )
    os.kill(int(worker), signal.SIGKILL)


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".state"}


def check_driver(folder: Path, address: str) -> None:
    make_inputs(folder / "in")
    for name in ("plain", "ray-run", "calm-run"):
        (folder / name).mkdir()
    plain = subprocess.run([SAMEPIX, *JOB, "--manifest", "run.jsonl"], cwd=folder / "plain")
    expected = contents(folder / "plain")
    driver = [sys.executable, "-m", "samepix.ray_parts", "--manifest=run.jsonl", f"--address={address}"]
    driver.append(f"--parts={PARTS}")
    calm = subprocess.run([*driver, "--", *JOB], cwd=folder / "calm-run")
    assert calm.returncode == plain.returncode == 3, (calm.returncode, plain.returncode)
    assert contents(folder / "calm-run") == expected, "the package's own command gives another result"

    driver.append(f"--samepix={make_logging_command(folder)}")
    with subprocess.Popen([*driver, "--", *JOB], cwd=folder / "ray-run") as run:
        try:
            kill_a_worker(folder)
            status = run.wait(WAIT_SECONDS)
        finally:
            run.kill()
    assert status == 3, status
    assert len(starts_of_first_part(folder)) > 1, "the part was not tried again"
    assert contents(folder / "ray-run") == expected, "the result differs from a plain run's"
    print(f"the driver's {len(expected)} files are identical after a worker was killed")


def is_bad(row: int) -> bool:
    """Some rows of each table, and the whole of the last."""
    return row % 37 == 5 or row >= (TABLES - 1) * ROWS


def write_tables(folder: Path) -> None:
    folder.mkdir()
    images = [(ROOT / "tests" / "inputs" / name).read_bytes() for name in NAMES]
    for table in range(TABLES):
        rows = range(table * ROWS, (table + 1) * ROWS)
        cells = [(None, b"junk")[row % 2] if is_bad(row) else images[row % 3] for row in rows]
        pq.write_table(pa.table({"id": rows, "image": cells}), folder / f"{table}.parquet")


def kill_a_mapping_worker(job: Future[Any]) -> None:
    """Of this process's own descendants, one whose title shows it in the middle of the recipe's function."""
    while not job.done():
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if "MapBatches(preprocess)" in "".join(process.cmdline()):
                    process.suspend()
                    if "MapBatches(preprocess)" in "".join(process.cmdline()):
                        process.kill()
                        return
                    process.resume()
        time.sleep(0.01)
    job.result()
    raise AssertionError("the job finished before it could be disturbed")


def check_ray_data(folder: Path) -> None:
    write_tables(folder / "images")
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(run_recipe, "Ray")
        kill_a_mapping_worker(job)
        job.result(WAIT_SECONDS)
    options = ["--preset", "imagenet", "--releases", "latest"]
    expected = [resized(ROOT / "tests" / "inputs" / name, options) for name in NAMES]
    seen = []
    for file in (folder / "tensors").iterdir():
        table = pq.read_table(file)
        seen += (rows := table["id"].to_pylist())
        tensors = table["tensor"].combine_chunks().to_numpy_ndarray()
        assert np.array_equal(tensors, [expected[row % 3] for row in rows]), file
    assert sorted(seen) == [row for row in range(TABLES * ROWS) if not is_bad(row)], (
        "rows are lost or doubled"
    )
    print(f"Ray Data wrote the command's {len(seen)} tensors once each after a worker was killed")


def convert_part(folder: Path, part: int) -> dict[str, Any]:
    """The first try at the first part kills its own worker, once a shard is finished and another is begun."""
    mark, shards = folder / "killed", folder / "converted"

    def die_once(*_: int) -> None:
        if not part and not mark.exists() and list(shards.glob(".*-001.parquet.partial")):
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    share = {"part": f"{part}/{PARTS}", "threads": 1, "resume": True, "progress": die_once}
    return convert_tables(folder, shards, **share)


def convert_tables(folder: Path, output: Path, **share: Any) -> dict[str, Any]:
    options: dict[str, Any] = {
        "size": 700,
        "image_format": "png",
        "shard_size": 25,
        "shuffle": 3,
        "quiet": True,
    }
    return samepix.convert(folder / "images", output / "train-%03d.parquet", **options, **share)


def check_convert(folder: Path) -> None:
    import ray

    task = ray.remote(max_retries=2)(convert_part)
    totals = ray.get([task.remote(folder, part) for part in range(PARTS)], timeout=WAIT_SECONDS)
    assert (folder / "killed").exists() and totals[0]["resumed"] >= 25, "no work was lost and taken up"
    plain = convert_tables(folder, folder / "one-run")
    assert [sum(part[name] for part in totals) for name in ("done", "skipped")] == [
        plain["done"],
        plain["skipped"],
    ]
    assert contents(folder / "converted") == contents(folder / "one-run"), "the shards differ from one run's"
    table = pq.read_table(sorted((folder / "converted").glob("train-*")))
    assert sorted(table["id"].to_pylist()) == [row for row in range(TABLES * ROWS) if not is_bad(row)]
    expected = [resized(ROOT / "tests" / "inputs" / name, ["--size", "700"]) for name in NAMES]
    for row in table.slice(0, 9).to_pylist():
        assert np.array_equal(samepix.resize(row["image"]["bytes"]), expected[row["id"] % 3])
    print(f"samepix.convert wrote one run's Parquet shards in {PARTS} Ray tasks after a worker was killed")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        address = start_cluster(Path(name))
        try:
            check_ray_data(Path(name))
            check_convert(Path(name))
            check_driver(Path(name), address)
        finally:
            sys.modules["ray"].shutdown()


if __name__ == "__main__":
    main()
