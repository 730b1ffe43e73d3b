/* The rows of each family. */
#ifndef RECIPE_MODELS_FAMILIES_H
#define RECIPE_MODELS_FAMILIES_H

#include "recipe/models/family.h"

/* One image. */
extern const struct row apertus_family[], bridgetower_family[], common_family[], convnext_family[],
    deepseek_hybrid_family[], depth_pro_family[], detr_family[], dinov3_family[], doclayout_family[],
    doclayout_v4_family[], donut_family[], dpt_family[], efficientnet_family[], emu3_family[], eomt_family[],
    flava_family[], fuyu_family[], glpn_family[], janus_family[], layoutlmv2_family[], layoutlmv3_family[],
    lcnet_family[], levit_family[], llava_family[], maskformer_family[], mobilevit_family[], nougat_family[],
    oneformer_family[], open_clip_family[], owlv2_family[], perceiver_family[], pixtral_family[],
    poolformer_family[], prompt_depth_family[], rf_detr_family[], sam2_family[], sam_family[],
    sapiens2_family[], small_text_line_family[], superpoint_family[], matching_family[], slanext_family[],
    swin2sr_family[], text_line_family[], text_page_family[], textnet_family[], timm_family[], tvp_family[],
    uncropped_family[], unpadded_family[], uvdoc_family[], video_llava_family[], videomae_family[],
    vilt_family[], vivit_family[], yolos_family[], zoedepth_family[];

/* Rows of patches. */
extern const struct row cosmos_family[], gemma4_family[], gemma4_unified_family[], glimmer_family[],
    glm5_family[], glm_family[], glm_image_family[], hunyuan_family[], inkling2_family[], inkling_family[],
    kimi_family[], kosmos_family[], lfm2_family[], nemotron_family[], neomme_family[], ovis_family[],
    paddle_family[], pix2struct_family[], qwen_family[], siglip2_family[], video_llama_family[];

/* Several views. */
extern const struct row aria_family[], cohere2_family[], deepseek_ocr_family[], gemma3_family[],
    got_ocr2_family[], granite_family[], idefics2_family[], idefics3_family[], llama4_family[],
    llava_next_family[], llava_onevision_family[], minicpm_family[], mllama_family[], molmo_family[],
    ovis2_family[], perception_family[], phi4_family[], step_family[], ultravbert_family[],
    unlimited_ocr_family[];

#endif
