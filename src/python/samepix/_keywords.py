"""The keywords, for editors and type checkers. scripts/keywords.py makes this file."""

from __future__ import annotations

from typing import TypedDict

from samepix._options import Option


class DrawKeywords(TypedDict, total=False):
    region: Option
    """X0,Y0,X1,Y1: crop before the resize, as resized_crop does"""
    flip: Option
    """AXIS: mirror the result: h, v"""
    seed: Option
    """N: of the draws (0)"""


class RunningKeywords(TypedDict, total=False):
    threads: Option
    """N: default: the CPUs that this process may use"""
    device: Option
    """DEVICE: never changes a byte; cuda:N picks a GPU: cpu, cuda"""


class ReadingKeywords(RunningKeywords, total=False):
    files_from: Option
    """FILE: take the inputs from a list, one a line"""
    null: bool | None
    """NUL bytes separate the names in the list"""
    archive: Option
    """AS: read a tar as samples, or as a folder of files: webdataset, files"""
    zip_encoding: Option
    """NAME: the code page of zip names that are not UTF-8, such as cp949"""
    image_key: Option
    """A,B: the fields of a shard that hold images"""
    memory: Option
    """MIB: for the images in flight; default: a quarter of what may be used"""
    labels: Option
    """dirs|FILE: class indices from folder names, a table of names or a .npy array"""
    class_level: Option
    """N: the depth of the class folders; 1 is the top"""
    label_key: Option
    """NAME: the field that holds the label"""
    masks: Option
    """DIR: each image's label map, by its relative path and stem"""
    mask_key: Option
    """A,B: the fields of a sample that are label maps"""
    annotations: Option
    """PATH: a folder with a file for each image, or one file for all"""
    annotations_key: Option
    """NAME: the field of a sample that holds its annotations"""
    companions: bool | None
    """captions, labels and the files that describe a set travel with it"""
    keypoints: Option
    """KxD|none: YOLO's kpt_shape; default: told from the files"""
    keypoint_flip: Option
    """LIST: the keypoints' order in a mirrored image, as in flip_idx"""
    box_format: Option
    """FORM: what four numbers are in rows of metadata: xywh, xyxy, cxcywh"""
    drawn_on: Option
    """FRAME: how images with an EXIF rotation were annotated: stored, upright"""


