"""Regions and flips, given or drawn. make conformance-training compares them with torchvision's."""

import random

import numpy as np
import pytest
import samepix
from PIL import Image
from support import PHOTO, assert_same, command_array

PLAIN = dict(size=24, like="pillow", mode="bilinear", color="rgb", releases="installed")
plain = samepix.Pipeline(**PLAIN)
train = samepix.Pipeline(**PLAIN, random_region=True, random_flip=0.5)


def test_a_region_is_pillows_crop_and_resize():
    with Image.open(PHOTO) as image:
        expected = np.asarray(image.crop((17, 9, 70, 51)).resize((24, 24), Image.Resampling.BILINEAR))
    assert_same(plain(PHOTO, region=np.array([17, 9, 70, 51])), expected)
    assert_same(train(PHOTO, region=(17, 9, 70, 51), flip="none"), expected)
    assert_same(train(PHOTO, region=(17, 9, 70, 51), flip="h"), expected[:, ::-1])
    assert_same(train(PHOTO, region=(17, 9, 70, 51), flip="v"), expected[::-1])


@pytest.mark.parametrize("seed", [0, 7, 2**63 - 1])
def test_a_seed_gives_the_commands_draws(seed):
    expected = command_array(
        f"--size 24 --random-region 0.2:0.9,0.5:2 --random-flip 0.5 --seed {seed}", PHOTO
    )
    options = dict(size=24, random_region=((0.2, 0.9), (0.5, 2)), random_flip=0.5, quiet=True)
    assert_same(samepix.Pipeline(**options)(PHOTO, seed=seed), expected)
    assert_same(samepix.Pipeline(**options, seed=seed)(PHOTO), expected)


def test_a_draw_depends_only_on_the_seed_and_the_sample():
    singles = np.stack([train(PHOTO, seed=3, sample=sample) for sample in range(6)])
    assert len({single.tobytes() for single in singles}) == 6
    assert_same(train.batch([PHOTO] * 6, seed=3, threads=3), singles)
    assert_same(train.batch([PHOTO] * 2, seed=3, samples=np.array([5, 1])), singles[[5, 1]])
    assert_same(train.batch([None, PHOTO], seed=3, skip_bad=True).data, singles[[1]])
    assert train(PHOTO, seed=4).tobytes() != singles[0].tobytes()


def test_geometry_tells_what_was_drawn():
    drawn = [train.geometry(PHOTO, seed=3, sample=sample) for sample in range(12)]
    assert {each.flip for each in drawn} == {"h", "none"}
    repeated = plain.batch(
        [PHOTO] * 12, regions=[each.region for each in drawn], flips=[each.flip for each in drawn]
    )
    assert_same(repeated, train.batch([PHOTO] * 12, seed=3))
    for each in drawn:
        edges = [x * each.scale_x + each.offset_x for x in each.region[::2]]
        assert edges == pytest.approx([24, 0] if each.flip == "h" else [0, 24])
        assert (each.shape, each.dtype) == ((24, 24, 3), np.uint8)


def test_with_no_seed_pythons_generator_decides():
    random.seed(1)
    first = [train(PHOTO).tobytes() for _ in range(4)]
    random.seed(1)
    assert [train(PHOTO).tobytes() for _ in range(4)] == first
    assert len(set(first)) == 4


def test_a_pipeline_that_draws_nothing_leaves_the_generator_alone():
    state = random.getstate()
    plain.batch([PHOTO])
    assert random.getstate() == state


def test_repeating_one_draw_is_warned_of():
    seeded = samepix.Pipeline(**PLAIN, random_region=True, seed=1)
    seeded(PHOTO)
    seeded(PHOTO, sample=1)
    with pytest.warns(samepix.Notice, match="same draws") as notices:
        seeded(PHOTO)
    assert notices[0].filename == __file__
