/* A recipe, resolved for as much as is known of the input that it will meet. */
#ifndef DIAGNOSE_EXPLAIN_EXPLANATION_H
#define DIAGNOSE_EXPLAIN_EXPLANATION_H

#include "pipeline/pipeline.h"
#include "recipe/shapes.h"

struct explanation {
    struct step_context context;
    enum format format;       /* of the output */
    enum format input_format; /* unknown if there is no file; the input is then taken to be 8-bit RGB */
    struct image input;       /* without pixels */
    bool alpha_is_key;        /* the file marks one colour as transparent, and that becomes alpha */

    struct resolved resolved;
    struct plan_cache cache;
    struct route route;
    const struct plans *plans;          /* of its first leg; NULL if the input's size is unknown */
    struct tensor outputs[MAX_OUTPUTS]; /* of a model, if there are plans */
    struct notices notices;
};

/* `file` may be NULL, and then `size` may be zeros. Only a file's header is decoded. Call explanation_free()
 * either way. */
bool explanation_init(struct explanation *explanation, const struct recipe *recipe, enum format format,
                      const struct source *file, struct extent size, samepix_error *error);
void explanation_free(struct explanation *explanation);

bool explanation_is_planar(const struct explanation *explanation, int branch);

/* A file of unknown format is taken to have every ability. */
static inline bool explanation_has_dct(const struct explanation *explanation) {
    return !explanation->input_format || codec_of(explanation->input_format)->has_dct;
}

static inline bool explanation_can_shrink(const struct explanation *explanation) {
    return !explanation->input_format || codec_of(explanation->input_format)->shrink;
}

static inline bool explanation_reads_array(const struct explanation *explanation) {
    return explanation->input_format && !format_is_picture(explanation->input_format);
}

/* All zeros is an empty one. */
struct step_list {
    int count;
    struct listed_step {
        const char *name;
        struct text text;
        struct extent size; /* after the step; zeros if it is unknown or beside the point */
    } at[MAX_RESOLVED_STEPS + 3 * MAX_BRANCHES + MAX_OUTPUTS + 2];
};

void explanation_list_steps(const struct explanation *explanation, struct step_list *list);
void step_list_free(struct step_list *list);
/* One stage of a plan, in words. */
void describe_stage(const struct stage *stage, struct text *text);

/* A program that makes the same result with the real libraries. */
bool explanation_python(const struct explanation *explanation, struct text *program, samepix_error *error);

#endif
