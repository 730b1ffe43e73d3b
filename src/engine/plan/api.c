/* The public functions of samepix.h: argument checks around the dialects and the plan. */
#include <stdlib.h>

#include "base/limits.h"
#include "base/names.h"
#include "base/sized_struct.h"
#include "base/spelling.h"
#include "engine/dialects/release.h"
#include "engine/plan/plan.h"

/* The end of the struct in the first release. */
#define OLDEST_SPEC_SIZE (offsetof(samepix_spec, ipp) + sizeof(samepix_switch))

void samepix_spec_init(samepix_spec *spec, size_t struct_size) {
    sized_struct_init(spec, struct_size);
}

static bool copy_spec(samepix_spec *copy, const samepix_spec *spec, samepix_error *error) {
    if (!sized_struct_copy(copy, sizeof *copy, OLDEST_SPEC_SIZE, spec, error))
        return false;
    if ((copy->scale_x != 0 || copy->scale_y != 0) && (copy->width || copy->height))
        return fail(error, SAMEPIX_BAD_REQUEST, "the spec has both a size and scale factors");
    return name_of(type_names, (int)copy->input.type) ||
           fail(error, SAMEPIX_BAD_REQUEST, "the input has no valid type");
}

static bool crop_output(struct chain *chain, samepix_window crop, samepix_error *error) {
    if (!crop.x && !crop.y && !crop.width && !crop.height)
        return true;
    if (crop.x < 0 || crop.y < 0 || crop.width < 1 || crop.height < 1 ||
        crop.width > chain->output.width - crop.x || crop.height > chain->output.height - crop.y)
        return fail(error, SAMEPIX_BAD_REQUEST, "the crop does not lie inside the resized image of %dx%d",
                    chain->output.width, chain->output.height);
    chain_crop(chain, crop);
    return true;
}

static bool is_value(const char *name, const char *word) {
    int unused;
    return name_find(mode_names, word, &unused) || name_find(type_names, word, &unused) ||
           dialect_named(word, strcspn(word, "@"));
}

/* A spec calls it the library. */
static void respell(samepix_error *error) {
    for (char *like; (like = strstr(error->message, "--like "));) {
        const samepix_error before = *error;
        const int start = (int)(like - error->message);
        error_set(error, before.status, "%.*s--library%s", start, before.message,
                  strchr(before.message + start, ' '));
    }
    respell_options(error->message, sizeof error->message, is_value);
}

samepix_status samepix_plan_create(const samepix_spec *given, samepix_plan **result, samepix_error *error) {
    samepix_error unread;
    error = error ? error : &unread;
    samepix_spec spec;
    samepix_plan *plan = NULL;
    if (!result) {
        error_set(error, SAMEPIX_BAD_REQUEST, "a pointer is NULL");
        return error->status;
    }
    if (copy_spec(&spec, given, error) && check_shape(spec.input, "the input", error) &&
        dialect_resolve(&spec, error) && (plan = plan_start(spec.input, error)) &&
        dialect_build(&spec, &plan->chain, error) && crop_output(&plan->chain, spec.crop, error) &&
        plan_finish(plan, spec.isa, error)) {
        *result = plan;
        return SAMEPIX_OK;
    }
    samepix_plan_free(plan);
    *result = NULL;
    respell(error);
    return error->status;
}

samepix_shape samepix_plan_output(const samepix_plan *plan) {
    return plan ? plan->chain.output : (samepix_shape){0};
}

size_t samepix_plan_scratch_size(const samepix_plan *plan) {
    return plan ? plan->scratch_bytes : 0;
}

samepix_status samepix_resize_rows(const samepix_plan *plan, const void *input, size_t input_stride,
                                   void *output, size_t output_stride, int32_t first_row, int32_t row_count,
                                   void *scratch, samepix_error *error) {
    samepix_error unread;
    error = error ? error : &unread;
    const struct row_source source = {.pixels = input, .stride = input_stride};
    if (!plan || !input || !output || !scratch)
        error_set(error, SAMEPIX_BAD_REQUEST, "a pointer is NULL");
    else if (input_stride < row_bytes(plan->chain.source) || output_stride < plan_output_stride(plan))
        error_set(error, SAMEPIX_BAD_REQUEST, "a stride is shorter than a row");
    else if (first_row < 0 || row_count < 0 || row_count > plan->chain.output.height - first_row)
        error_set(error, SAMEPIX_BAD_REQUEST, "the rows do not lie inside the output");
    else if (plan_run(plan, &source, output, output_stride, first_row, first_row + row_count, scratch, error))
        return SAMEPIX_OK;
    return error->status;
}

samepix_status samepix_resize(const samepix_plan *plan, const void *input, size_t input_stride, void *output,
                              size_t output_stride, samepix_error *error) {
    void *scratch = plan ? malloc(plan->scratch_bytes) : NULL;
    if (plan && !scratch) {
        if (error)
            (void)fail_memory(error);
        return SAMEPIX_NO_MEMORY;
    }
    samepix_status status = samepix_resize_rows(plan, input, input_stride, output, output_stride, 0,
                                                plan ? plan->chain.output.height : 0, scratch, error);
    free(scratch);
    return status;
}

const char *samepix_version(void) {
    return SAMEPIX_VERSION;
}

const char *samepix_library_version(samepix_library library) {
    const struct dialect *dialect = dialect_of(library);
    return dialect ? dialect->version : NULL;
}

samepix_release samepix_library_release(samepix_library library, int32_t index) {
    const struct dialect *dialect = dialect_of(library);
    return dialect && index >= 0 && index < release_count(dialect) ? dialect->releases[index].number : 0;
}
