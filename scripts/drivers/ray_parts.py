"""Runs a samepix job as parts on a Ray cluster, and joins their manifests.

    python -m samepix.ray_parts --parts 64 --manifest run.jsonl -- \\
        /data/train -o /data/train-%05d.tar --shard-size 1000

Every node needs samepix, and the same paths to the inputs, the outputs and the manifest.
"""

import argparse
import ctypes
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import ray

DONE, FAILED, USAGE, SKIPPED = range(4)
PR_SET_PDEATHSIG = 1


class PartFailed(Exception):
    """Worth another try."""


def command_of_node() -> str:
    """The command in the Python package, which need not be on the PATH."""
    try:
        from _samepix_command import COMMAND
    except ImportError:
        return "samepix"
    return COMMAND


def run_part(samepix: str | None, arguments: list[str], folder: str) -> tuple[int, str]:
    # If this worker dies, its samepix must die too, or it would keep the retry locked out.
    prctl = ctypes.CDLL(None).prctl
    done = subprocess.run(
        [samepix or command_of_node(), *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGKILL),
    )
    messages = done.stderr.decode(errors="backslashreplace")
    if done.returncode not in (DONE, USAGE, SKIPPED):
        raise PartFailed(messages or f"samepix ended with status {done.returncode}")
    return done.returncode, messages


def join(pieces: list[Path], manifest: Path) -> None:
    partial = manifest.with_name(f".samepix-{manifest.name}.partial")
    with partial.open("wb") as joined:
        for piece in pieces:
            with piece.open("rb") as lines:
                shutil.copyfileobj(lines, joined)
    partial.replace(manifest)
    for piece in pieces:
        piece.unlink()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parts", type=int, required=True)
    parser.add_argument("--manifest", type=Path, required=True, help="the joined manifest")
    parser.add_argument("--address", default="auto", help="of a running cluster (default: auto)")
    parser.add_argument("--threads", type=int, default=1, help="CPUs for each part (default: 1)")
    parser.add_argument("--gpus", type=float, default=0, help="GPUs for each part, with --device cuda")
    parser.add_argument("--retries", type=int, default=3, help="for each part (default: 3)")
    parser.add_argument(
        "--samepix", help="the command on the nodes (default: the package's, else on the PATH)"
    )
    parser.add_argument("arguments", nargs="+", help="for samepix, after --")
    options = parser.parse_args()
    if options.parts < 1 or options.threads < 1:
        parser.error("--parts and --threads must be 1 or more")
    return options


def main() -> int:
    options = parse_options()
    ray.init(address=options.address, logging_level="warning")
    task = ray.remote(
        num_cpus=options.threads,
        num_gpus=options.gpus,
        max_retries=options.retries,
        retry_exceptions=[PartFailed],
    )(run_part)
    pieces = [
        options.manifest.with_name(f".samepix-{options.manifest.name}.{k}") for k in range(options.parts)
    ]
    results = []
    for k, piece in enumerate(pieces):
        share = [
            f"--part={k}/{options.parts}",
            f"--manifest={piece}",
            f"--threads={options.threads}",
            "--resume",
        ]
        results.append(task.remote(options.samepix, [*share, *options.arguments], os.getcwd()))
    statuses = set()
    for k, result in enumerate(results):
        try:
            status, messages = ray.get(result)
        except ray.exceptions.RayError as error:
            status, messages = FAILED, str(getattr(error, "cause", error))
        statuses.add(status)
        for line in messages.splitlines():
            print(f"part {k}: {line}", file=sys.stderr)
    if statuses <= {DONE, SKIPPED}:
        join(pieces, options.manifest)
    return next(status for status in (USAGE, FAILED, SKIPPED, DONE) if status in statuses)


if __name__ == "__main__":
    sys.exit(main())
