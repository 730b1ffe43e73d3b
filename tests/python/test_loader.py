"""samepix.Loader."""

import gzip
import json
import shutil
import tarfile

import numpy as np
import pytest
import samepix
from support import BROKEN, PHOTO, ROOT, SMALL, assert_same, run_python

COUNT = 11
RANDOM = {"size": 8, "random_region": True, "random_flip": 0.5}


@pytest.fixture(autouse=True)
def classes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index in range(COUNT):
        folder = tmp_path / "in" / ("cat", "dog")[index % 2]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy((PHOTO, SMALL)[index % 2], folder / f"{index:02}.jpg")


def make(source="in", batch_size=4, recipe=RANDOM, **keywords):
    return samepix.Loader(source, samepix.Pipeline(**recipe), batch_size, parts=["names"], **keywords)


def names(loader):
    return [name for *_, batch in loader for name in batch]


def contents(batches):
    return [(images.tobytes(), labels.tolist(), batch) for images, labels, batch in batches]


def test_batches_hold_the_pipelines_results_and_the_labels():
    pipeline = samepix.Pipeline(preset="imagenet")
    loader = samepix.Loader("in", pipeline, 4, labels="dirs", parts=["names"])
    batches = list(loader)
    assert (len(loader), [len(images) for images, *_ in batches], loader.classes) == (
        3,
        [4, 4, 3],
        ["cat", "dog"],
    )
    for images, labels, files in batches:
        assert_same(images, pipeline.batch(files))
        assert labels.tolist() == [int("dog" in file) for file in files]


def test_a_models_outputs_are_joined_as_in_a_batch():
    pipeline = samepix.Pipeline(model={"image_processor_type": "Qwen2VLImageProcessor"})
    for outputs, _, files in samepix.Loader("in", pipeline, 4, True, parts=["names"]):
        expected = pipeline.batch(files)
        assert outputs.keys() == expected.keys()
        for name, array in outputs.items():
            assert_same(array, expected[name])


def test_order_and_draws_depend_on_the_seed_and_the_epoch_alone():
    loader = make(shuffle=True, threads=1)
    first, second = contents(loader), contents(loader)
    other = make(shuffle=True, threads=5)
    other.set_epoch(1)
    assert contents(other) == second != first != contents(make(shuffle=True, seed=1))
    assert sorted(names(loader)) == names(make())
    plain = make()
    assert contents(plain) != contents(plain)


@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize("recipe", [RANDOM, {"buckets": "32x24,16x32"}])
def test_ranks_get_equally_many_batches(tmp_path, drop_last, recipe):
    for index in range(3):
        (tmp_path / f"in/tall{index}.png").write_bytes(samepix.Pipeline(size="9x20").encode(SMALL, "png"))
    ranks = [
        make("in", 2, recipe, shuffle=True, rank=rank, world_size=3, drop_last=drop_last) for rank in range(3)
    ]
    assert len({len(list(loader)) for loader in ranks} | {len(loader) for loader in ranks}) == 1
    seen = [name for loader in ranks for name in names(loader)]
    assert len(set(seen)) == (len(seen) if drop_last else COUNT + 3) >= 12


def test_a_bad_sample_raises_or_shortens_its_batch(tmp_path):
    (tmp_path / "in/cat/04.jpg").write_bytes(BROKEN)
    with pytest.raises(samepix.InputError, match="in/cat/04.jpg: "):
        list(make())
    loader = make(skip_bad=True)
    with pytest.warns(samepix.Notice, match="in/cat/04.jpg: skipped: "):
        assert [len(images) for images, *_ in loader] == [3, 4, 3]
    assert loader.skipped == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_no_batch_is_empty_and_no_rank_falls_behind(tmp_path, ranks):
    files = names(make())
    for place in (0, 1, 4, 5, 10):
        (tmp_path / files[place]).write_bytes(BROKEN)
    keywords = {"batch_size": 1, "skip_bad": True, "quiet": True, "world_size": ranks}
    loader, batches, states = make(**keywords), [], []
    for batch in loader:
        batches += contents([batch])
        states.append(loader.state_dict())
    places = [files.index(name) for *_, [name] in batches]
    assert (places, loader.skipped) == (([2, 3, 6, 7, 8, 9], 5), ([2, 2, 2, 3, 2, 2], 4))[ranks - 1]
    assert ranks == 1 or len(list(make(rank=1, **keywords))) == len(loader) == len(places)
    for given, state in enumerate(states, 1):
        loader.load_state_dict(state)
        assert contents(loader) == batches[given:]


