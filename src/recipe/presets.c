/* Each preset is a list of ordinary options that reproduces a real pipeline from file to tensor. */
#include "recipe/options.h"

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define IMAGENET_TENSOR                                                                                      \
    "--color", "rgb", "--mean", "0.485,0.456,0.406", "--std", "0.229,0.224,0.225", "--layout", "chw"

const struct preset presets[] = {
    {"imagenet", "torchvision v1 on Pillow images: Resize(256), CenterCrop(224), ToTensor, Normalize",
     OPTIONS("--like", "pillow", "--mode", "bilinear", "--short", "256", "--crop", "224", IMAGENET_TENSOR)},
    {"imagenet-v2", "the same with Resize(232), for the IMAGENET1K_V2 weights",
     OPTIONS("--like", "pillow", "--mode", "bilinear", "--short", "232", "--crop", "224", IMAGENET_TENSOR)},
    {"timm",
     "timm's evaluation transform with its models' default settings; set --crop, --crop-fraction and --mode "
     "to a model's",
     OPTIONS("--like", "pillow", "--mode", "bicubic", "--crop", "224", "--crop-fraction", "0.875",
             IMAGENET_TENSOR)},
    {"clip", "OpenAI CLIP, which converts to RGB only after the resize",
     OPTIONS("--like", "pillow", "--mode", "bicubic", "--short", "224", "--crop", "224", "--color", "rgb",
             "--color-last", "--mean", "0.48145466,0.4578275,0.40821073", "--std",
             "0.26862954,0.26130258,0.27577711", "--layout", "chw")},
    {"clean-fid", "clean-fid's clean resize: unrounded values from 0 to 255",
     OPTIONS("--like", "pillow", "--mode", "bicubic", "--size", "299", "--color", "rgb", "--compute", "f32",
             "--clamp", "0:255", "--layout", "chw")},
    {"yolo", "the Ultralytics letterbox on cv2.imread, as RGB from 0 to 1",
     OPTIONS("--like", "opencv", "--mode", "bilinear", "--size", "640", "--fit", "pad", "--fill", "114",
             "--color", "rgb", "--exif", "apply", "--range", "0:1", "--layout", "chw")},
    {"meta-dataset", "Meta-Dataset's decoder: TF1 bilinear with aligned corners, from -1 to 1",
     OPTIONS("--like", "tf1", "--mode", "bilinear", "--align-corners", "--size", "84", "--color", "rgb",
             "--jpeg-dct", "fast", "--range", "-1:1", "--layout", "hwc")},
    {NULL, NULL, NULL},
};

const struct name preset_names[] = {
    {"imagenet", 0},  {"imagenet-v2", 1}, {"timm", 2},         {"clip", 3},
    {"clean-fid", 4}, {"yolo", 5},        {"meta-dataset", 6}, {NULL, 0},
};
_Static_assert(COUNT_OF(preset_names) == COUNT_OF(presets), "each preset needs a name");
