"""accelerate(processor), on the PIL back end. make conformance-processors has the other."""

import base64
import copy
import inspect
import io
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import samepix
import transformers
from PIL import Image
from support import INPUTS, PHOTO, noise
from transformers import CLIPImageProcessorPil as Clip
from transformers import Qwen2VLImageProcessorPil as Qwen
from transformers.models.qwen2_vl import image_processing_pil_qwen2_vl as qwen_module

TURNED = INPUTS / "rotated.jpg"


def assert_same_outputs(actual, expected):
    assert type(actual) is type(expected) and list(actual) == list(expected)
    for name in expected:
        assert type(actual[name]) is type(expected[name])
        np.testing.assert_array_equal(actual[name], expected[name], strict=True)


@pytest.fixture(scope="module", params=[Clip, Qwen])
def pair(request):
    real = request.param()
    return real, samepix.accelerate(real, strict=True)


INPUTS_BY_NAME = {
    "path": lambda: str(TURNED),
    "undecoded": lambda: Image.open(TURNED),
    "changed": lambda: Image.open(PHOTO).rotate(10),
    "drafted": lambda: (image := Image.open(PHOTO), image.draft("RGB", (40, 30)))[0],
    "alpha": lambda: Image.open(INPUTS / "rgba.png"),
    "data": lambda: "data:image/jpeg;base64," + base64.b64encode(PHOTO.read_bytes()).decode(),
    "other format": lambda: str(INPUTS / "cmyk.jpg"),
    "array": lambda: noise(30, 50, 3),
    "planes": lambda: noise(3, 30, 50),
    "stack": lambda: noise(2, 30, 50, 3),
    "mixed": lambda: [str(TURNED), Image.open(TURNED), Image.open(INPUTS / "gray.jpg")],
    "nested": lambda: [[str(PHOTO), str(TURNED)], [noise(30, 50, 3)]],
}


@pytest.mark.parametrize("name", INPUTS_BY_NAME)
@pytest.mark.parametrize("tensors", ["np", None])
def test_every_input_gives_the_real_outputs_from_c(pair, name, tensors):
    real, fast = pair
    make = INPUTS_BY_NAME[name]
    assert_same_outputs(fast(make(), return_tensors=tensors), real(make(), return_tensors=tensors))


def test_an_image_outlives_its_file_as_if_it_had_been_decoded(pair):
    with Image.open(PHOTO) as image:
        pair[1](image)
    np.testing.assert_array_equal(image, Image.open(PHOTO))


def test_bytes_and_path_objects_are_files(pair):
    real, fast = pair
    for file in TURNED, TURNED.read_bytes():
        assert_same_outputs(fast(file, return_tensors="np"), real(str(TURNED), return_tensors="np"))


@pytest.mark.parametrize(
    "settings",
    [{"max_pixels": 9999}, {"min_pixels": 900, "max_pixels": 9999}, {"do_normalize": False, "resample": 2}],
)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_settings_count_as_they_do_for_the_class(settings):
    real = Qwen()
    fast = samepix.accelerate(real, strict=True)
    assert_same_outputs(fast(str(PHOTO), **settings), real(str(PHOTO), **settings))
    fast.patch_size = real.patch_size = 7
    assert_same_outputs(fast(str(PHOTO)), real(str(PHOTO)))


def test_it_saves_and_pickles_as_the_real_class(pair, tmp_path):
    real, fast = pair
    assert isinstance(fast, type(real)) and repr(fast) == repr(real)
    assert inspect.signature(fast.preprocess) == inspect.signature(real.preprocess)
    assert type(pickle.loads(pickle.dumps(fast))) is type(real) and b"samepix" not in pickle.dumps(fast)
    assert type(copy.deepcopy(fast)) is type(copy.copy(fast)) is type(fast)
    fast.save_pretrained(tmp_path)
    assert (tmp_path / "preprocessor_config.json").read_text() == real.to_json_string()


def test_what_c_cannot_do_goes_to_the_real_code():
    real = transformers.SegformerImageProcessorPil(size=20)
    fast, strict = samepix.accelerate(real), samepix.accelerate(real, strict=True)
    photo, floats = noise(30, 50, 3), np.random.default_rng(1).random((30, 50, 3))
    for arguments in [floats], [photo, photo[..., 0]]:
        assert_same_outputs(fast(*arguments), real(*arguments))
        with pytest.raises(samepix.Error):
            strict(*arguments)
    with pytest.raises(ValueError, match="Incorrect image source"):
        fast("no such file!")


def test_a_models_own_code_is_never_replaced():
    class Own(Clip):
        def resize(self, image, *arguments, **settings):
            return super().resize(image[::-1] if image.shape[1] == 31 else image, *arguments, **settings)

    image = noise(31, 50, 3)
    assert_same_outputs(samepix.accelerate(Own())(image), Own()(image))
    with pytest.raises(samepix.OptionError, match=r"resize\(\) is code from"):
        samepix.accelerate(Own(), strict=True)


