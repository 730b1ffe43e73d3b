"""A loader's boxes, from every format of annotations."""

import json
import shutil
import struct
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samepix
from PIL import Image

SIZE = WIDTH, HEIGHT = 200, 100
NAMES = ['"zebra" & ß', "ant, the one whose name is long", "bee"]
# For each image, its objects: a class, and corners. The crop drops the only bee.
OBJECTS = {"a": [(2, (2, 30, 10, 40)), (0, (60, 20, 140, 80))], "b": [(1, (40, 10, 190, 50))]}
PIPELINE = samepix.Pipeline(size=50, fit="cover", flip="h")
EXPECTED = [[[0, 5, 10, 45, 40]], [[1, 0, 5, 50, 25]]]


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name in OBJECTS:
        Image.new("RGB", SIZE, "red").save(f"in/{name}.jpg")


def sides(box):
    return [box[0], box[1], box[2] - box[0], box[3] - box[1]]


def boxes_of(source, pipeline=PIPELINE, **keywords):
    loader = samepix.Loader(source, pipeline, 8, parts=["boxes"], **keywords)
    return [boxes.round(3).tolist() for boxes in next(iter(loader))[2]], loader.box_classes


def voc():
    def bounds(box):
        return "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>".format(*box)

    head = f"<part><name>head</name>{bounds((90, 30, 99, 40))}</part>"
    for name, objects in OBJECTS.items():
        text = "".join(
            f"<object><name>{escape(NAMES[n])}</name>{head}{bounds(box)}</object>" for n, box in objects
        )
        Path(f"in/{name}.xml").write_text(f"<annotation>{text}</annotation>")


def labelme():
    for name, objects in OBJECTS.items():
        shapes = [
            {"label": NAMES[n], "points": [box[:2], box[2:]], "shape_type": "rectangle"} for n, box in objects
        ]
        Path(f"in/{name}.json").write_text(json.dumps({"shapes": shapes, "imagePath": f"{name}.jpg"}))


def cvat():
    box = '<box label={} xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>'
    text = ""
    for name, objects in OBJECTS.items():
        shapes = "".join(box.format(quoteattr(NAMES[n]), *at) for n, at in objects)
        text += f'<image name="{name}.jpg">{shapes}</image>'
    Path("in/annotations.xml").write_text(f"<annotations>{text}</annotations>")


def cityscapes():
    for name, objects in OBJECTS.items():
        shapes = [
            {"label": NAMES[n], "polygon": [[a, b], [c, b], [c, d], [a, d]]} for n, (a, b, c, d) in objects
        ]
        Path(f"in/{name}.json").write_text(
            json.dumps({"imgWidth": WIDTH, "imgHeight": HEIGHT, "objects": shapes})
        )


def columns(objects, classes, form=sides):
    return {"bbox": [form(box) for _, box in objects], "category": [classes[n] for n, _ in objects]}


