#include "dataset/samples/follower.h"

#include "pipeline/orient.h"

enum { MAX_KEPT_MAP_BYTES = 16 << 20 };

static struct extent turned_extent(struct extent size, int orientation) {
    return orientation >= 5 ? (struct extent){size.height, size.width} : size;
}

static struct vertex vertex_of(struct extent size) {
    return (struct vertex){size.width, size.height};
}

struct framing framing_of(const struct result *result) {
    const struct mapping *mapping = &result->mapping;
    const int kept = format_is_picture(result->format) ? result->image.picture.orientation : 0;
    return (struct framing){turned_extent(mapping->input, mapping->orientation),
                            result->input_orientation > 1 ? result->input_orientation : 0,
                            kept > 1 ? kept : 0, mapping->region,
                            (int32_t)(mapping->flip ? mapping->flip : SAMEPIX_FLIP_NONE)};
}

struct draws framing_draws(const struct framing *framing) {
    return (struct draws){framing->region, (samepix_flip)framing->flip, MAX(framing->tag, 1)};
}

static bool has_size(struct vertex size, struct extent extent) {
    return size.x == 0 || (size.x == extent.width && size.y == extent.height);
}

bool framing_is_upright(const struct framing *framing, struct vertex size, enum drawn_on drawn_on,
                        bool *is_upright, struct notices *notices, samepix_error *error) {
    const struct extent stored = framing->stored, upright = turned_extent(stored, framing->tag);
    const bool may_be_stored = has_size(size, stored) && (drawn_on != DRAWN_ON_UPRIGHT || !framing->tag);
    const bool may_be_upright = has_size(size, upright) && drawn_on != DRAWN_ON_STORED && framing->tag;
    const struct extent wanted = drawn_on == DRAWN_ON_UPRIGHT ? upright : stored;
    *is_upright = !may_be_stored;
    if (may_be_stored && may_be_upright)
        notices_add(notices,
                    "an image has an EXIF rotation, and its mask or COCO annotations were taken to fit it as "
                    "stored; see --drawn-on");
    return may_be_stored || may_be_upright ||
           fail(error, SAMEPIX_BAD_INPUT, "%gx%g, and the image is %dx%d", size.x, size.y, wanted.width,
                wanted.height);
}

bool mask_recipes_init(struct mask_recipes *recipes, const struct recipe *recipe, double fill,
                       samepix_error *error) {
    recipes->masks = *recipe;
    recipes->masks.min_size = 0;
    recipes->masks.decode = (struct decode_options){.max_pixels = recipe->decode.max_pixels};
    if (!recipe_turn_to_masks(&recipes->masks, fill, error))
        return false;
    recipes->places = recipes->masks;
    recipes->places.mask_fill = 0;
    return true;
}

static bool find_map(void *context, struct pixel_map *map, samepix_error *error);

void follower_init(struct follower *follower, const struct mask_recipes *recipes) {
    *follower = (struct follower){.rewriter = {.find_map = find_map, .context = follower}};
    pipeline_init(&follower->masks, &recipes->masks, NULL);
    pipeline_init(&follower->places, &recipes->places, NULL);
}

void follower_free(struct follower *follower) {
    pipeline_free(&follower->masks);
    pipeline_free(&follower->places);
    rewriter_free(&follower->rewriter);
    buffer_free(&follower->decoded);
    buffer_free(&follower->turned);
    hash_map_free(&follower->map_places);
    buffer_free(&follower->maps);
}

static void add_step(struct projection *projection, struct projection step) {
    *projection = projection_then(projection, &step);
}

bool follower_aim(struct follower *follower, const struct framing *framing, bool is_upright,
                  samepix_error *error) {
    const struct picture picture = {{framing->stored.width, framing->stored.height, 1, SAMEPIX_U8},
                                    MODEL_GRAY};
    const struct draws draws = framing_draws(framing);
    struct resolved resolved;
    if (!recipe_resolve(follower->masks.recipe, &picture, false, &draws, &resolved, error))
        return false;
    const struct mapping *mapping = &resolved.branches[0].mapping;
    const struct vertex stored = vertex_of(framing->stored),
                        output = vertex_of(resolved.branches[0].placement.output);
    const samepix_window shown = mapping->shown;
    struct projection *projection = &follower->rewriter.projection;
    *projection = projection_stored(stored, is_upright ? framing->tag : 0);
    add_step(projection, projection_upright(stored, mapping->orientation));
    add_step(projection,
             (struct projection){vertex_of(mapping->input),
                                 output,
                                 false,
                                 {mapping->scale_x, mapping->scale_y},
                                 {mapping->offset_x, mapping->offset_y},
                                 {shown.x, shown.y, shown.x + shown.width, shown.y + shown.height}});
    add_step(projection, projection_upright(output, is_upright ? framing->kept_tag : 0));
    follower->framing = *framing;
    follower->is_upright = is_upright;
    return true;
}