def test_draws_may_not_move_a_sample_to_another_bucket():
    assert len(names(make(recipe={"buckets": "16x12,12x16", "random_flip": 0.5}))) == COUNT
    with pytest.raises(samepix.OptionError, match="from bucket to bucket"):
        make(recipe={"buckets": "16x14,14x16", "random_region": True})


@pytest.mark.parametrize("output", [None, "in.tar", "in.parquet"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metadata.jsonl", '{"file_name": "02.jpg", "KEY": "a \\"cat\\"", "points": [[4, 5]]}'),
        ("metadata.csv", 'file_name,KEY\r\n02.jpg,"a ""cat"""\r\n'),
        ("02.json", '{"KEY": ["a \\"cat\\""]}'),
        ("02.KEY", 'a "cat"\n'),
    ],
)
def test_captions_are_found_wherever_they_lie(tmp_path, name, content, output):
    for key in ("caption", "tags"):
        file = tmp_path / "in/cat" / name.replace("KEY", key)
        file.write_text(content.replace("KEY", key))
        if output:
            samepix.convert("in/cat", output, overwrite=True, quiet=True)
        arguments = output or "in/cat", samepix.Pipeline(crop=8), 3
        if key == "tags":
            with pytest.raises(samepix.OptionError, match="the source has no captions"):
                samepix.Loader(*arguments, parts=["captions"], quiet=True)
        loader = samepix.Loader(*arguments, parts=["captions"], caption_key=key if key == "tags" else None)
        assert next(iter(loader))[2] == ["", 'a "cat"', ""]
        file.unlink()


def test_a_state_resumes_inside_an_epoch_without_reading_what_was_done(tmp_path):
    whole = make(shuffle=True)
    whole.set_epoch(2)
    expected = contents(whole)
    whole.set_epoch(2)
    batches = iter(whole)
    done = next(batches)[2]
    state = json.loads(json.dumps(whole.state_dict()))
    for name in done:
        (tmp_path / name).write_bytes(BROKEN)
    resumed = make(shuffle=True)
    resumed.load_state_dict(state)
    resumed.set_epoch(2)
    assert contents(resumed) == expected[1:]
    assert (resumed.state_dict()["epoch"], resumed.state_dict()["batch"]) == (3, 0)
    with pytest.raises(samepix.OptionError, match="the state has batch_size=4"):
        make(batch_size=5, shuffle=True).load_state_dict(state)


def test_a_state_that_is_taken_after_a_break_goes_on_from_there():
    loader = make()
    for _ in loader:
        break
    assert loader.state_dict()["batch"] == 1
    assert len(list(loader)) == 3


def test_compressed_shards_are_shuffled_through_a_buffer(tmp_path):
    for name in ("cat", "dog"):
        with tarfile.open(f"{name}.tar.gz", "w:gz") as shard:
            for path in sorted(tmp_path.glob(f"in/{name}/*")):
                shard.add(path, path.name)
    plain, mixed = (
        names(make("{cat,dog}.tar.gz")),
        names(make("{cat,dog}.tar.gz", shuffle=True, shuffle_buffer=3)),
    )
    assert sorted(mixed) == plain != mixed
    assert len({name[:3] for name in mixed[:3]}) == 1


@pytest.mark.parametrize("output", ["%d.tar", "%d.tfrecord", "%d.parquet", "%d.tar.gz"])
def test_ranks_share_shards_and_resume_inside_them(tmp_path, output):
    samepix.convert("in", "shards/" + output.removesuffix(".gz"), shard_size=4, labels="dirs")
    for path in tmp_path.glob("shards/*.tar") if output.endswith(".gz") else ():
        path.with_suffix(".tar.gz").write_bytes(gzip.compress(path.read_bytes()))
    source, seen = "shards/" + output.replace("%d", "{0..2}"), []
    for rank in range(2):
        keywords = {"shuffle": True, "shuffle_buffer": 5, "rank": rank, "world_size": 2}
        whole, stopped, resumed = (make(source, 2, threads=threads, **keywords) for threads in (1, 2, 3))
        next(iter(stopped))
        resumed.load_state_dict(stopped.state_dict())
        batches = contents(whole)
        assert contents(resumed) == batches[1:] and len(batches) == len(whole) == 3
        seen += [name for *_, batch in batches for name in batch]
    assert len(set(seen)) == COUNT


