/* The defaults are those of transformers 5.27. A class joins the table once `make conformance-models` has
 * proved it. */
#include "recipe/models/classes.h"

#include <string.h>

#include "recipe/models/families.h"
#include "recipe/models/formula.h"

#define BOTH (HAS_TORCHVISION | HAS_PIL)
#define TV HAS_TORCHVISION
#define RGB CONVERTS_TO_RGB

/* So that they reach the JSON as words. */
#undef true
#undef false

// clang-format off
#define TEXT(...) #__VA_ARGS__
#define JSON(...) TEXT(__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): these expand to JSON.
#define BILINEAR "resample": 2
#define BICUBIC "resample": 3
#define LANCZOS "resample": 1
#define CLIP_MEAN [0.48145466, 0.4578275, 0.40821073]
#define CLIP_STD [0.26862954, 0.26130258, 0.27577711]
#define CLIP "image_mean": CLIP_MEAN, "image_std": CLIP_STD
#define INET "image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]
#define HALF "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]
#define UNIT "image_mean": [0, 0, 0], "image_std": [1, 1, 1]
#define RAW "do_normalize": false
#define PADS "do_pad": true
#define FIXED(height, width) "size": [height, width]
#define SQUARE(side) FIXED(side, side)
#define BY_SHORT_SIDE "default_to_square": false
#define SHORT(side) "size": {"shortest_edge": side}, BY_SHORT_SIDE
#define LONG(side) "size": {"longest_edge": side}
#define BETWEEN(least, most) "size": {"shortest_edge": least, "longest_edge": most}, BY_SHORT_SIDE
#define CROPS(side) "do_center_crop": true, "crop_size": side
#define PATCH(side, merge, copies) "patch_size": side, "merge_size": merge, "temporal_patch_size": copies
#define TILES(on, least, most) "crop_to_patches": on, "min_patches": least, "max_patches": most
// NOLINTEND(bugprone-macro-parentheses)

#define LIKE_CLIP SHORT(224), BICUBIC, CROPS(224), CLIP
#define LIKE_DETR JSON(BETWEEN(800, 1333), BILINEAR, INET, PADS, "max_size": 1333, "pad_and_return_pixel_mask": null)
#define LIKE_MASKFORMER JSON(BETWEEN(800, 1333), BILINEAR, INET, "max_size": null, "size_divisor": 32)
#define LIKE_QWEN JSON(BETWEEN(3136, 1003520), BICUBIC, CLIP, PATCH(14, 2, 2))
#define LIKE_GLM BETWEEN(12544, 11760000), BICUBIC, CLIP, PATCH(14, 2, 2)
#define LIKE_HUNYUAN JSON(BETWEEN(262144, 4194304), BICUBIC, CLIP, PATCH(16, 2, 1))
#define LIKE_JANUS SQUARE(384), BICUBIC, CLIP, PADS, "min_size": 14
#define LIKE_DPT SQUARE(384), BICUBIC, HALF, "ensure_multiple_of": 1, "keep_aspect_ratio": false, "size_divisor": null
#define LIKE_GEMMA4 JSON(BICUBIC, UNIT, RAW, "patch_size": 16, "max_soft_tokens": 280, "pooling_kernel_size": 3)
#define LIKE_IDEFICS3 JSON(LONG(1456), LANCZOS, HALF, PADS, "max_image_size": {"longest_edge": 364}, \
                           "do_image_splitting": true, "return_row_col_info": false)
#define LIKE_DEEPSEEK_OCR SQUARE(1024), BICUBIC, HALF, "background_color": [127, 127, 127]
#define LIKE_DOCLAYOUT JSON(SQUARE(800), BICUBIC, UNIT)
#define LIKE_KEYPOINTS FIXED(480, 640), BY_SHORT_SIDE, BILINEAR, RAW, "disable_grouping": null
#define LIKE_MINICPM BICUBIC, HALF, "max_slice_nums": 9, "scale_resolution": 448, "patch_size": 14, "slice_mode": true
#define LIKE_MOBILENET JSON(SHORT(256), BILINEAR, CROPS(224), HALF)
#define LIKE_NOUGAT BILINEAR, PADS, "do_crop_margin": true, "do_thumbnail": true, "do_align_long_axis": false
#define LIKE_PIX2STRUCT "patch_size": {"height": 16, "width": 16}
#define LIKE_TEXT_LINE JSON(FIXED(48, 320), BILINEAR, HALF, PADS, "pad_size": [48, 320], "max_image_width": 3200)
#define PIN_ROW(height) [height, 384], [height, 768], [height, 1152], [height, 1536], [height, 1920], [height, 2304]