@pytest.mark.parametrize("least_side", [0, 2000])
def test_a_release_that_computes_otherwise_is_noticed(monkeypatch, least_side):
    usual = qwen_module.smart_resize

    def changed(height, width, **settings):
        return (56, 56) if height > least_side else usual(height, width, **settings)

    monkeypatch.setattr(qwen_module, "smart_resize", changed)
    fast, image = samepix.accelerate(Qwen()), noise(2100, 1700, 3)
    for _ in range(2):
        assert fast(image)["image_grid_thw"].tolist() == [[1, 4, 4]]


def test_a_processor_of_text_and_images_leaves_the_file_to_c(monkeypatch):
    tokenizer = transformers.BertTokenizer(vocab={"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cat": 3})
    real = transformers.CLIPProcessor(Clip(), tokenizer)
    fast, call = samepix.accelerate(real, strict=True), {"text": "cat", "return_tensors": "np"}
    expected = real(images=str(TURNED), **call)
    assert type(fast) is type(real) and type(real.image_processor) is Clip
    assert_same_outputs(fast(images=str(TURNED), **call), expected)
    fetched = fast.image_processor.fetch_images(str(TURNED))
    assert fetched.size == real.image_processor.fetch_images(str(TURNED)).size
    np.testing.assert_array_equal(fetched, real.image_processor.fetch_images(str(TURNED)))
    monkeypatch.setattr(Image, "open", None)
    with ThreadPoolExecutor(4) as pool:
        for outputs in pool.map(lambda file: fast(images=file, **call), [TURNED.read_bytes()] * 8):
            assert_same_outputs(outputs, expected)


def test_a_string_is_refused_if_the_class_refuses_it():
    real = transformers.VideoMAEImageProcessorPil(size=20, crop_size=20)
    fast = samepix.accelerate(real)
    with pytest.raises(ValueError) as refusal:
        real(str(PHOTO))
    with pytest.raises(ValueError, match=str(refusal.value)[:20]):
        fast(str(PHOTO))
    assert_same_outputs(fast(PHOTO, return_tensors="np"), real(Image.open(PHOTO), return_tensors="np"))
    assert_same_outputs(fast.preprocess(videos=Image.open(PHOTO)), real(Image.open(PHOTO)))


def test_pairs_are_taken_only_as_the_class_takes_them():
    real = transformers.SuperGlueImageProcessorPil(size={"height": 20, "width": 30})
    fast, a, b = samepix.accelerate(real, strict=True), str(PHOTO), str(INPUTS / "gray.jpg")
    for images in [a, b], [[a, b], [b, b]]:
        assert_same_outputs(fast(images, return_tensors="np"), real(images, return_tensors="np"))
    for images in a, (a, b), [a, b, a, b], [[a, b, a, b]]:
        with pytest.raises(samepix.InputError, match="pairs"):
            fast(images)


def test_images_of_several_types_go_to_the_real_code(pair):
    with pytest.raises(samepix.InputError, match="several types"):
        pair[1]([str(PHOTO), noise(30, 50, 3).astype(np.uint16)])


def test_pixels_that_come_without_a_name_stay_so():
    real = transformers.IdeficsImageProcessorPil(image_size=20)
    ours = samepix.accelerate(real, strict=True)(str(PHOTO), return_tensors="np")
    np.testing.assert_array_equal(ours, real(str(PHOTO), return_tensors="np"), strict=True)


@pytest.fixture(scope="module")
def odd_files(tmp_path_factory):
    folder, image = tmp_path_factory.mktemp("odd"), Image.fromarray(noise(12, 17, 3) // 128 * 255)
    indexed = image.quantize(8)
    indexed.putpalette(indexed.getpalette()[:21] + indexed.getpalette()[:3])
    image.save(folder / "keyed.png", transparency=(255, 0, 0))
    image.getchannel(0).save(folder / "keyed-gray.png", transparency=0)
    indexed.save(folder / "one-clear-entry.png", transparency=0)
    indexed.save(folder / "one-clear-entry.gif", transparency=1)
    indexed.save(folder / "faint-entries.png", transparency=bytes([0, 90]))
    names = "gray.jpg", "cmyk.jpg", "rgba.png", "gray-alpha.png", "bilevel.png", "palette.png"
    return [*folder.iterdir(), *(INPUTS / name for name in names)]


@pytest.mark.filterwarnings(
    "ignore:Palette images", "ignore::ResourceWarning"
)  # transformers leaves GIFs open
@pytest.mark.parametrize(("name", "converts"), [("Chameleon", True), ("SuperPoint", False)])
def test_a_pipeline_gives_the_real_pixels_of_any_kind_of_picture_or_refuses(odd_files, name, converts):
    settings = {"size": 9, "crop_size": 9}
    real = getattr(transformers, f"{name}ImageProcessorPil")(**settings)
    model = settings | {"image_processor_type": f"{name}ImageProcessor"}
    pipeline = samepix.Pipeline(model=model, model_backend="pil", quiet=True)
    for path, source in itertools.product(
        odd_files, [str, lambda path: Image.open(io.BytesIO(path.read_bytes()))]
    ):
        if source is str or converts or source(path).mode in ("RGB", "L"):
            expected = real(source(path), return_tensors="np")["pixel_values"]
            np.testing.assert_array_equal(
                pipeline(source(path))["pixel_values"], expected, str(path), strict=True
            )
        else:
            with pytest.raises(samepix.InputError, match="neither RGB nor grey"):
                pipeline(source(path))
