"""The Python package on the emulator. `make test-cuda-slow` runs this, with the emulator as the driver."""

import multiprocessing
from pathlib import Path

import numpy as np
import pytest
import samepix

PHOTO = Path(__file__).parents[1] / "inputs" / "photo.jpg"


@pytest.fixture(autouse=True)
def kernels_run(tmp_path, monkeypatch):
    log = tmp_path / "log"
    monkeypatch.setenv("EMULATOR_LOG", str(log))
    yield
    assert "tile_" in log.read_text().partition("wait\n")[2]


def assert_same(gpu, cpu):
    assert (gpu.dtype, gpu.shape, gpu.tobytes()) == (cpu.dtype, cpu.shape, cpu.tobytes())


def test_resize():
    array = np.random.default_rng(0).random((40, 70, 3), np.float32)[::-1, ::2]
    options = dict(width=20, height=9, like="torch", mode="bicubic", antialias=True)
    assert_same(samepix.resize(array, device="cuda", **options), samepix.resize(array, **options))


def test_sources_regions_and_batches():
    cpu, gpu = (
        samepix.Pipeline(preset="imagenet", short=40, crop=32, device=name) for name in ("cpu", "cuda")
    )
    sources = [PHOTO, PHOTO.read_bytes(), np.random.default_rng(0).integers(0, 256, (50, 60, 3), np.uint8)]
    for source in sources:
        assert_same(
            gpu(source, region=(3, 5, 40, 30), flip="h"), cpu(source, region=(3, 5, 40, 30), flip="h")
        )
    assert_same(gpu.batch(sources * 4, threads=4), cpu.batch(sources * 4))


def test_a_forked_worker_is_refused():
    pipeline = samepix.Pipeline(size=16, device="cuda")

    def work():
        with pytest.raises(samepix.UnavailableError, match=r"after fork\(\)"):
            pipeline(PHOTO)
        with pytest.raises(samepix.UnavailableError, match=r"after fork\(\)"):
            samepix.Pipeline(size=8, device="cuda")

    worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    worker.start()
    worker.join(30)
    assert worker.exitcode == 0
    assert_same(pipeline(PHOTO), samepix.Pipeline(size=16)(PHOTO))