const char common_defaults[] = JSON(
    "do_resize": true, "size": null, "default_to_square": true, "resample": null, "do_center_crop": null,
    "crop_size": null, "do_rescale": true, "rescale_factor": 0.00392156862745098, "do_normalize": true,
    "image_mean": null, "image_std": null, "do_pad": null, "pad_size": null);

const struct model_class open_clip_class = {"open_clip", open_clip_family, HAS_PIL | RGB | NULL_IS_DEFAULT | IGNORES_EXIF | CONVERTS_LAST, "",
    JSON(SQUARE(224), BICUBIC, CLIP, "crop_pct": 1, "crop_mode": "center", "min_size": 1, "fill_color": 0)};

const struct model_class model_classes[] = {
    {"Apertus1p5", apertus_family, TV | RGB, "apertus1p5",
     JSON("size": {"min_pixels": 16384, "max_pixels": 1960000}, BICUBIC, HALF, PADS, "spatial_factor": 16)},
    {"Aria", aria_family, BOTH | RGB, "aria",
     JSON(BICUBIC, HALF, "max_image_size": 980, "min_image_size": 336, "split_image": false, "split_resolutions": [
          [490, 980], [490, 1470], [490, 1960], [490, 2450], [490, 2940], [490, 3430], [490, 3920], [980, 1960],
          [980, 1470], [980, 980], [980, 490], [1470, 490], [1470, 980], [1960, 490], [1960, 980], [2450, 490],
          [2940, 490], [3430, 490], [3920, 490]])},
    {"Beit", unpadded_family, BOTH, "beit data2vec-vision", JSON(SQUARE(224), BICUBIC, HALF, "crop_size": 224)},
    {"Bit", common_family, BOTH | RGB, "bit dinov2 focalnet hiera pixio", JSON(LIKE_CLIP)},
    {"Blip", common_family, BOTH | RGB, "blip blip-2 instructblip", JSON(SQUARE(384), BICUBIC, CLIP)},
    {"BridgeTower", bridgetower_family, BOTH, "bridgetower",
     JSON(SHORT(288), BICUBIC, CROPS({"shortest_edge": 288}), CLIP, PADS, "size_divisor": 32)},
    {"CHMv2", dpt_family, TV, "chmv2",
     JSON("do_resize": false, SQUARE(384), BICUBIC, "image_mean": [0.42, 0.411, 0.296], "image_std": [0.213, 0.156, 0.143],
          PADS, "ensure_multiple_of": 16, "keep_aspect_ratio": true, "size_divisor": 16)},
    {"CLIP", common_family, BOTH | RGB,
     "clip aimv2 aimv2_vision_model altclip florence2 git groupvit kosmos-2 metaclip_2 mlcd vipllava xclip",
     JSON(LIKE_CLIP, "use_square_size": false)},
    {"Chameleon", common_family, BOTH | RGB | PREFERS_PIL_TO_BICUBIC, "chameleon",
     JSON(SHORT(512), LANCZOS, CROPS(512), "rescale_factor": 0.0078, "image_mean": [1, 1, 1], "image_std": [1, 1, 1])},
    {"ChineseCLIP", common_family, BOTH | RGB, "chinese_clip", JSON(LIKE_CLIP)},
    {"Cohere2Vision", cohere2_family, TV | RGB, "cohere2_vision", JSON(SQUARE(512), BICUBIC, CLIP, TILES(true, 1, 12))},
    {"CohereCompass", qwen_family, BOTH | RGB | READS_PIXEL_BOUNDS, "cohere_compass", LIKE_QWEN},
    {"ConditionalDetr", detr_family, BOTH | READS_MAX_SIZE, "conditional_detr", LIKE_DETR},
    {"ConvNext", convnext_family, BOTH, "convnext convnextv2 cvt regnet resnet",
     JSON(SHORT(384), BICUBIC, HALF, "crop_pct": 0.875)},
    {"Cosmos3Edge", cosmos_family, BOTH | RGB, "cosmos3_edge", JSON(BETWEEN(65536, 16777216), BICUBIC, HALF, PATCH(16, 2, 1))},
    {"DINOv3ViT", dinov3_family, TV | KEEPS_DOUBLES, "dinov3_vit", JSON(SQUARE(224), BILINEAR, INET)},
    {"DPT", dpt_family, BOTH, "dpt depth_anything", JSON(LIKE_DPT)},
    {"DeepseekOcr2", deepseek_ocr_family, BOTH | RGB, "deepseek_ocr2", JSON(LIKE_DEEPSEEK_OCR, TILES(true, 2, 6), "tile_size": 768)},
    {"DeepseekVL", janus_family, BOTH, "deepseek_vl", JSON(LIKE_JANUS)},
    {"DeepseekVLHybrid", deepseek_hybrid_family, BOTH, "deepseek_vl_hybrid",
     JSON(LIKE_JANUS, "high_res_size": {"height": 1024, "width": 1024}, "high_res_resample": 3,
          "high_res_image_mean": CLIP_MEAN, "high_res_image_std": CLIP_STD)},
    {"DeformableDetr", detr_family, BOTH | READS_MAX_SIZE, "deformable_detr lw_detr", LIKE_DETR},
    {"DeiT", common_family, BOTH, "deit", JSON(SQUARE(256), BICUBIC, CROPS(224), HALF)},
    {"DepthPro", depth_pro_family, TV, "depth_pro", JSON(SQUARE(1536), BILINEAR, HALF)},
    {"Detr", detr_family, BOTH | READS_MAX_SIZE, "detr omdet-turbo table-transformer", LIKE_DETR},
    {"Donut", donut_family, BOTH | LISTS_WIDTH_FIRST, "donut-swin",
     JSON(FIXED(2560, 1920), BILINEAR, HALF, PADS, "do_thumbnail": true, "do_align_long_axis": false)},
    {"EfficientNet", efficientnet_family, BOTH | KEEPS_DOUBLES, "efficientnet align",
     JSON(SQUARE(346), BICUBIC, HALF, "crop_size": 289, "rescale_offset": false, "include_top": true)},
    {"EfficientLoFTR", matching_family, BOTH, "efficientloftr", JSON(LIKE_KEYPOINTS, "do_grayscale": true)},
    {"Emu3", emu3_family, HAS_PIL | RGB | NULL_IS_DEFAULT, "emu3",
     JSON(BICUBIC, CLIP, "min_pixels": 262144, "max_pixels": 1048576, "spatial_factor": 8)},
    {"Eomt", eomt_family, BOTH, "eomt eomt_dinov3", JSON(BETWEEN(640, 640), BILINEAR, INET, "do_split_image": false)},
    {"Ernie4_5_VLMoe", qwen_family, BOTH | RGB, "ernie4_5_vl_moe", JSON(BETWEEN(3136, 4842768), BICUBIC, CLIP, PATCH(14, 2, 1))},
    {"Flava", flava_family, BOTH | PREFERS_PIL_TO_BICUBIC, "flava",
     JSON(SQUARE(224), BICUBIC, CROPS(224), CLIP, "return_image_mask": false, "return_codebook_pixels": false,
          "codebook_do_resize": true, "codebook_size": {"height": 112, "width": 112}, "codebook_resample": 1,
          "codebook_do_center_crop": true, "codebook_crop_size": {"height": 112, "width": 112},
          "codebook_do_rescale": true, "codebook_rescale_factor": 0.00392156862745098, "codebook_do_map_pixels": true,
          "codebook_do_normalize": true, "codebook_image_mean": 0, "codebook_image_std": 1)},
    {"Fuyu", fuyu_family, BOTH, "fuyu",
     JSON(FIXED(1080, 1920), BILINEAR, "image_mean": 0.5, "image_std": 0.5, PADS, "padding_value": 1, "padding_mode": "constant")},
    {"GLPN", glpn_family, BOTH, "glpn", JSON(BILINEAR, RAW, "size_divisor": 32)},
    {"Gemma3", gemma3_family, BOTH | RGB, "gemma3 shieldgemma2 t5gemma2 t5gemma2_encoder",
     JSON(SQUARE(224), BILINEAR, HALF, "do_pan_and_scan": null, "pan_and_scan_min_crop_size": null,
          "pan_and_scan_max_num_crops": null, "pan_and_scan_min_ratio_to_activate": null)},
    {"Gemma4", gemma4_family, BOTH | RGB, "gemma4 embedding_gemma2", LIKE_GEMMA4},
    {"Gemma4Unified", gemma4_unified_family, TV | RGB, "gemma4_unified", LIKE_GEMMA4},
    {"Glm46V", glm_family, BOTH | RGB, "glm46v", JSON(LIKE_GLM)},
    {"Glm4v", glm_family, BOTH | RGB, "glm4v", JSON(LIKE_GLM)},
    {"Glm5Next", glm5_family, BOTH | RGB, "glm5_next",
     JSON(LONG(1), BY_SHORT_SIDE, BICUBIC, CLIP, PATCH(14, 2, 2), "patch_expand_factor": 1, "min_image_tokens": 16, "max_image_tokens": 8000)},
    {"GlmImage", glm_image_family, BOTH | RGB | READS_PIXEL_BOUNDS, "glm_image", LIKE_QWEN},
    {"Glmga", glm_family, BOTH | RGB, "glmga", JSON(LIKE_GLM, "patch_expand_factor": 1)},
    {"GotOcr2", got_ocr2_family, BOTH | RGB, "got_ocr2 aya_vision internvl qianfan_ocr",
     JSON(SQUARE(384), BICUBIC, CLIP, TILES(false, 1, 12))},
    {"GraniteDocling", granite_family, BOTH | RGB, "granite_docling",
     JSON(SQUARE(512), BICUBIC, CLIP, TILES(true, 1, 32), "dense_max_patches": 0, "dense_max_scale": 0, "dense_min_aspect": 0,
          "dense_max_aspect": 0)},
    {"GroundingDino", detr_family, BOTH | READS_MAX_SIZE, "grounding-dino mm-grounding-dino", LIKE_DETR},
    {"HYV4VL", hunyuan_family, BOTH | RGB | READS_PIXEL_BOUNDS, "hy_v4_vl", LIKE_HUNYUAN},
    {"HunYuanVL", hunyuan_family, BOTH | RGB | READS_PIXEL_BOUNDS, "hunyuan_vl", LIKE_HUNYUAN},
    {"Idefics", common_family, BOTH | RGB, "idefics", JSON(SQUARE(224), BICUBIC, CLIP, "image_size": null)},
    {"Idefics2", idefics2_family, BOTH | RGB, "idefics2", JSON(BETWEEN(378, 980), BILINEAR, HALF, PADS, "do_image_splitting": false)},
    {"Idefics3", idefics3_family, BOTH | RGB | PREFERS_PIL_TO_BICUBIC, "idefics3", LIKE_IDEFICS3},
    {"Inkling", inkling_family, TV | RGB, "inkling_mm_model",
     JSON(SQUARE(40), BY_SHORT_SIDE, LANCZOS, CLIP, "rescale_image_frac": null, "rescale_image_max_upscaled_long_edge": 2048)},
    {"Inkling2", inkling2_family, TV | RGB | BLENDS_ON_CHECKERS, "inkling2 inkling2_loop", JSON("do_resize": false, SQUARE(40), HALF)},
    {"Janus", janus_family, BOTH, "janus", JSON(LIKE_JANUS)},
    {"Kimi_K25", kimi_family, TV | RGB, "kimi_k25",
     JSON("size": {"max_height": 512, "max_width": 512}, BICUBIC, HALF, "patch_size": 14, "merge_size": 2, "max_patches": 16384)},
    {"Kosmos2_5", kosmos_family, TV | RGB | OMITS_PIL, "kosmos-2.5", JSON(LIKE_PIX2STRUCT, "max_patches": 4096)},
    {"LayoutLMv2", layoutlmv2_family, BOTH, "layoutlmv2 layoutxlm", JSON(SQUARE(224), BILINEAR, RAW, "do_rescale": false, "apply_ocr": true)},
    {"LayoutLMv3", layoutlmv3_family, BOTH, "layoutlmv3 udop", JSON(SQUARE(224), BILINEAR, HALF, "apply_ocr": true)},
    {"Levit", levit_family, BOTH, "levit", JSON(SHORT(224), BICUBIC, CROPS(224), INET)},
    {"Lfm2Vl", lfm2_family, TV, "lfm2_vl",
     JSON(BILINEAR, HALF, PADS, "downsample_factor": 2, "do_image_splitting": true, "min_tiles": 2, "max_tiles": 10,
          "use_thumbnail": true, "min_image_tokens": 64, "max_image_tokens": 256, "encoder_patch_size": 16,
          "tile_size": 512, "max_pixels_tolerance": 2, "return_row_col_info": false)},
    {"LightGlue", matching_family, BOTH, "lightglue", JSON(LIKE_KEYPOINTS, "do_grayscale": true)},
    {"Llama4", llama4_family, TV | RGB, "llama4",
     JSON(SQUARE(336), BILINEAR, HALF, "max_patches": 16, "resize_to_max_canvas": false)},
    {"Llava", llava_family, BOTH | RGB, "llava", JSON(LIKE_CLIP)},
    {"LlavaNext", llava_next_family, BOTH | RGB, "llava_next granite4_vision llava_next_video",
     JSON(LIKE_CLIP, PADS, "image_grid_pinpoints": [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]])},
    {"LlavaOnevision", llava_onevision_family, BOTH | RGB, "llava_onevision",
     JSON(SQUARE(384), BY_SHORT_SIDE, BICUBIC, CLIP, PADS, "image_grid_pinpoints":
          [PIN_ROW(384), PIN_ROW(768), PIN_ROW(1152), PIN_ROW(1536), PIN_ROW(1920), PIN_ROW(2304)])},
    {"Mask2Former", maskformer_family, BOTH | READS_MAX_SIZE, "mask2former", LIKE_MASKFORMER},
    {"MaskFormer", maskformer_family, BOTH | READS_MAX_SIZE, "maskformer", LIKE_MASKFORMER},
    {"MiniCPMOcr", minicpm_family, TV | RGB, "minicpm_ocr", JSON(LIKE_MINICPM, "downsample_mode": "4x", "small_image_upsize": "always")},
    {"MiniCPMV4_6", minicpm_family, BOTH | RGB, "minicpmv4_6 minicpmv4_7", JSON(LIKE_MINICPM, "downsample_mode": "16x")},
    {"MiniMaxM3VL", qwen_family, TV | RGB | READS_PIXEL_BOUNDS, "minimax_m3_vl", JSON(BETWEEN(3136, 451584), BICUBIC, CLIP, PATCH(14, 2, 2))},
    {"Mllama", mllama_family, BOTH | RGB, "mllama", JSON(SQUARE(224), BILINEAR, HALF, PADS, "max_image_tiles": 4)},
    {"MobileNetV1", common_family, BOTH, "mobilenet_v1", LIKE_MOBILENET},
    {"MobileNetV2", unpadded_family, BOTH, "mobilenet_v2", LIKE_MOBILENET},
    {"MobileViT", mobilevit_family, BOTH, "mobilevit mobilevitv2",
     JSON(SHORT(224), BICUBIC, HALF, RAW, CROPS(256), "do_flip_channel_order": true)},
    {"Molmo2", molmo_family, TV | RGB, "molmo2 molmo3",
     JSON(SQUARE(378), BILINEAR, HALF, "max_crops": 8, "overlap_margins": [4, 4], "patch_size": 14, "pooling_size": [2, 2])},
    {"MuseGlimmer", glimmer_family, TV | RGB, "muse_glimmer muse_spark", JSON(LANCZOS, HALF, PATCH(14, 2, 2), "max_image_tokens": 4096)},
    {"NemotronH_Omni_Reasoning_V3", nemotron_family, TV | RGB, "nemotron_h_omni",
     JSON(BICUBIC, CLIP, "patch_size": 16, "downsample_ratio": 0.5, "min_num_patches": 1024, "max_num_patches": 13312,
          "max_model_len": 16384, "norm_mean": null, "norm_std": null)},
    {"NeoMME", neomme_family, TV | RGB, "neomme", JSON(BILINEAR, HALF, "patch_size": 32, "max_side": null)},
    {"Nougat", nougat_family, BOTH, "nougat", JSON(FIXED(896, 672), INET, LIKE_NOUGAT)},
    {"OneFormer", oneformer_family, BOTH | RGB, "oneformer", JSON(BETWEEN(800, 1333), BILINEAR, INET)},
    {"Ovis2", ovis2_family, BOTH | RGB, "ovis2", JSON(SQUARE(384), BICUBIC, CLIP, TILES(false, 1, 12), "use_covering_area_grid": true)},
    {"Ovis2_5", ovis_family, BOTH | RGB, "ovis2_5", JSON(BETWEEN(200704, 2408448), BILINEAR, HALF, PATCH(16, 2, 1))},
    {"OwlViT", common_family, BOTH | RGB, "owlvit", JSON(SQUARE(768), BICUBIC, CLIP, "crop_size": 768, "rescale": null)},
    {"Owlv2", owlv2_family, TV | RGB | OMITS_PIL, "owlv2", JSON(SQUARE(960), BILINEAR, CLIP, PADS)},
    {"PI0", common_family, TV | RGB, "pi0 pi05",
     JSON("size": {"max_height": 224, "max_width": 224}, BY_SHORT_SIDE, BICUBIC, HALF, PADS, "pad_size": 224)},
    {"PPChart2Table", common_family, BOTH, "pp_chart2table", JSON(SQUARE(1024), BICUBIC, CLIP)},
    {"PPDocLayoutV2", doclayout_family, TV, "pp_doclayout_v2", LIKE_DOCLAYOUT},
    {"PPDocLayoutV3", doclayout_family, TV, "pp_doclayout_v3", LIKE_DOCLAYOUT},
    {"PPDocLayoutV4", doclayout_v4_family, TV, "pp_doclayout_v4", LIKE_DOCLAYOUT},
    {"PPFormulaNet", nougat_family, TV, "pp_formulanet",
     JSON(SQUARE(768), "image_mean": [0.7931, 0.7931, 0.7931], "image_std": [0.1738, 0.1738, 0.1738], LIKE_NOUGAT)},
    {"PPLCNet", lcnet_family, TV, "pp_lcnet",
     JSON(SQUARE(256), BILINEAR, CROPS(224), "image_mean": [0.406, 0.456, 0.485], "image_std": [0.225, 0.224, 0.229],
          "resize_short": 256, "size_divisor": 1)},
    {"PPOCRV5ServerDet", text_page_family, TV, "pp_ocrv5_server_det pp_ocrv5_mobile_det pp_ocrv6_medium_det pp_ocrv6_small_det",
     JSON(SQUARE(960), BILINEAR, "image_mean": [0.406, 0.456, 0.485], "image_std": [0.225, 0.224, 0.229], "limit_side_len": 960,
          "limit_type": "max", "max_side_limit": 4000)},
    {"PPOCRV5ServerRec", text_line_family, TV | RGB, "pp_ocrv5_server_rec pp_ocrv5_mobile_rec", LIKE_TEXT_LINE},
    {"PPOCRV6SmallRec", small_text_line_family, TV | RGB, "pp_ocrv6_small_rec pp_ocrv6_tiny_rec", LIKE_TEXT_LINE},
    {"PaddleOCRVL", paddle_family, BOTH | RGB | READS_PIXEL_BOUNDS, "paddleocr_vl",
     JSON(BETWEEN(147456, 2359296), BICUBIC, CLIP, PATCH(14, 2, 1))},
    {"Perceiver", perceiver_family, BOTH, "perceiver", JSON(SQUARE(224), BICUBIC, CROPS(256), INET)},
    {"PerceptionLM", perception_family, TV | RGB, "perception_lm",
     JSON(SQUARE(448), BICUBIC, HALF, "vision_input_type": "thumb+tile", "tile_size": 448, "max_num_tiles": 36)},
    {"Phi4Multimodal", phi4_family, TV | RGB, "phi4_multimodal", JSON(SQUARE(448), BICUBIC, HALF, "patch_size": 14, "dynamic_hd": 36)},
    {"Pix2Struct", pix2struct_family, TV | RGB | OMITS_PIL, "pix2struct", JSON(LIKE_PIX2STRUCT, "max_patches": 2048, "is_vqa": false)},
    {"Pixtral", pixtral_family, BOTH | RGB, "pixtral lighton_ocr mistral3 mistral_large4",
     JSON(LONG(1024), BICUBIC, CLIP, PADS, "patch_size": {"height": 16, "width": 16})},
    {"PoolFormer", poolformer_family, BOTH, "poolformer", JSON(SHORT(224), BICUBIC, CROPS(224), INET, "crop_pct": 0.9)},
    {"PromptDepthAnything", prompt_depth_family, BOTH, "prompt_depth_anything", JSON(LIKE_DPT)},
    {"Pvt", common_family, BOTH, "pvt pvt_v2", JSON(SQUARE(224), BICUBIC, INET)},
    {"Qwen2VL", qwen_family, BOTH | RGB | READS_PIXEL_BOUNDS,
     "qwen2_vl colqwen2 cosmos3_omni dots3_note exaone4_5 hyperclovax_vision_v2 lfm3_vl llava_onevision1_5 qwen2_5_omni "
     "qwen2_5_vl qwen3_5 qwen3_5_moe qwen3_omni_moe qwen3_vl qwen4 qwen4_exp qwen4_moe", LIKE_QWEN},
    {"RTDetr", detr_family, BOTH, "rt_detr deimv2", JSON(SQUARE(640), BY_SHORT_SIDE, BILINEAR, INET, RAW)},
    {"RfDetr", rf_detr_family, TV | KEEPS_DOUBLES | READS_MAX_SIZE, "rf_detr", LIKE_DETR},
    {"SLANeXt", slanext_family, TV | RGB, "slanext slanet", JSON(SQUARE(512), BILINEAR, INET, PADS, "pad_size": 512)},
    {"Sam", sam_family, BOTH | RGB, "sam sam_hq", JSON(LONG(1024), BILINEAR, INET, PADS, "pad_size": 1024)},
    {"Sam2", sam2_family, TV | RGB, "sam2 edgetam sam2_video", JSON(SQUARE(1024), BILINEAR, INET)},
    {"Sam3", sam2_family, TV | RGB, "sam3 sam3_lite_text sam3_tracker sam3_tracker_video sam3_video", JSON(SQUARE(1008), BILINEAR, HALF)},
    {"Sapiens2", sapiens2_family, TV, "sapiens2", JSON(FIXED(1024, 768), BILINEAR, INET, "crop_size": 224)},
    {"SegGpt", uncropped_family, BOTH | RGB | NEVER_CONVERTS, "seggpt", JSON(SQUARE(448), BICUBIC, INET)},
    {"Segformer", uncropped_family, BOTH, "segformer upernet", JSON(SQUARE(512), BILINEAR, INET)},
    {"Siglip", common_family, BOTH | RGB, "siglip colpali gemma3n paligemma", JSON(SQUARE(224), BY_SHORT_SIDE, BICUBIC, HALF)},
    {"Siglip2", siglip2_family, BOTH, "siglip2", JSON(BILINEAR, HALF, "patch_size": 16, "max_num_patches": 256)},
    {"SmolVLM", idefics3_family, BOTH | RGB | PREFERS_PIL_TO_BICUBIC, "smolvlm", LIKE_IDEFICS3},
    {"Step3p7", step_family, TV | RGB, "step3p7", JSON(SQUARE(728), BILINEAR, CLIP, "patch_size": 504, "max_image_size": 3024)},
    {"SuperGlue", matching_family, BOTH, "superglue", JSON(LIKE_KEYPOINTS, "do_grayscale": true)},
    {"SuperPoint", superpoint_family, BOTH, "superpoint", JSON(LIKE_KEYPOINTS, "do_grayscale": false)},
    {"Swin2SR", swin2sr_family, BOTH, "swin2sr", JSON("do_resize": false, RAW, PADS, "size_divisor": 8)},
    {"TextNet", textnet_family, BOTH | RGB, "textnet", JSON(SHORT(640), BILINEAR, INET, "crop_size": 224, "size_divisor": 32)},
    {"TimmWrapper", timm_family, HAS_PIL | RGB | NULL_IS_DEFAULT | IGNORES_EXIF, "timm_wrapper",
     JSON(SQUARE(224), BICUBIC, INET, "crop_pct": 0.875, "crop_mode": "center", "min_size": 0)},
    {"Tipsv2", common_family, TV | RGB, "tipsv2", JSON(SQUARE(448), BILINEAR, RAW)},
    {"Tipsv2Dpt", common_family, TV | RGB, "tipsv2_dpt", JSON(SQUARE(448), BILINEAR, RAW)},
    {"Tvp", tvp_family, BOTH, "tvp",
     JSON(LONG(448), BY_SHORT_SIDE, BILINEAR, CROPS(448), HALF, PADS, "pad_size": 448, "constant_values": 0,
          "pad_mode": "constant", "do_flip_channel_order": true)},
    {"UVDoc", uvdoc_family, TV, "uvdoc", JSON(FIXED(712, 488), BILINEAR, RAW)},
    {"UltraVBert", ultravbert_family, TV | RGB, "ultravbert",
     JSON(LONG(3072), LANCZOS, HALF, PADS, "max_image_size": {"longest_edge": 512}, "do_image_splitting": true,
          "return_row_col_info": false, "max_image_tiles": 27)},
    {"UnlimitedOcr", unlimited_ocr_family, TV | RGB, "unlimited_ocr",
     JSON(LIKE_DEEPSEEK_OCR, TILES(true, 2, 32), "tile_size": 640, "maximum_pad_value": 640)},
    {"ViT", common_family, BOTH, "vit clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr vit_mae vit_msn",
     JSON(SQUARE(224), BILINEAR, HALF)},
    {"VideoLlama3", video_llama_family, BOTH | RGB | READS_PIXEL_BOUNDS, "video_llama_3",
     JSON(BETWEEN(3136, 1003520), BICUBIC, HALF, PATCH(14, 1, 1))},
    {"VideoLlava", video_llava_family, HAS_PIL | RGB | KEEPS_ARRAYS | NULL_IS_DEFAULT, "video_llava", JSON(LIKE_CLIP)},
    {"VideoMAE", videomae_family, BOTH | TAKES_ONLY_BYTES, "videomae timesformer", JSON(SHORT(224), BILINEAR, CROPS(224), HALF)},
    {"Vilt", vilt_family, BOTH, "vilt", JSON(SHORT(384), BICUBIC, HALF, PADS, "size_divisor": 32)},
    {"Vivit", vivit_family, HAS_PIL | NULL_IS_DEFAULT, "vivit",
     JSON(SHORT(256), BILINEAR, CROPS(224), HALF, "rescale_factor": 0.00784313725490196, "offset": true)},
    {"Yolos", yolos_family, BOTH | READS_MAX_SIZE, "yolos", LIKE_DETR},
    {"ZoeDepth", zoedepth_family, TV | OMITS_PIL, "zoedepth",
     JSON(FIXED(384, 512), BILINEAR, HALF, PADS, "keep_aspect_ratio": true, "ensure_multiple_of": 0.03125)},
    {0},
};

