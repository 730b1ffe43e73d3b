#include "api/result.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/guest.h"
#include "api/tensor_memory.h"

samepix_result *result_create(size_t item_count, samepix_error *error) {
    samepix_result *made = item_count < SIZE_MAX / 2 / sizeof *made->items
                               ? calloc(1, sizeof *made + item_count * sizeof *made->items)
                               : NULL;
    if (made)
        made->item_count = item_count;
    else
        (void)fail_memory(error);
    return made;
}

void samepix_result_free(samepix_result *result) {
    if (!result)
        return;
    for (int index = 0; index < MAX_OUTPUTS; index++)
        tensor_memory_free(result->owned[index]);
    for (size_t index = 0; index < result->item_count; index++)
        free(result->items[index].error);
    buffer_free(&result->warnings);
    free(result);
}

static bool add_tensor(samepix_result *made, const char *name, const struct tensor *own,
                       samepix_error *error) {
    samepix_output *tensor = &made->tensors[made->tensor_count++];
    *tensor = (samepix_output){name, own->type, own->rank};
    memcpy(tensor->dims, own->dims, (size_t)own->rank * sizeof *own->dims);
    return tensor_bytes(own, &tensor->size) || fail(error, SAMEPIX_TOO_LARGE, "the result is too large");
}

bool result_allocate(samepix_result *made, const samepix_call *call, samepix_error *error) {
    if (call->data && call->capacity < made->tensors->size)
        return fail(error, SAMEPIX_BAD_REQUEST, "the result needs %zu bytes, and the memory given has %zu",
                    made->tensors->size, call->capacity);
    made->tensors->data = call->data;
    for (int index = call->data != NULL; index < made->tensor_count; index++) {
        samepix_output *tensor = &made->tensors[index];
        tensor_memory_free(made->owned[index]);
        if (!(made->owned[index] = tensor_memory_take(index, tensor->size, &tensor->data)))
            return fail_memory(error);
    }
    return true;
}

bool result_take_outputs(samepix_result *made, const struct recipe *recipe, struct outputs *outputs,
                         const samepix_call *call, samepix_error *error) {
    struct outputs returned = *outputs;
    made->tensor_count = 0;
    if (recipe && !pair_off(recipe->outputs, returned.at, error))
        return false;
    for (int index = 0; index < outputs->count; index++)
        if ((!recipe || is_returned(&recipe->outputs[index], &outputs->at[index])) &&
            !add_tensor(made, recipe ? recipe->outputs[index].name : "image", &returned.at[index], error))
            return false;
    if (call->dry_run == SAMEPIX_ON)
        return true;
    if (!result_allocate(made, call, error))
        return false;
    for (int index = 0; index < made->tensor_count; index++)
        outputs->at[recipe ? recipe_output(recipe, made->tensors[index].name) - recipe->outputs : 0].data =
            made->tensors[index].data;
    return true;
}

void item_describe(struct item_report *item, const struct result *result) {
    const struct mapping *map = &result->mapping;
    item->shown = (samepix_item){.width = map->input.width,
                                 .height = map->input.height,
                                 .region = map->region,
                                 .flip = map->flip ? map->flip : SAMEPIX_FLIP_NONE,
                                 .scale_x = map->scale_x,
                                 .scale_y = map->scale_y,
                                 .offset_x = map->offset_x,
                                 .offset_y = map->offset_y,
                                 .damage = result->warning};
    item->has_spoilt_labels = result->spoilt_labels;
    item->notices = result->notices;
    notices_add(&item->notices, result->warning);
}

bool result_gather_warnings(samepix_result *made, const struct recipe *recipe, samepix_error *error) {
    struct notices all = {0};
    for (int index = 0; index < recipe->warning_count; index++)
        notices_add(&all, recipe->warnings[index]);
    for (size_t index = 0; index < made->item_count; index++)
        notices_add_all(&all, &made->items[index].notices);
    for (; made->warning_count < (size_t)all.count; made->warning_count++) {
        char text[sizeof error->message];
        snprintf(text, sizeof text, "%s", all.texts[made->warning_count]);
        respell_for_caller(text, sizeof text);
        if (!buffer_append(&made->warnings, text, strlen(text) + 1, error))
            return false;
    }
    return true;
}

const samepix_output *samepix_result_tensor(const samepix_result *result, size_t index) {
    return result && index < (size_t)result->tensor_count ? &result->tensors[index] : NULL;
}

const samepix_item *samepix_result_item(const samepix_result *result, size_t index) {
    return result && index < result->item_count ? &result->items[index].shown : NULL;
}

const char *samepix_result_warning(const samepix_result *result, size_t index) {
    if (!result || index >= result->warning_count)
        return NULL;
    const char *text = (const char *)result->warnings.data;
    while (index--)
        text += strlen(text) + 1;
    return text;
}
