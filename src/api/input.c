#include "api/input.h"

#include "api/array.h"
#include "api/guest.h"
#include "base/limits.h"
#include "base/sized_struct.h"

void samepix_input_init(samepix_input *input, size_t struct_size) {
    sized_struct_init(input, struct_size);
}

/* The end of each struct in its first release. */
#define OLDEST_INPUT_SIZE (offsetof(samepix_input, sample) + sizeof(uint64_t))
#define OLDEST_HEADER_SIZE (offsetof(samepix_header, profile_size) + sizeof(size_t))

static bool copy_input(samepix_input *input, const samepix_input *given, samepix_error *error) {
    if (!sized_struct_copy(input, sizeof *input, OLDEST_INPUT_SIZE, given, error))
        return false;
    const samepix_window region = input->region;
    if (!!input->path + !!input->bytes + !!input->array != 1)
        return fail(error, SAMEPIX_BAD_REQUEST, "an input needs one of a path, bytes and an array");
    if ((region.x || region.y || region.width || region.height) &&
        (MIN(region.width, region.height) < 1 || MAX(region.width, region.height) > MAX_SIDE ||
         MIN(region.x, region.y) < -MAX_SIDE || MAX(region.x, region.y) > MAX_SIDE))
        return fail(error, SAMEPIX_BAD_REQUEST, "a region's sides must be from 1 to %d pixels", MAX_SIDE);
    return (unsigned)input->flip <= SAMEPIX_FLIP_VERTICAL ||
           fail(error, SAMEPIX_BAD_REQUEST, "the input has a flip that this release does not know");
}

static bool open_source(struct source *source, const samepix_input *input, samepix_error *error) {
    if (input->bytes)
        source_open_memory(source, input->bytes, input->size);
    /* Standard input is the host program's. */
    return (input->bytes ||
            source_open(source, strcmp(input->path, "-") != 0 ? input->path : "./-", error)) &&
           source_fill(source, FORMAT_MAGIC_BYTES, error);
}

static bool open_array(struct workspace *workspace, const samepix_input *input, bool is_dry,
                       samepix_error *error) {
    const struct decode_options *options = &workspace->sample.plain.recipe->decode;
    struct image image;
    if (!array_describe(input, options, &image, error) ||
        (!is_dry && !array_gather(input, &image, &workspace->gathered, error)))
        return false;
    if (options->to_srgb && image.picture.icc_size)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "--to-srgb converts files, not arrays; pass the path or its bytes");
    workspace->sample.in_memory = decoder_for_image(&image);
    return true;
}

bool input_make(struct workspace *workspace, const samepix_input *given, bool is_stacked,
                struct course course, samepix_error *error) {
    struct sample *sample = &workspace->sample;
    struct source *source = &workspace->source;
    samepix_input input;
    sample->is_filtered = sample->result.device_failed = false;
    if (!copy_input(&input, given, error) ||
        !(input.array ? open_array(workspace, &input, course.is_dry, error)
                      : open_source(source, &input, error)))
        return false;
    const bool is_picture =
        input.array ? input.color : format_is_picture(format_of_content(source->next, source->available));
    const bool takes_other = sample->plain.recipe->output_count ? input.array != NULL : is_stacked;
    sample->is_in_memory = input.array;
    workspace->pipeline = takes_other && is_picture ? &sample->pictures : &sample->plain;
    course.draws = (struct draws){input.region,
                                  input.flip,
                                  .has_seed = input.has_seed == SAMEPIX_ON,
                                  .seed = input.seed,
                                  .sample = input.sample,
                                  .generators = (struct generators *)input.generators};
    return sample_make_image(sample, workspace->pipeline, &course, error);
}

static void describe(const struct image *image, enum format format, samepix_header *header) {
    const struct picture *picture = &image->picture;
    const samepix_header known = {header->struct_size,  format ? name_of(format_names, (int)format) : "array",
                                  picture->shape,       (samepix_color)picture->model,
                                  picture->orientation, image->count,
                                  picture->icc_size};
    memcpy(header, &known, MIN(header->struct_size, sizeof known));
}

static bool probe(const samepix_input *given, samepix_header *header, samepix_error *error) {
    const struct decode_options options = {.max_pixels = HIGHEST_MAX_PIXELS};
    struct source source = {0};
    struct image image;
    samepix_input input;
    if (!header || header->struct_size < OLDEST_HEADER_SIZE)
        return fail(error, SAMEPIX_BAD_REQUEST, "the header's struct_size is not set");
    if (!copy_input(&input, given, error) ||
        (input.array && !array_describe(&input, &options, &image, error)))
        return false;
    if (input.array) {
        describe(&image, FORMAT_UNKNOWN, header);
        return true;
    }
    struct decoder *decoder =
        open_source(&source, &input, error) ? decoder_open(&source, &options, error) : NULL;
    const bool done = decoder;
    if (done)
        describe(&decoder->image, decoder->format, header);
    decoder_close(decoder);
    source_free(&source);
    return done;
}

samepix_status samepix_probe(const samepix_input *input, samepix_header *header, samepix_error *error) {
    struct visit visit;
    const bool done = visit_begin(&visit) && probe(input, header, &visit.error);
    return visit_end(&visit, done, error);
}
