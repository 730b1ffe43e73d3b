/* `make conformance-models-4` holds these rules to transformers 4.57. Those with a limit are from 4.46.
 * A class that came later has none. */
#include "recipe/models/older.h"

#include "recipe/models/formula.h"

#define BOTH (HAS_TORCHVISION | HAS_PIL)
#define ALWAYS ""
#define GIVEN(key) key "=" key

// clang-format off
const struct older_rule older_rules[] = {
    {"Beit", HAS_PIL, .defaults = "\"size\": [256, 256], \"do_center_crop\": true"},
    {"ConvNext MobileViT Pvt", BOTH, .defaults = "\"resample\": 2"},
    {"EfficientNet", BOTH, .defaults = "\"resample\": 0"},
    {"Qwen2VL", HAS_PIL, .ignored = "size"},
    {"Donut Mask2Former MaskFormer OneFormer", HAS_PIL}, /* in their families' rows */

    {"DeepseekVL DeepseekVLHybrid Emu3 Janus PerceptionLM", BOTH, ALWAYS},
    {"EfficientLoFTR Nougat Owlv2", HAS_TORCHVISION, ALWAYS},
    {"Chameleon Cohere2Vision Donut Idefics2 Idefics3 Lfm2Vl OwlViT Sam Sam2 SmolVLM", HAS_TORCHVISION, ALWAYS},
    {"Eomt Yolos", HAS_PIL, ALWAYS},
    {"Bit CLIP Chameleon ChineseCLIP Llava* Mobile* Ovis2 PoolFormer VideoMAE", HAS_PIL, "size.shortest_edge size.longest_edge"},
    {"Aria", HAS_PIL, "!do_normalize"},
    {"BridgeTower", BOTH, "do_center_crop crop_size.shortest_edge<size.shortest_edge|size.shortest_edge<crop_size.shortest_edge"},
    {"CLIP", BOTH, "use_square_size"},
    {"ConditionalDetr DeformableDetr Detr GroundingDino RTDetr Yolos", BOTH, GIVEN("pad_and_return_pixel_mask")},
    {"ConvNext", HAS_TORCHVISION, "do_resize size.shortest_edge<384"},
    {"ConvNext DPT PoolFormer", HAS_TORCHVISION, "do_pad"},
    {"DPT GotOcr2", HAS_TORCHVISION, "do_center_crop"},
    {"Flava", HAS_TORCHVISION, "return_codebook_pixels"},
    {"Glm4v", HAS_PIL, "!do_rescale !do_normalize"},
    {"GotOcr2", HAS_PIL, "crop_to_patches resample<3|3<resample"},
    {"Idefics", HAS_PIL, "!do_rescale|!do_normalize|!do_resize"},
    {"LlavaNext LlavaOnevision", HAS_PIL, "!do_resize|size.height<size.width|size.width<size.height"},
    {"LlavaOnevision", HAS_PIL, "size.shortest_edge"},
    {"Ovis2", HAS_PIL, "crop_to_patches"},
    {"OwlViT", HAS_PIL, GIVEN("rescale")},
    {"Sam", HAS_PIL, "do_pad !pad_size.height"},
    {"Siglip2", HAS_PIL, "!do_resize"},

    {"*", HAS_TORCHVISION, ALWAYS, .before = SAMEPIX_RELEASE(4, 54, 0)},
    {"BridgeTower Idefics LlavaOnevision", HAS_PIL, ALWAYS, .before = SAMEPIX_RELEASE(4, 57, 0)},
    {"Idefics3 SmolVLM", HAS_PIL, "!resample|1<resample", .before = SAMEPIX_RELEASE(4, 57, 0)},
    {"LlavaNext", HAS_PIL, "!do_rescale|crop_size.height<crop_size.width|crop_size.width<crop_size.height",
     .before = SAMEPIX_RELEASE(4, 57, 0)},

    /* These took another filter than the file's for a frame that is not square. */
    {"TimmWrapper", HAS_PIL, "crop_mode.center size.height<size.width|size.width<size.height resample<2|2<resample"},
    {"open_clip", HAS_PIL, "crop_mode.center size.height<size.width|size.width<size.height resample<3"},
    {0},
};
// clang-format on

const struct older_rule *next_older_rule(const struct older_rule *rule, const struct model_class *class,
                                         unsigned backend) {
    for (rule = rule ? rule + 1 : older_rules; rule->classes; rule++)
        if (rule->backends & backend && words_match(rule->classes, class->name))
            return rule;
    return NULL;
}

bool blends_in_version_4(const struct model_class *class) {
    return words_match("Chameleon Idefics* Mllama SmolVLM", class->name);
}
