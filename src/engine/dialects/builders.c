/* Steps that several dialects take. */
#include "engine/dialects/dialect.h"

bool add_2d_stage(struct chain *chain, enum stage_kind kind, const samepix_spec *spec, axis_builder *build,
                  samepix_error *error) {
    struct stage *stage = chain_add_2d(chain, kind, spec->width, spec->height);
    return build(&stage->x.axis, spec, ALONG_X, error) && build(&stage->y.axis, spec, ALONG_Y, error);
}

static void adopt_settings(struct pass *pass, const struct pass *settings) {
    struct axis axis = pass->axis;
    *pass = *settings;
    pass->axis = axis;
}

bool add_filter_pass(struct chain *chain, enum direction direction, const samepix_spec *spec,
                     const struct pass *settings, samepix_type type, axis_builder *build,
                     samepix_error *error) {
    struct pass *pass = chain_add_pass(chain, direction, spec_length(spec, direction), type);
    adopt_settings(pass, settings);
    return build(&pass->axis, spec, direction, error);
}

bool add_integer_means(struct chain *chain, struct extent size, samepix_window region,
                       const struct pass *settings, samepix_error *error) {
    struct pass *across = chain_add_pass(chain, ALONG_X, size.width, SAMEPIX_I32);
    across->rule = RULE_FIXED_WIDE;
    if (!axis_allocate(&across->axis, settings->block_width, SAMEPIX_I32, error))
        return false;
    axis_set_blocks(&across->axis, region.x, region.x + region.width, settings->block_width);

    struct pass *down = chain_add_pass(chain, ALONG_Y, size.height, SAMEPIX_U8);
    adopt_settings(down, settings);
    down->columns = settings->block_width;
    if (!axis_allocate(&down->axis, settings->block_height, SAMEPIX_I32, error))
        return false;
    axis_set_blocks(&down->axis, region.y, region.y + region.height, settings->block_height);

    int32_t last_columns = across->axis.count[size.width - 1];
    if (last_columns == settings->block_width)
        return true;
    if (!chain_add_tail(chain, (size.width - 1) * chain->output.channels, error))
        return false;
    chain_last(chain)->tail.columns = last_columns;
    return true;
}

void set_running_picks(struct axis *axis, double start, double step) {
    double position = start + step * 0.5;
    for (int32_t output = 0; output < axis->outputs; output++) {
        axis_pick(axis, output, (int64_t)position);
        position += step;
    }
}

void add_patch(struct chain *chain, samepix_window outputs, int32_t first_channel, int32_t end_channel) {
    struct stage *stage = chain_last(chain);
    if (outputs.width > 0 && outputs.height > 0 && first_channel < end_channel)
        stage->patches[stage->patch_count++] = (struct patch){outputs, first_channel, end_channel};
}

double length_rounded(int32_t length, double factor) {
    return rint(length * factor);
}

double length_truncated(int32_t length, double factor) {
    return trunc(length * factor);
}

/* Pillow's ImageOps.contain and ImageOps.pad. */
samepix_window fit_like_imageops(struct extent image, struct extent frame, bool padded) {
    double image_ratio = (double)image.width / image.height, frame_ratio = (double)frame.width / frame.height;
    samepix_window place = {0, 0, frame.width, frame.height};
    if (image_ratio > frame_ratio)
        place.height = (int32_t)fmax(rint((double)image.height / image.width * frame.width), 1);
    else if (image_ratio < frame_ratio)
        place.width = (int32_t)fmax(rint(image_ratio * frame.height), 1);
    place.x = (int32_t)rint((frame.width - place.width) * 0.5);
    place.y = (int32_t)rint((frame.height - place.height) * 0.5);
    return place;
}
