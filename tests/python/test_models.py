import json
import pickle

import numpy as np
import pytest
import samepix
from PIL import Image
from support import INPUTS, PHOTO, SMALL, assert_same, command, noise

DTYPES = {"F32": "<f4", "I64": "<i8", "I32": "<i4", "U8": "u1", "BOOL": "?"}


@pytest.fixture(params=["CLIPImageProcessor", "Qwen2VLImageProcessor"])
def model(request, tmp_path):
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({"image_processor_type": request.param}))
    return tmp_path


def command_outputs(options, *operands):
    file = command(f"-q --format safetensors {options}", *operands)
    start = 8 + int.from_bytes(file[:8], "little")
    entries = {name: entry for name, entry in json.loads(file[8:start]).items() if "dtype" in entry}
    return {
        name: np.ndarray(entry["shape"], DTYPES[entry["dtype"]], file, start + entry["data_offsets"][0])
        for name, entry in entries.items()
    }


def assert_same_outputs(actual, expected):
    assert actual.keys() == expected.keys() >= {"pixel_values"}
    for name in expected:
        assert_same(actual[name], expected[name])


def test_a_model_gives_the_commands_outputs(model):
    pipeline = pickle.loads(pickle.dumps(samepix.Pipeline(model=model, quiet=True)))
    assert_same_outputs(pipeline(PHOTO), command_outputs("--model", model, PHOTO))


def test_a_batch_joins_them(model):
    pipeline = samepix.Pipeline(model=model, quiet=True)
    singles = [pipeline(PHOTO), pipeline(SMALL)]
    expected = {name: np.concatenate([single[name] for single in singles]) for name in singles[0]}
    assert_same_outputs(pipeline.batch([PHOTO, SMALL]), expected)
    assert_same_outputs(pipeline.batch([PHOTO, b"", SMALL], skip_bad=True).data, expected)
    out = np.empty((len(expected["pixel_values"]) + 2, *expected["pixel_values"].shape[1:]), np.float32)
    filled = pipeline.batch([PHOTO, SMALL], out=out)
    assert_same_outputs(filled, expected)
    assert np.shares_memory(filled["pixel_values"], out)


def test_settings_are_a_dict(model):
    settings = {"do_normalize": False, "rescale_factor": 0.5}
    pipeline = samepix.Pipeline(model=model, model_backend="pil", model_setting=settings, quiet=True)
    options = "--model-backend pil --model-setting do_normalize=false --model-setting rescale_factor=0.5"
    assert_same_outputs(pipeline(PHOTO), command_outputs(f"{options} --model", model, PHOTO))


def test_a_pickle_needs_no_files(tmp_path):
    files = {
        "preprocessor_config.json": json.dumps({"size": 70, "crop_size": 20}),
        "config.json": json.dumps({"model_type": "clip"}),
        "requirements.txt": "transformers==5.27.1\npillow==13.0.0\ntorch\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    pipeline = samepix.Pipeline(model=tmp_path, releases=tmp_path / "requirements.txt")
    expected = command_outputs("--model", tmp_path, "--releases", tmp_path / "requirements.txt", SMALL)
    for name in files:
        (tmp_path / name).unlink()
    assert_same_outputs(pickle.loads(pickle.dumps(pipeline))(SMALL), expected)


@pytest.mark.parametrize("name", ["rotated.jpg", "rgba.png", "palette.png"])
def test_a_pillow_image_is_not_turned_and_is_blended_on_white(model, name):
    image = Image.open(INPUTS / name)
    blended = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    pipeline = samepix.Pipeline(
        model=json.loads((model / "preprocessor_config.json").read_text()), quiet=True
    )
    assert_same_outputs(pipeline(image), pipeline(np.asarray(blended.convert("RGB"))))


def test_a_batch_that_keeps_nothing_has_every_output(model):
    pipeline = samepix.Pipeline(model=model, quiet=True)
    empty = {name: value[:0] for name, value in pipeline(PHOTO).items()}
    assert_same_outputs(pipeline.batch([b""], skip_bad=True).data, empty)


@pytest.mark.parametrize("name", ["Qwen2VL", "Idefics3", "Detr", "MiniCPMV4_6"])
def test_threads_share_one_large_image_and_change_no_byte(name):
    settings = {"Qwen2VL": {"max_pixels": 2000000}, "MiniCPMV4_6": {"scale_resolution": 600}}.get(name, {})
    model, image = {"image_processor_type": f"{name}ImageProcessor", **settings}, noise(1001, 1666, 3)
    expected = samepix.Pipeline(model=model)(image)
    assert_same_outputs(samepix.Pipeline(model=model, threads=3)(image), expected)


def test_a_large_result_is_not_overwritten_while_it_is_held():
    pipeline = samepix.Pipeline(model={"image_processor_type": "ViTImageProcessor", "size": 900})
    expected = pipeline(PHOTO)["pixel_values"].copy()
    held = pipeline(PHOTO)["pixel_values"]
    assert not any(np.shares_memory(held, pipeline(SMALL)["pixel_values"]) for _ in range(2))
    np.testing.assert_array_equal(held, expected)
