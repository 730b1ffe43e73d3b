"""Threads, worker processes, signals, memory, and other libraries in the process."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import samepix
from support import INPUTS, PHOTO, SMALL, assert_same, command, command_array, run_python

INSTALLED_COMMAND = Path(samepix.__file__).parents[1] / "bin" / "samepix"


class Tagged(samepix.Pipeline):
    pass


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_copies(clone):
    pipeline = Tagged(preset="clip", releases="installed")
    pipeline.tag = "kept"
    before, expected = pickle.dumps(pipeline), pipeline(PHOTO)
    twin = clone(pipeline)
    assert_same(twin(PHOTO), expected)
    assert (type(twin), twin.tag, repr(twin)) == (Tagged, "kept", repr(pipeline))
    assert pickle.dumps(pipeline) == before, "datasets keys its cache by the pickle"


def test_threads_share_a_pipeline():
    pipeline = samepix.Pipeline(size=32, color="rgb", quiet=True)
    files = [PHOTO, SMALL, INPUTS / "rgba.png", INPUTS / "gray.jpg"]
    expected = [command_array("--size 32 --color rgb", file) for file in files]

    def work(turn):
        assert_same(pipeline(files[turn % 4]), expected[turn % 4])
        assert_same(pipeline.batch(files, threads=1 + turn % 6)[turn % 4], expected[turn % 4])

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(200)))


@pytest.mark.parametrize("call", ["pipeline(pipe)", "pipeline.batch([image, pipe])", "samepix.probe(pipe)"])
def test_the_gil_is_released(call, tmp_path):
    """The call waits on a pipe, which only another thread of Python can fill."""
    os.mkfifo(tmp_path / "pipe")
    program = f"""
        import pathlib, sys, threading, time, samepix
        pipe, image = map(pathlib.Path, sys.argv[1:])
        pipeline = samepix.Pipeline(size=8, quiet=True)
        threading.Timer(0.1, pipe.write_bytes, [image.read_bytes()]).start()
        print(len({call}))
    """
    assert int(run_python(program, tmp_path / "pipe", SMALL)) > 0


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_after_the_parent_has_worked(method):
    program = """
        import functools, multiprocessing, sys, samepix
        method, photo = sys.argv[1:]
        batch = functools.partial(samepix.Pipeline(size=16, quiet=True).batch, threads=3)
        expected = batch([photo] * 5)
        with multiprocessing.get_context(method).Pool(2) as workers:
            print(all((result == expected).all() for result in workers.map(batch, [[photo] * 5] * 4)))
    """
    assert run_python(program, method, PHOTO) == "True\n"


def test_forks_while_another_thread_works():
    program = """
        import os, sys, threading, samepix
        pipeline, sources = samepix.Pipeline(size=16, quiet=True), [sys.argv[1]] * 8
        expected = pipeline.batch(sources, threads=3)
        def churn():
            while True:
                pipeline.batch(sources, threads=3)
        threading.Thread(target=churn, daemon=True).start()
        for _ in range(30):
            if not os.fork():
                os._exit(0 if (pipeline.batch(sources, threads=3) == expected).all() else 1)
            print(os.wait()[1], end="")
    """
    assert run_python(program, SMALL) == "0" * 30


@pytest.mark.parametrize("threads", ["1", "3"])
def test_ctrl_c_stops_a_batch(threads, tmp_path):
    """Nobody writes to the last input, so a batch that reaches it never ends."""
    os.mkfifo(tmp_path / "pipe")
    program = """
        import os, signal, sys, threading, samepix
        threads, photo, pipe = sys.argv[1:]
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pipeline = samepix.Pipeline(size=1, threads=int(threads), quiet=True)
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            pipeline.batch([photo] * 20000 + [pipe])
        except KeyboardInterrupt:
            print(len(pipeline.batch([photo] * 3)))
    """
    large = tmp_path / "large.jpg"
    command("-q --size 1000 -o", large, PHOTO)
    assert run_python(program, threads, large, tmp_path / "pipe") == "3\n"


@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("pipeline(tiny)", 1_000_000),
        ("pipeline(jpeg, seed=turn, flip='h', region=(0, 0, 1 + turn % 7, 5))", 10_000),
        ("pipeline.batch([tiny, b'', 'missing'], threads=1, skip_bad=True)", 10_000),
        ("pipeline.batch(column, threads=1, skip_bad=True)", 10_000),
        ("fails(pipeline, jpeg[:200]), fails(samepix.Pipeline, size=0), samepix.probe(jpeg)", 10_000),
        ("samepix.Pipeline(size=3, quiet=True).encode(tiny, 'raw')", 10_000),
    ],
)
def test_nothing_leaks(statement, count):
    program = f"""
        import ctypes, gc, sys, numpy, pyarrow, samepix
        class Heap(ctypes.Structure):
            _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped e f used g h".split()]
        heap = ctypes.CDLL(None).mallinfo2
        heap.restype = Heap
        def fails(call, *arguments, **keywords):
            try:
                call(*arguments, **keywords)
            except samepix.Error:
                return
            raise AssertionError(call)
        pipeline, tiny = samepix.Pipeline(size=2, mode="nearest", quiet=True), numpy.ones((4, 4, 3), "u1")
        jpeg = samepix.Pipeline(size=8, quiet=True).encode(tiny, "jpeg")
        column = pyarrow.chunked_array([[jpeg, None]])
        def held_after(count):
            for turn in range(count):
                {statement}
            gc.collect()
            references = sys.getrefcount(tiny), sys.getrefcount(jpeg)
            return numpy.array([heap().used + heap().mapped, sys.getallocatedblocks(), *references])
        before = held_after(1000)
        print(*held_after({count}) - before)
    """
    heap_bytes, objects, *references = map(int, run_python(program).split())
    # The least that malloc could lose is 32 bytes a call.
    assert heap_bytes < 100_000 and objects < 1000 and references == [0, 0]


@pytest.mark.parametrize("order", ["samepix PIL.Image cv2", "cv2 PIL.Image samepix"])
def test_beside_other_copies_of_libjpeg(order):
    program = """
        import importlib, sys, numpy
        order, photo = sys.argv[1:]
        decode = {
            "samepix": lambda module: module.resize(photo),
            "PIL.Image": lambda module: numpy.asarray(module.open(photo)),
            "cv2": lambda module: module.imread(photo)[..., ::-1],
        }
        print(len({decode[name](importlib.import_module(name)).tobytes() for name in order.split() * 2}))
    """
    assert run_python(program, order, PHOTO) == "1\n"


def test_numpy_is_the_one_dependency():
    program = """
        import sys, numpy
        before = set(sys.modules)
        import samepix
        print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert run_python(program) == "samepix\n"


@pytest.mark.parametrize("start", [[INSTALLED_COMMAND], [sys.executable, "-m", "samepix"]])
def test_the_package_holds_the_command(start):
    words = [*start, PHOTO, "-q", "--size", "20", "--format", "raw"]
    assert subprocess.check_output(words) == command("-q --size 20 --format raw", PHOTO)
    assert subprocess.run([*start, "--no-such-option"], capture_output=True).returncode == 2


def test_exit_is_clean_while_daemon_threads_are_in_a_batch():
    program = """
        import sys, threading, time, samepix
        pipeline, photo = samepix.Pipeline(size=8), open(sys.argv[1], "rb").read()
        def work(depth):
            return list(map(work, [depth - 1])) if depth else pipeline.batch([photo] * 20000, threads=2)
        for _ in range(2):
            threading.Thread(target=work, args=[30], daemon=True).start()
        time.sleep(0.3)
        class Lingers:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        last = Lingers()
    """
    assert run_python(program, PHOTO) == ""
