/* Runs every library, range of releases, variant and sample type of the registry on cuda:0, and compares
 * every byte with scalar. The shapes of one path go in one call, and between them span many tiles, one tile,
 * and windows too wide for any. Usage: device_paths [newest], where that leaves out older releases. */
#include "base/names.h"
#include "engine/dialects/release.h"
#include "entry.h"
#include "support/device_jobs.h"

static const struct extent shapes[][2] = {
    {{403, 70}, {47, 33}}, {{37, 19}, {150, 45}}, {{1500, 5}, {5, 7}},
    {{66, 36}, {22, 12}},  {{9, 1100}, {4, 3}},
};

static int check_path(struct device *device, samepix_spec spec, struct random *random) {
    samepix_plan *plans[COUNT_OF(shapes)];
    struct resize_job jobs[COUNT_OF(shapes)];
    samepix_error error;
    for (size_t index = 0; index < COUNT_OF(shapes); index++) {
        spec.input = (samepix_shape){shapes[index][0].width, shapes[index][0].height,
                                     random_from(random, 1, 4), spec.input.type};
        spec.width = shapes[index][1].width;
        spec.height = shapes[index][1].height;
        if (samepix_plan_create(&spec, &plans[index], &error)) {
            fprintf(stderr, "%s\n", error.message);
            exit(1);
        }
        jobs[index] = random_job(random, plans[index]);
    }
    const bool ran = device->functions->run(device, jobs, COUNT_OF(shapes), &error);
    int failures = 0;
    for (size_t index = 0; index < COUNT_OF(shapes); index++) {
        if (!ran || !equals_scalar(&jobs[index])) {
            fprintf(stderr, "%s@%s %s %s, shape %zu: %s\n", name_of(library_names, (int)spec.library),
                    release_text(spec.release).text, name_of(mode_names, (int)spec.mode),
                    name_of(type_names, (int)spec.input.type), index,
                    ran ? "differs from scalar" : error.message);
            failures++;
        }
        free_job(&jobs[index]);
        samepix_plan_free(plans[index]);
    }
    return failures;
}

/* Adds to `*paths`, and returns the failures. */
static int check_release(struct device *device, const struct dialect *dialect, const struct release *release,
                         struct random *random, int *paths) {
    int failures = 0;
    for (const struct variant *variant = dialect->variants; variant->mode; variant++) {
        for (samepix_type type = SAMEPIX_U8; type <= SAMEPIX_F64 && release_has(release, variant); type++) {
            /* Old releases of Pillow refuse to filter 16-bit images. */
            const bool refuses = (dialect->own_options & TAKES_BOX) && type == SAMEPIX_U16 &&
                                 release->number < SAMEPIX_RELEASE(11, 0, 0);
            if (refuses || (type != SAMEPIX_U8 && !(dialect->types & TYPE_BIT(type))))
                continue;
            samepix_spec spec = {sizeof spec,
                                 {.type = type},
                                 .library = dialect->library,
                                 .mode = variant->mode,
                                 .antialias = variant->antialias,
                                 .align_corners = variant->align_corners,
                                 .half_pixel_centers = variant->half_pixel_centers,
                                 .isa = SAMEPIX_SCALAR,
                                 .release = release->number};
            if (dialect->own_options & TAKES_TORCH_SETTINGS) {
                spec.torch_threads = one_in(random, 2) ? SAMEPIX_MANY_THREADS : SAMEPIX_ONE_THREAD;
                spec.torch_layout = one_in(random, 2) ? SAMEPIX_CHANNELS_LAST : SAMEPIX_PLANAR;
            }
            failures += check_path(device, spec, random);
            ++*paths;
        }
    }
    return failures;
}

int main(int argc, char **argv) {
    const bool only_newest = argc > 1 && !strcmp(argv[1], "newest");
    struct device *device = open_first_gpu(0);
    struct random random = {1};
    int paths = 0, failures = 0;
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        for (const struct release *release = only_newest ? newest_release(*dialect) : (*dialect)->releases;
             release->number; release = range_end(*dialect, release) + 1)
            failures += check_release(device, *dialect, release, &random, &paths);
    device_close(device);
    printf("%d paths, %d failures (CUDA: %s)\n", paths, failures, cuda_build_description());
    return failures > 0;
}
