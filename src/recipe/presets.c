/* Each preset is a list of ordinary options that reproduces a real pipeline from file to tensor. */
#include "recipe/options.h"

// clang-format off
#define IMAGENET_TENSOR \
    {"color", "rgb"}, {"mean", "0.485,0.456,0.406"}, {"std", "0.229,0.224,0.225"}, {"layout", "chw"}

#define EACH_PRESET(ROW) \
    ROW(IMAGENET, "imagenet", "torchvision v1 on Pillow images: Resize(256), CenterCrop(224), ToTensor, Normalize", \
        {"like", "pillow"}, {"mode", "bilinear"}, {"short", "256"}, {"crop", "224"}, IMAGENET_TENSOR) \
    ROW(IMAGENET_V2, "imagenet-v2", "the same with Resize(232), for the IMAGENET1K_V2 weights", \
        {"like", "pillow"}, {"mode", "bilinear"}, {"short", "232"}, {"crop", "224"}, IMAGENET_TENSOR) \
    ROW(TIMM, "timm", "timm's evaluation transform with its default settings; --model reads a model's own", \
        {"like", "pillow"}, {"mode", "bicubic"}, {"crop", "224"}, {"crop-fraction", "0.875"}, IMAGENET_TENSOR) \
    ROW(CLIP, "clip", "OpenAI CLIP, which converts to RGB only after the resize", \
        {"like", "pillow"}, {"mode", "bicubic"}, {"short", "224"}, {"crop", "224"}, {"color", "rgb"}, \
        {"color-last"}, {"mean", "0.48145466,0.4578275,0.40821073"}, \
        {"std", "0.26862954,0.26130258,0.27577711"}, {"layout", "chw"}) \
    ROW(CLEAN_FID, "clean-fid", "clean-fid's clean resize: unrounded values from 0 to 255", \
        {"like", "pillow"}, {"mode", "bicubic"}, {"size", "299"}, {"color", "rgb"}, {"compute", "f32"}, \
        {"clamp", "0:255"}, {"layout", "chw"}) \
    ROW(YOLO, "yolo", "the Ultralytics letterbox on cv2.imread, as RGB from 0 to 1", \
        {"like", "opencv"}, {"mode", "bilinear"}, {"size", "640"}, {"fit", "pad"}, {"fill", "114"}, \
        {"color", "rgb"}, {"exif", "apply"}, {"range", "0:1"}, {"layout", "chw"}) \
    ROW(META_DATASET, "meta-dataset", "Meta-Dataset's decoder: TF1 bilinear with aligned corners, from -1 to 1", \
        {"like", "tf1"}, {"mode", "bilinear"}, {"align-corners"}, {"size", "84"}, {"color", "rgb"}, \
        {"jpeg-dct", "fast"}, {"range", "-1:1"}, {"layout", "hwc"})

#define AS_INDEX(id, ...) id,
#define AS_NAME(id, name, ...) {name, id},
#define AS_PRESET(id, name, summary, ...) \
    {name, summary, (const samepix_option[]){__VA_ARGS__}, COUNT_OF(((samepix_option[]){__VA_ARGS__}))},

enum { EACH_PRESET(AS_INDEX) };
const struct name preset_names[] = {EACH_PRESET(AS_NAME) {NULL, 0}};
const struct preset presets[] = {EACH_PRESET(AS_PRESET) {0}};
// clang-format on