const struct wrapper wrappers[] = {
    {"AriaProcessor", JSON("max_image_size": 980, "split_image": false)},
    {"AyaVisionProcessor InternVLProcessor QianfanOCRProcessor", JSON("crop_to_patches": true)},
    {"BridgeTowerProcessor", JSON("do_normalize": true, "do_center_crop": true)},
    {"DeepseekOcr2Processor", JSON(TILES(true, 2, 6))},
    {"Gemma3Processor", JSON("do_pan_and_scan": false, "pan_and_scan_min_crop_size": 256,
                             "pan_and_scan_max_num_crops": 4, "pan_and_scan_min_ratio_to_activate": 1.2)},
    {"GotOcr2Processor", JSON(TILES(false, 1, 12))},
    {"Granite4VisionProcessor LightOnOcrProcessor LlavaNextProcessor", JSON(PADS)},
    {"Pix2StructProcessor", JSON("max_patches": 2048)},
    {"ShieldGemma2Processor", JSON("do_pan_and_scan": false)},
    {"Siglip2Processor", JSON("max_num_patches": 256, "patch_size": 16)},
    {0},
};

/* Names that published files have, for a class that is now called otherwise. */
static const char *const aliases[][2] = {{"Qwen2_5_VL", "Qwen2VL"}, {"Ernie4_5_VL_Moe", "Ernie4_5_VLMoe"}};
// clang-format on

static bool names_class(const char *name, const char *stem) {
    const size_t length = strlen(stem);
    return !strncmp(name, stem, length) &&
           words_match("ImageProcessor ImageProcessorFast ImageProcessorPil FeatureExtractor", name + length);
}

const struct model_class *class_named(const char *name) {
    const char *stem = "";
    for (size_t index = 0; index < COUNT_OF(aliases); index++)
        stem = names_class(name, aliases[index][0]) ? aliases[index][1] : stem;
    for (const struct model_class *entry = model_classes; entry->name; entry++)
        if (names_class(name, entry->name) || !strcmp(stem, entry->name))
            return entry;
    return NULL;
}

const struct model_class *class_of_model_type(const char *model_type) {
    for (const struct model_class *entry = model_classes; entry->name; entry++)
        if (words_match(entry->model_types, model_type))
            return entry;
    return NULL;
}