def test_masks_boxes_and_captions_follow_their_images(tmp_path):
    mask = ROOT / "tests/references/samples/mask.png"
    for folder in ("images", "masks", "labels"):
        (tmp_path / "set" / folder).mkdir(parents=True)
    for name in "ab":
        shutil.copy(SMALL, f"set/images/{name}.jpg")
        shutil.copy(mask, f"set/masks/{name}.png")
        (tmp_path / f"set/images/{name}.caption").write_text(f"about {name}\n")
    (tmp_path / "set/labels/a.txt").write_text("7 0.25 0.5 0.5 0.5\n")
    pipeline = samepix.Pipeline(size="40x20", flip="h")
    [(images, _, masks, boxes, captions)] = samepix.Loader(
        "set", pipeline, 2, parts=["masks", "boxes", "captions"]
    )
    assert (images.shape, captions, len(boxes[1])) == ((2, 20, 40, 3), ["about a", "about b"], 0)
    assert_same(masks[0], samepix.resize(mask, size="40x20", flip="h", mask=True).squeeze())
    np.testing.assert_allclose(boxes[0], [[7, 20, 5, 40, 15]], atol=1e-4)
    with pytest.raises(samepix.OptionError, match="the source has no masks"):
        samepix.Loader("in", pipeline, parts=["masks"])


def test_boxes_have_the_class_numbers_of_one_file(tmp_path):
    image = {"id": 1, "file_name": "cat/00.jpg"}
    coco = {
        "images": [image],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 18, "bbox": [1, 2, 3, 4]}],
    }
    for name in ("instances", "keypoints"):
        (tmp_path / f"in/{name}.json").write_text(
            json.dumps(coco | {"categories": [{"id": 18, "name": "dog"}]})
        )
    with pytest.raises(samepix.OptionError, match="are of one image; choose with annotations"):
        samepix.Loader("in", samepix.Pipeline(), parts=["boxes"])
    loader = samepix.Loader("in", samepix.Pipeline(), parts=["boxes"], annotations="in/instances.json")
    assert next(iter(loader))[2][0].tolist() == [[18, 1, 2, 4, 6]]


def test_label_maps_are_not_blended(tmp_path):
    mask = samepix.resize(ROOT / "tests/references/samples/mask.png", mask=True)
    (tmp_path / "q7").mkdir()
    (tmp_path / "q7/a.png").write_bytes(samepix.Pipeline(mask=True).encode(mask, "png"))
    with pytest.raises(samepix.InputError, match="label map"):
        make("q7", recipe={"size": 16})


def test_a_batch_stays_valid_while_it_is_held():
    loader = make()
    held = [(images, images.copy()) for images, *_ in loader]
    for _ in range(3):
        list(loader)
    del loader
    for images, copy in held:
        assert_same(images, copy)


def test_no_thread_outlives_a_loop_a_fork_or_ctrl_c():
    program = """
        import os, signal, samepix
        threads = lambda: len(os.listdir("/proc/self/task"))
        before = threads()
        loader = samepix.Loader(["in"] * 200, samepix.Pipeline(size=8), 2, threads=3, batches_ahead=1)
        for batch in loader:
            break
        print(threads() > before)
        batches = iter(loader)
        next(batches)
        if not (child := os.fork()):
            os._exit(sum(1 for _ in batches) != len(loader) - 1)
        print(os.waitpid(child, 0)[1])
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            while True:
                for batch in loader:
                    pass
        except KeyboardInterrupt:
            pass
        print(threads() > before)
        unfinished = iter(loader)
        next(unfinished)
    """
    assert run_python(program).split() == ["False", "0", "False"]


def test_a_table_gives_labels_and_captions_with_no_option(tmp_path):
    rows = [
        f"{index:02}.jpg,{('ant', 'bee', 'cow')[index % 3]},Photo {index},Title {index}"
        for index in range(COUNT)
    ]
    (tmp_path / "in" / "train.csv").write_text("\n".join(["image,label,caption,title", *rows]))
    pipeline = samepix.Pipeline(size=4)
    for keywords, text in (({}, "Photo"), ({"caption_key": "title"}, "Title")):
        loader = samepix.Loader("in", pipeline, COUNT, parts=["captions", "names"], quiet=True, **keywords)
        ((_, labels, captions, paths),) = loader
        numbers = [int(path[-6:-4]) for path in paths]
        assert (labels.tolist(), captions) == ([n % 3 for n in numbers], [f"{text} {n}" for n in numbers])
    ((_, reversed_labels),) = samepix.Loader("in", pipeline, COUNT, classes=["cow", "bee", "ant"], quiet=True)
    assert (loader.classes, reversed_labels.tolist()) == (["ant", "bee", "cow"], (2 - labels).tolist())
    ((_, none),) = samepix.Loader("in", pipeline, COUNT, companions=False)
    assert set(none.tolist()) == {-1}