class ResizeKeywords(TypedDict, total=False):
    width: int
    """of the result"""
    height: int
    """of the result"""
    like: Option
    """LIB: whose resize to reproduce; LIB@RELEASE names a release: pillow, torch, torchvision,
    torchvision-v1, tf, tf1, opencv, onnx, pillow-simd, matlab, matlab-legacy"""
    releases: Option
    """PATH: latest, or those of a Python environment or requirements file"""
    mode: Option
    """MODE: the filter: nearest, nearest-exact, box, area, bilinear, bilinear-exact, hamming, bicubic,
    lanczos, lanczos3, lanczos4, lanczos5, gaussian, mitchellcubic, mks2013, mks2021, inter-area"""
    antialias: bool | None
    """widen the filter when shrinking"""
    align_corners: bool | None
    """map corner pixels onto each other"""
    half_pixel_centers: bool | None
    """sample at pixel centres"""
    compute: Option
    """TYPE: convert to this type before resizing: f32, f64"""
    premultiply: bool | None
    """Pillow: treat the last of 2 or 4 channels as alpha"""
    ipp: bool | None
    """OpenCV: with Intel IPP, as in the x86-64 wheel"""
    torch_threads: Option
    """N: torch: how many it ran on: 1, many"""
    torch_layout: Option
    """LAYOUT: torch: its tensor's memory format: planar, channels-last"""
    coordinate_mode: Option
    """MODE: ONNX: coordinate_transformation_mode: half-pixel, pytorch-half-pixel, half-pixel-symmetric,
    asymmetric, align-corners"""
    nearest_mode: Option
    """MODE: ONNX: nearest_mode: round-prefer-floor, round-prefer-ceil, floor, ceil"""
    cubic_coeff: Option
    """A: ONNX: cubic_coeff_a"""
    exclude_outside: bool | None
    """ONNX: exclude_outside"""
    isa: Option
    """LEVEL: the CPU level; never changes a byte: scalar, avx2, avx512, neon"""
    size: Option
    """SIZE: WxH, N, h=H,w=W, or Wx or xH to keep the aspect"""
    short: Option
    """N: the shorter side"""
    max_size: Option
    """N: with --short, a cap on the longer side"""
    long: Option
    """N: the longer side"""
    scale: Option
    """F: a factor, or FXxFY"""
    area: Option
    """PIXELS: keep the aspect, at about this area"""
    modcrop: Option
    """N: first cut the right and lower edges to a multiple"""
    multiple_of: Option
    """N: round the sides to a multiple"""
    buckets: Option
    """WxH,...: cover and crop to the size of the nearest aspect; or auto"""
    min_size: Option
    """N: leave out images whose shorter side is smaller"""
    fit: Option
    """HOW: how the image meets --size: stretch, contain, cover, pad"""
    no_upscale: bool | None
    """never enlarge"""
    background: Option
    """COLOR: for padding, and behind transparency that is dropped"""
    fill: Option
    """COLOR: for padding alone"""
    crop: Option
    """SIZE: centre crop after the resize, or none"""
    crop_offset: Option
    """HOW: where it starts: as torchvision, or as transformers: round, floor"""
    crop_fraction: Option
    """F: resize so that --crop keeps this share, as timm does"""
    box: Option
    """X0,Y0,X1,Y1: Pillow: the region to resize"""
    reducing_gap: Option
    """G: Pillow: shrink by whole factors first"""
    draft: bool | None
    """let the JPEG decoder shrink first, as Pillow's draft()"""
    random_region: Option
    """[BOUNDS]: draw one as RandomResizedCrop does (0.08:1,3/4:4/3)"""
    random_flip: Option
    """P: mirror it from left to right with this probability"""
    step: Option
    """NAME[:KEY=VALUE,...]: one more step, in the order given; explain --list-steps has them"""
    color: Option
    """MODEL: convert to 8-bit colour before resizing: keep, rgb, bgr, rgba, gray"""
    color_last: bool | None
    """convert after resizing instead"""
    to_srgb: bool | None
    """convert through the embedded ICC profile"""
    exif: Option
    """POLICY: the orientation tag: ignore, apply, pictures, keep"""
    mask: bool | None
    """the inputs are label maps: keep their values and type"""
    mask_fill: Option
    """N: the label of a mask's padding (0)"""
    jpeg_dct: Option
    """DCT: Pillow's or TensorFlow's decoding: accurate, fast"""
    input_layout: Option
    """LAYOUT: the axes of a .npy input: hwc, chw"""
    allow_truncated: bool | None
    """fill in missing pixels"""
    max_pixels: Option
    """N: the largest input or output image"""
    preset: Option
    """NAME: a whole recipe; other options override it: imagenet, imagenet-v2, timm, clip, clean-fid, yolo,
    meta-dataset"""
    recipe: Option
    """FILE: the steps and options of a file from explain --recipe-output"""
    dtype: Option
    """TYPE: cast the result; never rescales: u8, u16, i32, f16, bf16, f32, f64, i64, bool, i8, i16, u32"""
    layout: Option
    """LAYOUT: the axes of a tensor result: hwc, chw"""
    clamp: Option
    """LOW:HIGH: limit the resized values"""
    range: Option
    """RANGE: scale from 0..255, in float32: 0:1, -1:1"""
    mean: Option
    """LIST: then subtract this from each channel"""
    std: Option
    """LIST: then divide each channel by this"""
    reciprocal: bool | None
    """scale by 1/255, as torchvision v2's ToDtype"""
    range_first: bool | None
    """apply --range before resizing"""
    normalize_first: bool | None
    """apply --range, --mean and --std before resizing"""
    no_normalize: bool | None
    """drop a preset's --range, --mean and --std"""
    model_backend: Option
    """NAME: transformers' back end: torchvision, pil"""
    model_setting: Option
    """KEY=VALUE: in place of the model's own; may be repeated"""
    quality: Option
    """Q: JPEG, WebP and AVIF quality, 1 to 100 (95)"""
    lossless: bool | None
    """for WebP and AVIF; default: only if the input is lossless"""
    subsampling: Option
    """S: JPEG and AVIF chroma: 4:2:0, 4:2:2, 4:4:4"""
    png_level: Option
    """N: PNG compression, 0 to 12"""
    strip: bool | None
    """drop the ICC profile and orientation tag too"""


class RecipeKeywords(ResizeKeywords, DrawKeywords, total=False):
    pass


class PipelineKeywords(RecipeKeywords, RunningKeywords, total=False):
    quiet: bool
    """issue no Notice"""


class JobKeywords(RecipeKeywords, ReadingKeywords, total=False):
    model: Option
    """preprocess as this model does"""
    format: Option
    """FORMAT: default: the extension's, else the input's: png, jpeg, webp, tiff, avif, gif, bmp, pnm, npy,
    raw, txt, safetensors, tar, tfrecord, parquet"""
    manifest: Option
    """FILE: write a line of JSON for each input"""
    on_error: Option
    """POLICY: a stack stops at a bad input, and all else skips it: skip, stop"""
    resume: bool | None
    """keep what an earlier run finished"""
    overwrite: bool | None
    """replace existing outputs"""
    dry_run: bool | None
    """say what would be done, and write nothing"""
    shard_size: Option
    """N: samples in each file; %05d in its name is the number"""
    shuffle: Option
    """SEED: put the samples in a random order"""
    part: Option
    """K/N: do one of N shares of the job; K counts from 0"""
    image_format: Option
    """FORMAT: of the images in shards; default: each input's: png, jpeg, webp, tiff, avif, gif, bmp, pnm,
    npy"""
    reencode: bool | None
    """encode images for shards even if nothing changes them"""
    embedding: Option
    """FORM: the rows of .npy inputs are float features, stored as: list, tensor"""
    embedding_key: Option
    """NAME: the field that holds the float features"""
    device_memory: Option
    """MIB: the most GPU memory to use"""
