"""Random settings for image processors. Sizes are small, so that many cases are quick."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from common.processors import (
    Processor,
    open_clip_processor,
    real_class,
    timm_processor,
    transformers_processor,
)

Settings = dict[str, Any]
Draw = Callable[[Random], Any]

# The older keys that each class's constructor reads.
OLDER_KEYS = {
    "max_size": "ConditionalDetr DeformableDetr Detr GroundingDino Mask2Former MaskFormer "
    "RfDetr RTDetr Yolos CLIP",
    "pad_and_return_pixel_mask": "ConditionalDetr DeformableDetr Detr GroundingDino RfDetr RTDetr Yolos",
    "use_square_size": "CLIP ChineseCLIP",
    "rescale": "OwlViT",
    "norm_mean": "NemotronH_Omni_Reasoning_V3",
    "norm_std": "NemotronH_Omni_Reasoning_V3",
}
# Left at their defaults, these would make a case slow.
ALWAYS_DRAWN = {"size", "high_res_size", "max_image_size", "image_grid_pinpoints", "tile_size", "patch_size"}
ALWAYS_DRAWN |= {"scale_resolution", "limit_side_len"}
ALWAYS_DRAWN |= {"max_num_patches", "min_num_patches", "max_image_tokens", "min_image_tokens", "pad_size"}


def between(low: int, high: int) -> Draw:
    return lambda random: random.randint(low, high)


def one_of(*values: Any) -> Draw:
    return lambda random: random.choice(values)


def channels(low: float, high: float) -> Draw:
    def draw(random: Random) -> Any:
        values = [round(random.uniform(low, high), random.choice([2, 3, 8])) for _ in range(3)]
        return values[0] if random.random() < 0.1 else values

    return draw


def square(random: Random) -> Settings:
    return dict.fromkeys(["height", "width"], random.randint(16, 96))


def frame(low: int, high: int) -> Draw:
    def draw(random: Random) -> Any:
        height, width = random.randint(low, high), random.randint(low, high)
        return random.choice([height, [height, width], {"height": height, "width": width}])

    return draw


def pins(unit: int) -> Draw:
    return lambda random: [[unit * random.randint(1, 3) for _ in "hw"] for _ in range(random.randint(1, 5))]


SWITCH = one_of(True, True, False, None)
RARELY_OFF = one_of(True, True, True, False)
FILTER = one_of(0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 5)
DRAWS: dict[str, Draw] = {
    **dict.fromkeys(
        ["do_resize", "do_rescale", "do_normalize", "codebook_do_rescale", "rescale"], RARELY_OFF
    ),
    **dict.fromkeys(
        [
            "crop_to_patches",
            "default_to_square",
            "include_top",
            "keep_aspect_ratio",
            "offset",
            "pad_and_return_pixel_mask",
            "rescale_offset",
            "return_codebook_pixels",
            "return_row_col_info",
            "split_image",
            "use_square_size",
            "use_thumbnail",
        ],
        one_of(True, False),
    ),
    **dict.fromkeys(["resample", "codebook_resample", "high_res_resample"], FILTER),
    **dict.fromkeys(
        ["image_mean", "codebook_image_mean", "high_res_image_mean", "norm_mean"], channels(0, 1)
    ),
    **dict.fromkeys(
        ["image_std", "codebook_image_std", "high_res_image_std", "norm_std"], channels(0.1, 1.5)
    ),
    **dict.fromkeys(
        ["rescale_factor", "codebook_rescale_factor"], one_of(1 / 255, 1 / 127.5, 0.0078, 1 / 256)
    ),
    **dict.fromkeys(["crop_size", "codebook_size", "codebook_crop_size"], frame(12, 110)),
    **dict.fromkeys(
        ["merge_size", "temporal_patch_size", "pooling_kernel_size", "downsample_factor"], between(1, 3)
    ),
    **dict.fromkeys(["patch_size", "encoder_patch_size", "spatial_factor"], one_of(2, 4, 7, 8, 14, 16)),
    **dict.fromkeys(["min_patches", "min_tiles", "patch_expand_factor"], between(1, 2)),
    **dict.fromkeys(
        ["max_patches", "max_tiles", "max_image_tiles", "pan_and_scan_max_num_crops"], between(1, 9)
    ),
    **dict.fromkeys(["image_size", "resize_short", "maximum_pad_value"], between(24, 120)),
    "background_color": lambda random: [random.randint(0, 255) for _ in range(3)],
    "crop_pct": one_of(0.875, 0.9, 0.95, 1.0, 0.965, 1.15),
    "downsample_ratio": one_of(0.5, 0.25, 1.0),
    "ensure_multiple_of": one_of(1, 7, 14, 16),
    "high_res_size": square,
    "image_grid_pinpoints": pins(48),
    "max_image_size": lambda random: {"longest_edge": random.randint(16, 80)},
    "max_image_tokens": between(12, 40),
    "max_num_patches": between(24, 200),
    "max_pixels": between(4000, 40000),
    "max_pixels_tolerance": one_of(1.0, 1.5, 2.0),
    "max_side": one_of(None, 50, 97),
    "max_size": between(90, 200),
    "max_soft_tokens": one_of(70, 140),
    "min_image_size": between(100, 400),
    "min_image_tokens": between(1, 12),
    "min_num_patches": between(4, 40),
    "min_pixels": between(300, 4000),
    "min_size": between(1, 20),
    "pad_size": lambda random: random.choice([None, None, frame(150, 260)(random)]),
    "padding_value": one_of(0, 1.0, 200),
    "pan_and_scan_min_crop_size": between(8, 60),
    "pan_and_scan_min_ratio_to_activate": one_of(1.0, 1.2, 2.0),
    "size_divisor": one_of(1, 8, 10, 16, 32),
    "split_resolutions": pins(245),
    "tile_size": one_of(16, 32, 56, 112),
    **dict.fromkeys(
        ["resize_to_max_canvas", "slice_mode", "use_covering_area_grid"], one_of(True, True, False)
    ),
    **dict.fromkeys(["dynamic_hd", "max_crops", "max_num_tiles", "max_slice_nums"], between(1, 14)),
    "do_split_image": one_of(False),
    "small_image_upsize": one_of("always", "never"),
    "dense_max_aspect": one_of(0.0, 2.5),
    "dense_max_patches": between(0, 20),
    "dense_max_scale": one_of(0.0, 0.8, 1.5),
    "dense_min_aspect": one_of(0.0, 0.9),
    "downsample_mode": one_of("4x", "16x"),
    "limit_side_len": between(40, 200),
    "limit_type": one_of("max", "min", "resize_long"),
    "max_image_width": between(100, 500),
    "max_side_limit": between(100, 400),
    "overlap_margins": one_of([0, 0], [1, 1], [1, 2], [2, 0]),
    "pooling_size": one_of([2, 2], [3, 3], [1, 4]),
    "rescale_image_frac": one_of(None, 0.4, 1.7),
    "rescale_image_max_upscaled_long_edge": one_of(None, 150),
    "scale_resolution": between(30, 120),
    "vision_input_type": one_of("thumb+tile", "thumb+tile", "vanilla"),
}
# Where a key means something else in one class.
OWN_DRAWS: dict[tuple[str, str], Draw] = {
    ("Aria", "max_image_size"): one_of(490),
    ("BridgeTower", "crop_size"): lambda random: {"shortest_edge": random.randint(20, 100)},
    ("Kimi_K25", "max_patches"): between(10, 300),
    ("Kimi_K25", "size"): lambda random: dict.fromkeys(["max_height", "max_width"], random.randint(4, 30)),
    ("NeoMME", "size"): lambda random: random.choice(
        [None, {"min_pixels": random.randint(300, 4000), "max_pixels": random.randint(4000, 30000)}]
    ),
    ("Pixtral", "patch_size"): frame(2, 16),
    **{(name, "size"): square for name in ["Llama4", "Phi4Multimodal", "Step3p7"]},
    **{
        (name, "size"): lambda random: dict.fromkeys(["height", "width"], random.randint(4, 30))
        for name in ["Inkling", "Inkling2"]
    },
    **{
        (name, "patch_size"): lambda random: dict.fromkeys(["height", "width"], random.randint(2, 16))
        for name in ["Kosmos2_5", "Pix2Struct"]
    },
    **{(name, "max_patches"): between(4, 90) for name in ["Kosmos2_5", "Pix2Struct"]},
    **{
        (name, key): one_of({"height": 24, "width": 100})
        for name in ["PPOCRV5ServerRec", "PPOCRV6SmallRec"]
        for key in ["size", "pad_size"]
    },
    ("Molmo2", "size"): one_of(56, 112),
    ("Molmo2", "patch_size"): one_of(2, 4),
    ("Step3p7", "patch_size"): between(20, 70),
    ("Step3p7", "max_image_size"): between(150, 400),
    ("Tvp", "pad_size"): frame(130, 200),
    ("ConvNext", "size"): one_of(64, 97, {"shortest_edge": 50}, 383, 384),
}


def draw_size(random: Random, default: Any, by_area: bool) -> Any:
    """Mostly with the keys of the default, which the class is sure to take."""
    short, long = random.randint(20, 90), random.randint(90, 150)
    if by_area:
        short, long = random.randint(300, 4000), random.randint(4000, 40000)
    forms: list[Settings] = [
        square(random)
        if random.random() < 0.6
        else dict(zip(["height", "width"], random.sample([short, long], 2), strict=True)),
        {"shortest_edge": short},
        {"shortest_edge": short, "longest_edge": long},
        {"longest_edge": long},
        {"max_height": short, "max_width": long},
        {"min_pixels": short, "max_pixels": long},
    ]
    usual = [form for form in forms if form.keys() == dict(default or {}).keys()]
    others: list[Any] = [*forms[:5], short, [short, long]]
    return usual[0] if usual and (by_area or random.random() < 0.7) else random.choice(others)


def draw_settings(random: Random, name: str, backend: str) -> Settings:
    processor = real_class(name, backend)
    keys = {*inspect.signature(processor.__init__).parameters}
    keys |= {*processor.valid_kwargs.__annotations__} if hasattr(processor, "valid_kwargs") else set()
    keys |= {key for key, names in OLDER_KEYS.items() if name in names.split()}
    # OneFormer's constructor in version 4 wants a file from the hub.
    default_size = getattr(processor if name == "OneFormer" else processor(), "size", None)
    by_area = any(value > 3000 for value in dict(default_size or {}).values())
    settings: Settings = {}
    for key in sorted(keys):
        draw = OWN_DRAWS.get((name, key)) or DRAWS.get(key) or (SWITCH if "do_" in key else None)
        if key == "size" and not draw:
            settings[key] = draw_size(random, default_size, by_area)
        elif draw and (
            key in ALWAYS_DRAWN or key.startswith("pan_") or name == "Emu3" or random.random() < 0.4
        ):
            settings[key] = draw(random)
    if settings.get("do_center_crop") and "crop_size" not in settings and name != "BridgeTower":
        settings["crop_size"] = DRAWS["crop_size"](random)
    if settings.get("do_normalize") and getattr(processor, "image_mean", None) is None:
        settings |= {key: DRAWS[key](random) for key in ["image_mean", "image_std"]}
    return settings


def draw_statistics(random: Random) -> Settings:
    return {key: [round(random.uniform(0.1, 0.9), 3) for _ in range(3)] for key in ["mean", "std"]}


def some_of(random: Random, settings: Settings) -> Settings:
    return {key: value for key, value in settings.items() if random.random() < 0.8}


def draw_timm(random: Random) -> Settings:
    side = random.randint(16, 120)
    settings = draw_statistics(random) | {
        "input_size": [3, side, random.choice([side, random.randint(16, 120)])],
        "interpolation": random.choice(["nearest", "bilinear", "bicubic", "box", "hamming", "lanczos"]),
        "crop_pct": DRAWS["crop_pct"](random),
        "crop_mode": random.choice(["center", "squash", "border"]),
    }
    return {
        "architecture": "resnet18",
        "num_classes": 2,
        "pretrained_cfg": {"tag": "drawn"} | some_of(random, settings),
    }


def draw_open_clip(random: Random) -> Settings:
    side = random.randint(16, 120)
    settings = draw_statistics(random) | {
        "interpolation": random.choice(["bilinear", "bicubic", None]),
        "resize_mode": random.choice(["shortest", "squash", "longest"]),
        "fill_color": random.randint(0, 255),
    }
    vision = some_of(random, {"image_size": random.choice([side, [side, random.randint(16, 120)]])})
    return {"model_cfg": {"vision_cfg": vision}, "preprocess_cfg": some_of(random, settings)}


def draw_config(random: Random, name: str, backend: str, keeps_defaults: bool = False) -> Settings:
    """The contents of a configuration file. `name` is a class, "timm" or "open_clip"."""
    if name in {"timm", "TimmWrapper"}:
        return draw_timm(random)
    if name == "open_clip":
        return draw_open_clip(random)
    settings = {} if keeps_defaults else draw_settings(random, name, backend)
    if name.startswith("LayoutLM"):
        settings["apply_ocr"] = False
    return {"image_processor_type": f"{name}ImageProcessor"} | settings


def save_config(folder: Path, name: str, config: Settings) -> None:
    files = {"timm": "config.json", "TimmWrapper": "config.json", "open_clip": "open_clip_config.json"}
    folder.mkdir()
    (folder / files.get(name, "preprocessor_config.json")).write_text(json.dumps(config))


def load_processor(folder: Path, name: str, backend: str) -> Processor:
    if name == "timm":
        return timm_processor(folder)
    return open_clip_processor(folder) if name == "open_clip" else transformers_processor(folder, backend)
