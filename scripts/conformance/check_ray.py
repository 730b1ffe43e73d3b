"""Runs the Ray driver on a cluster of its own, kills a worker in mid-part, and compares with a plain run."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common.command import ROOT, SAMEPIX

PARTS, CLASSES, COPIES = 4, 4, 150
JOB = [
    "../in",
    "-o",
    "train-%03d.tar",
    "--short",
    "400",
    "--labels",
    "dirs",
    "--shuffle",
    "7",
    "--shard-size",
    "50",
]
WAIT_SECONDS = 120


def start_cluster(folder: Path) -> str:
    """Keeps Ray on loopback. Without this file in its home, it asks cloud metadata servers where it runs."""
    (folder / "ray_bootstrap_config.yaml").write_text("cluster_name: test\n")
    os.environ.update(HOME=str(folder), RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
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
        object_store_memory=80 << 20,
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
            name = ("photo.jpg", "rgba.png", "gray.jpg")[copy % 3]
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


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_inputs(folder / "in")
        (folder / "plain").mkdir()
        (folder / "ray-run").mkdir()
        plain = subprocess.run([SAMEPIX, *JOB, "--manifest", "run.jsonl"], cwd=folder / "plain")
        driver = [
            sys.executable,
            str(ROOT / "scripts" / "drivers" / "ray_parts.py"),
            "--manifest",
            "run.jsonl",
        ]
        driver += ["--parts", str(PARTS), "--samepix", str(make_logging_command(folder))]
        driver += ["--address", start_cluster(folder), "--", *JOB]
        with subprocess.Popen(driver, cwd=folder / "ray-run") as run:
            try:
                kill_a_worker(folder)
                status = run.wait(WAIT_SECONDS)
            finally:
                run.kill()
                sys.modules["ray"].shutdown()
        assert status == plain.returncode == 3, (status, plain.returncode)
        assert len(starts_of_first_part(folder)) > 1, "the part was not tried again"
        expected = contents(folder / "plain")
        assert contents(folder / "ray-run") == expected, "the result differs from a plain run's"
    print(f"{len(expected)} files are identical after a worker was killed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
