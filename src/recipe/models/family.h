/* A family of image processors is a list of rows. Each row whose condition holds adds a step or an output to
 * the recipe. Conditions and arguments are formulas of the model's settings (formula.h), in which `is_pil`
 * tells the back end, and `is_version_4` the release of transformers. */
#ifndef RECIPE_MODELS_FAMILY_H
#define RECIPE_MODELS_FAMILY_H

#include "recipe/models/output_rules.h"
#include "recipe/models/own_steps.h"
#include "recipe/models/rules.h"
#include "recipe/recipe.h"

enum row_kind {
    ROW_END,
    ROW_INCLUDE,
    ROW_REFUSE,
    /* Steps. Those before the first branch are common to all. Without a branch, they make the first output.
     */
    ROW_BRANCH,
    ROW_MARGIN,
    ROW_TURN,
    ROW_OWN_STEP, /* it ends the first branch */
    ROW_RESIZE,
    ROW_FRAME,
    ROW_SPLIT,
    ROW_REVERSE, /* the statistics that follow are for blue, green and red */
    ROW_SCALE,
    ROW_NORMALIZE,
    ROW_OUTPUT,
};

/* One way to write a size. The first whose settings are all there is taken. */
struct form {
    const struct size_rule *rule;
    const char *arguments, *when;
};

/* How a resize departs from its back end's usual one. */
enum {
    NO_ANTIALIAS = 1,
    ALIGN_CORNERS = 2,
    IN_FLOAT = 4,
    LEGACY_NEAREST = 8,
    REDUCING_GAP = 16,
    BY_TORCH = 32
};

struct row {
    enum row_kind kind;
    const char *when;
    const char *text; /* a message, or the name of an output */
    const char *arguments;
    const struct row *rows;
    const struct form *forms;

    /* Resizes. */
    const char *filter; /* NULL for `resample` */
    const char *multiple;
    bool rounds_down;
    unsigned quirks;
    /* Frames. */
    enum anchor anchor, pil_anchor;
    const char *fill;
    bool is_crop; /* the one that --crop replaces */

    const struct step_type *step; /* of a resize too, if no library has it */
    const struct split_rule *split;
    const char *std;

    /* Outputs, as in struct output. Pixels take a patch's side, the patches across a block, and the copies.
     */
    enum output_role output;
    samepix_type type;
    const char *axes, *slots, *pads, *reversed, *in_bf16;
    bool is_optional, is_ragged, is_alone, is_paired;
    const struct output_rule *rule;
};

// clang-format off
#define ROWS(...) {__VA_ARGS__, {ROW_END}}
#define FORMS(...) (const struct form[]){__VA_ARGS__, {0}}
#define BY(rule_, arguments_) FORMS({&(rule_), arguments_})

#define INCLUDE(when_, rows_) {ROW_INCLUDE, when_, .rows = (rows_)}
#define REFUSE(when_, why) {ROW_REFUSE, when_, why}
#define BRANCH(when_, output_) {ROW_BRANCH, when_, output_}
#define RESIZE(when_, ...) {ROW_RESIZE, when_, .forms = __VA_ARGS__}
#define FRAME(when_, anchor_, ...) {ROW_FRAME, when_, .anchor = (anchor_), .pil_anchor = (anchor_), .forms = __VA_ARGS__}
#define CROP(when_, ...) {ROW_FRAME, when_, .anchor = ANCHOR_FLOOR, .pil_anchor = ANCHOR_LATE, .is_crop = true, .forms = __VA_ARGS__}
#define SPLIT(when_, split_, arguments_) {ROW_SPLIT, when_, .split = &(split_), .arguments = (arguments_)}
#define SCALE(when_, factor) {ROW_SCALE, when_, .arguments = (factor)}
#define NORMALIZE(when_, mean, std_) {ROW_NORMALIZE, when_, .arguments = (mean), .std = (std_)}
#define OWN_STEP(when_, step_, ...) {ROW_OWN_STEP, when_, .step = &(step_), __VA_ARGS__}

#define PIXELS(when_, name, ...) {ROW_OUTPUT, when_, name, .output = HOLDS_PIXELS, .axes = __VA_ARGS__}
#define MASK(when_, name, type_, ...) {ROW_OUTPUT, when_, name, .output = HOLDS_MASK, .type = (type_), .axes = __VA_ARGS__}
#define NUMBERS(when_, name, axes_, ...) {ROW_OUTPUT, when_, name, .output = HOLDS_NUMBERS, .axes = (axes_), .arguments = __VA_ARGS__}
#define RULED(name, type_, axes_, rule_, ...) {ROW_OUTPUT, "", name, .output = HOLDS_NUMBERS, .type = (type_), .axes = (axes_), .rule = &(rule_), .arguments = __VA_ARGS__}

/* torchvision's back end folds the factor into the statistics. `p` starts the keys of the switches and the
 * factor, and `q` those of the statistics. */
#define VALUES_OF(p, q) \
    NORMALIZE("!is_pil " p "do_rescale " p "do_normalize", "float(" q "image_mean)*float(1/" p "rescale_factor)", \
              "float(" q "image_std)*float(1/" p "rescale_factor)"), \
    SCALE("is_pil|!" p "do_normalize " p "do_rescale", p "rescale_factor"), \
    NORMALIZE("is_pil|!" p "do_rescale " p "do_normalize", q "image_mean", q "image_std")
// clang-format on

#define VALUES INCLUDE("", value_rows)
/* For a processor that gives floats even with no step on values. */
#define FLOATS(when_) SCALE(when_ " !do_rescale !do_normalize", "1")
#define SIZE "size.width size.height"
#define CENTER_CROP CROP("do_center_crop", BY(fixed_rule, "crop_size.width crop_size.height"))
#define MEAN_COLOR "int(image_mean*255)"

extern const struct form common_sizes[], fixed_size[];
extern const struct row value_rows[];

#endif
