/* A recipe, and as much as is known of the input that it will meet. */
#ifndef TOOLS_EXPLAIN_EXPLANATION_H
#define TOOLS_EXPLAIN_EXPLANATION_H

#include "base/io/text.h"
#include "tools/common/held_image.h"

struct explanation {
    const struct options *recipe;
    enum format format; /* of the output */

    enum format input_format; /* unknown if there is no file; the input is then taken to be 8-bit RGB */
    struct image input;       /* without pixels */
    bool alpha_is_key;        /* the file marks one colour as transparent, and that becomes alpha */

    /* Set if the input's size is known; else `steps.plan` is NULL. */
    struct extent upright;
    int shrink;
    struct steps steps;
};

/* `file` may be NULL, and then `size` may be zeros. Only a file's header is decoded. Call explanation_free()
 * either way. */
bool explanation_init(struct explanation *explanation, const struct options *recipe, enum format format,
                      const struct source *file, struct extent size, samepix_error *error);
void explanation_free(struct explanation *explanation);

/* The method that the input gets: nearest for a palette or 1-bit image that is not converted first. */
samepix_spec explanation_method(const struct explanation *explanation);

static inline bool explanation_may_be_jpeg(const struct explanation *explanation) {
    return explanation->input_format == FORMAT_JPEG || explanation->input_format == FORMAT_UNKNOWN;
}

static inline bool explanation_resizes(const struct explanation *explanation) {
    return explanation->recipe->geometry.sizing != SIZING_NONE || spec_has_box(&explanation->recipe->method);
}

static inline bool explanation_may_turn(const struct explanation *explanation) {
    return explanation->recipe->exif == EXIF_APPLY && explanation->input_format != FORMAT_NPY;
}

static inline bool explanation_is_planar(const struct explanation *explanation) {
    const enum layout layout = explanation->recipe->layout;
    return !format_is_picture(explanation->format) &&
           (layout ? layout == LAYOUT_CHW : explanation->input.planar);
}

enum { MAX_STEPS = 16 };

/* All zeros is an empty one. */
struct step_list {
    int count;
    struct step {
        const char *name;
        struct text text;
        struct extent size; /* after the step; zeros if it is unknown or beside the point */
    } at[MAX_STEPS];
};

void explanation_list_steps(const struct explanation *explanation, struct step_list *list);
void step_list_free(struct step_list *list);
/* One stage of a plan, in words. */
void describe_stage(const struct stage *stage, struct text *text);

/* A program that makes the same result with the real libraries. */
bool explanation_python(const struct explanation *explanation, struct text *program, samepix_error *error);

#endif