static bool turn(struct image *image, int orientation, struct buffer *storage, samepix_error *error) {
    if (!buffer_reserve(storage, image_total_bytes(image), error))
        return false;
    orient_pixels(image->pixels, image->picture.shape, orientation, storage->data);
    image->picture.shape = oriented_shape(image->picture.shape, orientation);
    image->pixels = storage->data;
    image->planar = false;
    return true;
}

/* An upright mask is turned to lie as its image is stored, goes the image's way, and is turned up again if
 * the image will be. */
static bool run(struct follower *follower, struct pipeline *pipeline, struct decoder *mask,
                enum format format, struct result *result, samepix_error *error) {
    const struct framing *framing = &follower->framing;
    const struct draws draws = framing_draws(framing);
    struct decoder turned;
    if (follower->is_upright) {
        if (!mask->image.pixels && !decoder_read_whole(mask, &follower->decoded, error))
            return false;
        turned = decoder_for_image(&mask->image);
        mask = &turned;
        if (!turn(&turned.image, orientation_undoing(framing->tag), &follower->turned, error))
            return false;
    }
    return pipeline_prepare(pipeline, mask, format, &draws, result, error) &&
           pipeline_compute(pipeline, mask, result, error) &&
           (!follower->is_upright || !framing->kept_tag ||
            turn(&result->image, framing->kept_tag, &follower->turned, error));
}

bool follower_run(struct follower *follower, struct decoder *mask, enum format format, struct result *result,
                  samepix_error *error) {
    return run(follower, &follower->masks, mask, format, result, error);
}

/* Given an image of the pixels' numbers, the library's own rule shows where each pixel comes from. */
static bool append_map(struct follower *follower, samepix_error *error) {
    const struct projection *projection = &follower->rewriter.projection;
    const int32_t width = (int32_t)projection->input.x, height = (int32_t)projection->input.y;
    const size_t count = (size_t)width * (size_t)height;
    if (count >= INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "the image is too large for a run-length mask");
    if (!buffer_reserve(&follower->decoded, count * sizeof(int32_t), error))
        return false;
    int32_t *numbers = (int32_t *)follower->decoded.data;
    for (size_t pixel = 0; pixel < count; pixel++)
        numbers[pixel] = (int32_t)pixel + 1;
    struct decoder decoder = decoder_for_image(
        &(struct image){{{width, height, 1, SAMEPIX_I32}, MODEL_GRAY}, 1, 2, false, follower->decoded.data});
    struct result result;
    if (!run(follower, &follower->places, &decoder, FORMAT_RAW, &result, error))
        return false;
    const int32_t *moved = (const int32_t *)result.image.pixels;
    const size_t columns = (size_t)projection->output.x, rows = (size_t)projection->output.y;
    size_t shown_column = 0, shown_row = 0;
    for (size_t at = 0; at + 1 < columns * rows && !moved[at]; at++) {
        if (++shown_column == columns) {
            shown_column = 0;
            shown_row++;
        }
    }
    for (size_t index = 0; index < columns + rows; index++) {
        const bool is_column = index < columns;
        const size_t at =
            is_column ? shown_row * columns + index : (index - columns) * columns + shown_column;
        const int32_t pixel = moved[at] - 1;
        const int32_t place = pixel < 0                             ? -1
                              : is_column != projection->transposes ? pixel % width
                                                                    : pixel / width;
        if (!buffer_append(&follower->maps, &place, sizeof place, error))
            return false;
    }
    return true;
}

/* A COCO file may list the annotations of its images in any order, so maps are kept. */
static bool find_map(void *context, struct pixel_map *map, samepix_error *error) {
    struct follower *follower = context;
    const uint64_t key = hash_bytes(&follower->framing, sizeof follower->framing, follower->is_upright);
    int64_t place = hash_map_get(&follower->map_places, key);
    if (place < 0) {
        if (follower->maps.size > MAX_KEPT_MAP_BYTES) {
            follower->maps.size = 0;
            hash_map_free(&follower->map_places);
        }
        place = (int64_t)follower->maps.size;
        if (!append_map(follower, error) || !hash_map_set(&follower->map_places, key, place, error))
            return false;
    }
    map->columns = (const int32_t *)(follower->maps.data + place);
    map->rows = map->columns + (size_t)follower->rewriter.projection.output.x;
    return true;
}
