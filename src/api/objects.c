#include "api/objects.h"

#include <stdlib.h>

#include "api/guest.h"
#include "base/parallel.h"
#include "entry.h"
#include "pipeline/devices.h"
#include "recipe/options.h"

static bool check_place(void *place, samepix_error *error) {
    return place || fail(error, SAMEPIX_BAD_REQUEST, "a pointer is NULL");
}

static bool lower_both(samepix_recipe *recipe, const samepix_option *list, size_t count,
                       samepix_error *error) {
    struct options options;
    options_init(&options);
    if (!option_list_check(recipe_groups, list, count, error) ||
        !options_apply(&options, list, count, error) || !options_finish(&options, error) ||
        !recipe_from_options(&recipe->plain, &options, error))
        return false;
    options_for_stacked_pictures(&options);
    model_take_decoded_pictures(&options);
    return recipe_from_options(&recipe->other, &options, error);
}

static bool create_recipe(const samepix_option *options, size_t count, samepix_recipe **recipe,
                          samepix_error *error) {
    if (!(*recipe = malloc(sizeof **recipe)))
        return fail_memory(error);
    atomic_init(&(*recipe)->owners, 1);
    if ((!count || check_place((void *)options, error)) && lower_both(*recipe, options, count, error))
        return true;
    free(*recipe);
    *recipe = NULL;
    return false;
}

samepix_status samepix_recipe_create(const samepix_option *options, size_t count, samepix_recipe **recipe,
                                     samepix_error *error) {
    struct visit visit;
    const bool done = visit_begin(&visit) && check_place(recipe, &visit.error) &&
                      create_recipe(options, count, recipe, &visit.error);
    return visit_end(&visit, done, error);
}

void samepix_recipe_free(samepix_recipe *recipe) {
    if (recipe && !--recipe->owners)
        free(recipe);
}

static bool create_pipeline(samepix_recipe *recipe, const char *name, samepix_pipeline **pipeline,
                            samepix_error *error) {
    struct device_choice choice = {0};
    struct device *device = NULL;
    *pipeline = NULL;
    if (!check_place(recipe, error) || (name && !parse_device(&choice, name, error)) ||
        (choice.on_cuda && !(device = cuda_device_open(choice.cuda_index, 0, error))))
        return false;
    if (!(*pipeline = calloc(1, sizeof **pipeline))) {
        device_close(device);
        return fail_memory(error);
    }
    (*pipeline)->recipe = recipe;
    (*pipeline)->device = device;
    recipe->owners++;
    return true;
}

samepix_status samepix_pipeline_create(const samepix_recipe *recipe, const char *device,
                                       samepix_pipeline **pipeline, samepix_error *error) {
    struct visit visit;
    const bool done = visit_begin(&visit) && check_place(pipeline, &visit.error) &&
                      create_pipeline((samepix_recipe *)recipe, device, pipeline, &visit.error);
    return visit_end(&visit, done, error);
}

static void workspace_free(struct workspace *workspace) {
    if (!workspace)
        return;
    sample_free(&workspace->sample);
    source_free(&workspace->source);
    buffer_free(&workspace->gathered);
    free(workspace);
}

void samepix_pipeline_free(samepix_pipeline *pipeline) {
    if (!pipeline)
        return;
    for (int slot = 0; slot < KEPT_WORKSPACES; slot++)
        workspace_free(pipeline->idle[slot]);
    device_close(pipeline->device);
    samepix_recipe_free(pipeline->recipe);
    free(pipeline);
}

struct workspace *workspace_take(samepix_pipeline *pipeline, samepix_error *error) {
    struct workspace *workspace = NULL;
    for (int slot = 0; slot < KEPT_WORKSPACES && !workspace; slot++)
        workspace = pipeline->idle[slot] ? atomic_exchange(&pipeline->idle[slot], NULL) : NULL;
    if (workspace)
        return workspace;
    if (!(workspace = calloc(1, sizeof *workspace))) {
        (void)fail_memory(error);
        return NULL;
    }
    sample_init(&workspace->sample, &workspace->source, &pipeline->recipe->plain, &pipeline->recipe->other,
                pipeline->device);
    return workspace;
}

void workspace_give_back(samepix_pipeline *pipeline, struct workspace *workspace) {
    /* This closes a file, and keeps the memory. */
    if (workspace)
        source_open_memory(&workspace->source, "", 0);
    for (int slot = 0; slot < KEPT_WORKSPACES && workspace; slot++)
        workspace = atomic_exchange(&pipeline->idle[slot], workspace);
    workspace_free(workspace);
}

static bool create_pool(int32_t threads, samepix_pool **pool, samepix_error *error) {
    *pool = NULL;
    if (threads < 0 || threads > MAX_THREADS)
        return fail(error, SAMEPIX_BAD_REQUEST, "a pool has from 1 to %d threads, not %d", MAX_THREADS,
                    threads);
    if (!(*pool = malloc(sizeof **pool)))
        return fail_memory(error);
    (*pool)->threads = threads ? threads : available_cpus();
    return true;
}

samepix_status samepix_pool_create(int32_t threads, samepix_pool **pool, samepix_error *error) {
    struct visit visit;
    const bool done =
        visit_begin(&visit) && check_place(pool, &visit.error) && create_pool(threads, pool, &visit.error);
    return visit_end(&visit, done, error);
}

void samepix_pool_free(samepix_pool *pool) {
    if (pool)
        parallel_rest();
    free(pool);
}