def lines(classes=NAMES):
    rows = [{"file_name": f"{name}.jpg", "objects": columns(row, classes)} for name, row in OBJECTS.items()]
    Path("in/metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))


def table(classes=NAMES):
    rows = [
        ",".join([f"{name}.jpg", '"{}"'.format(str(classes[n]).replace('"', '""')), *map(str, box)])
        for name, objects in OBJECTS.items()
        for n, box in objects
    ]
    Path("in/_annotations.csv").write_text("\r\n".join(["filename,class,xmin,ymin,xmax,ymax", *rows]))


def arrow_table(classes=NAMES, form=sides):
    files = [Path(f"in/{name}.jpg").read_bytes() for name in OBJECTS]
    return pa.table({"image": files, "objects": [columns(row, classes, form) for row in OBJECTS.values()]})


def parquet(classes=NAMES):
    pq.write_table(arrow_table(classes), "in.parquet")
    return "in.parquet"


def shards():
    voc()
    samepix.convert("in", "in.tar")
    return "in.tar"


def record(classes=NAMES):
    def field(number, content):
        size = len(content)
        return (
            bytes([number << 3 | 2, *([size] if size < 128 else [size % 128 + 128, size // 128])]) + content
        )

    def feature(name, values):
        if isinstance(values[0], bytes):
            value = field(1, b"".join(field(1, text) for text in values))
        elif isinstance(values[0], float):
            value = field(2, field(1, struct.pack(f"<{len(values)}f", *values)))
        else:
            value = field(3, field(1, bytes(values)))
        return field(1, field(1, name.encode()) + field(2, value))

    def checksum(data):
        crc = 0xFFFFFFFF
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
        crc ^= 0xFFFFFFFF
        return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)

    with open("in.tfrecord", "wb") as file:
        for name, objects in OBJECTS.items():
            features = {"image/encoded": [Path(f"in/{name}.jpg").read_bytes()]}
            features["image/object/class/text"] = [NAMES[n].encode() for n, _ in objects]
            if classes is not NAMES:
                features["image/object/class/label"] = [classes[n] for n, _ in objects]
            for axis, side in enumerate(("xmin", "ymin", "xmax", "ymax")):
                features[f"image/object/bbox/{side}"] = [box[axis] / SIZE[axis % 2] for _, box in objects]
            data = field(1, b"".join(feature(*pair) for pair in features.items()))
            length = struct.pack("<Q", len(data))
            file.write(length + checksum(length) + data + checksum(data))
    return "in.tfrecord"


@pytest.mark.parametrize("write", [voc, labelme, cvat, cityscapes, lines, table, parquet, shards, record])
def test_names_are_numbered_in_their_order_or_as_the_user_lists_them(write):
    source = write() or "in"
    assert boxes_of(source) == (EXPECTED, NAMES)
    boxes, names = boxes_of(source, box_classes=NAMES[::-1])
    assert ([rows[0][0] for rows in boxes], names) == ([2, 1], NAMES[::-1])
    with pytest.raises(samepix.InputError, match="the class 'ant, the one whose name is long' has no number"):
        boxes_of(source, box_classes=NAMES[:1])


@pytest.mark.parametrize("write", [lines, table, parquet, record])
def test_numbers_stay_as_they_are(write):
    boxes, names = boxes_of(write([17, 3, 5]) or "in")
    assert (boxes, names) == ([[[17, *EXPECTED[0][0][1:]]], [[3, *EXPECTED[1][0][1:]]]], [])


def centred(box):
    return [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, *sides(box)[2:]]


@pytest.mark.parametrize("unit", [(1, 1), SIZE])
@pytest.mark.parametrize(("name", "form"), [("xywh", sides), ("xyxy", list), ("cxcywh", centred)])
def test_the_user_may_name_the_form(name, form, unit):
    source = arrow_table(form=lambda box: np.divide(form(box), unit * 2).tolist())
    assert boxes_of(source, box_format=name)[0] == EXPECTED
    samepix.convert(source, "out.parquet", size=50, fit="cover", flip="h", box_format=name)
    written = [row["bbox"][0] for row in pq.read_table("out.parquet")["objects"].to_pylist()]
    np.testing.assert_allclose(
        written, np.divide([form(row[1:]) for [row] in EXPECTED], 50 if unit == SIZE else 1)
    )
    if unit == SIZE:
        with pytest.raises(samepix.OptionError, match="give box_format"):
            boxes_of(source)


@pytest.mark.parametrize("form", [sides, list])
def test_one_row_of_a_table_shows_the_form_of_the_others(form):
    """The first box fits its image as corners and as sides."""
    boxes = [(60, 10, 130, 40), (60, 10, 130, 40), (120, 60, 150, 80)]
    source = pa.table({"image": [Path("in/a.jpg").read_bytes()] * 3, "bbox": list(map(form, boxes))})
    assert boxes_of(source, samepix.Pipeline())[0] == [[[-1, *box]] for box in boxes]
    samepix.convert(source, "out.parquet", crop=100, shuffle=1)
    assert sorted(pq.read_table("out.parquet")["bbox"].to_pylist())[0] == form((10, 10, 80, 40))


@pytest.mark.parametrize("row", [{"bbox": [10, 10, 50, 40]}, {"x": 10, "y": 10, "w": 50, "h": 40}])
def test_a_form_that_nothing_shows_is_not_guessed(row):
    Path("in/a.json").write_text(json.dumps(row | {"class": 4}))
    with pytest.raises(samepix.OptionError, match="give box_format"):
        boxes_of("in", samepix.Pipeline())
    assert boxes_of("in", samepix.Pipeline(), box_format="xywh")[0] == [[[4, 10, 10, 60, 50]], []]


@pytest.mark.parametrize(("exif", "box"), [("apply", [5, 10, 45, 95]), ("ignore", [10, 5, 95, 45])])
def test_boxes_that_were_drawn_upright_fit_the_pixels_of_the_batch(exif, box):
    tags = Image.Exif()
    tags[274] = 5
    shutil.rmtree("in")
    Path("in").mkdir()
    Image.new("RGB", SIZE).save("in/a.jpg", exif=tags)
    shape = {"label": "a", "points": [[10, 20], [90, 190]], "shape_type": "rectangle"}
    Path("in/a.json").write_text(json.dumps({"shapes": [shape], "imagePath": "a.jpg"}))
    assert boxes_of("in", samepix.Pipeline(scale=0.5, exif=exif))[0] == [[[0, *box]]]


def test_shards_with_no_boxes_are_refused():
    samepix.convert("in", "in.tar")
    with pytest.raises(samepix.OptionError, match="the source has no boxes"):
        boxes_of("in.tar")
