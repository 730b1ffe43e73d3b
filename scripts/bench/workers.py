"""Peers need different Python environments, so each is timed in a process of its own, on request."""

import os
import pickle
import subprocess
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from bench import peers
from common.command import ENVIRONMENT, ROOT

ENVIRONMENTS = {"pillow-simd": "pillow-simd", "cykooz": "peers", "pic-scale": "peers"}
TURN_SECONDS = 0.015


@cache
def python_of(environment: str) -> str:
    variables = ENVIRONMENT | {"CC": "cc -mavx2"} if environment == "pillow-simd" else ENVIRONMENT
    command = [str(ROOT / "scripts" / "environment.sh"), environment]
    return subprocess.run(
        command, env=variables, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.strip()


@cache
def worker(environment: str) -> "subprocess.Popen[bytes]":
    command = [python_of(environment), "-m", "bench.workers"]
    variables = ENVIRONMENT | {"TF_CPP_MIN_LOG_LEVEL": "3"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)


def ask(peer: str, request: str, *arguments: Any) -> Any:
    process = worker(ENVIRONMENTS.get(peer, "latest"))
    assert process.stdin and process.stdout
    pickle.dump((peer, request, arguments), process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def best_milliseconds(
    work: Callable[[], object], seconds: float = TURN_SECONDS, clock: Callable[[], float] = time.process_time
) -> float:
    """The fastest of as many runs as fit in `seconds`, and at least one."""
    best, deadline = np.inf, clock() + seconds
    while True:
        start = clock()
        work()
        end = clock()
        best = min(best, end - start)
        if end >= deadline:
            return best * 1e3


def interleaved(turns: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Contenders take turns, so that a busy moment slows all of them, and each keeps its best time."""
    times = [{name: turn() for name, turn in turns.items()} for _ in range(rounds)]
    return {name: min(one_round[name] for one_round in times) for name in turns}


def serve() -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    prepared: dict[str, Callable[[], Any]] = {}
    while requests.peek(1):
        peer, request, arguments = pickle.load(requests)
        answer: Any
        if request == "prepare":
            prepared[peer], as_array = peers.RESIZERS[peer](*arguments)
            answer = np.atleast_3d(np.asarray(as_array(prepared[peer]())))
        elif request == "time":
            answer = best_milliseconds(prepared[peer])
        else:
            answer = best_milliseconds(lambda: peers.convert_files(peer, *arguments))  # noqa: B023
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
