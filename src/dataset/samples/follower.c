#include "dataset/samples/follower.h"

#include "pipeline/orient.h"

struct framing framing_of(const struct result *result) {
    const int kept = format_is_picture(result->format) ? result->image.picture.orientation : 0;
    return (struct framing){oriented_extent(result->mapping.input, result->mapping.orientation),
                            result->input_orientation > 1 ? result->input_orientation : 0,
                            kept > 1 ? kept : 0, result->draws};
}

static void copy_recipe(struct recipe *copy, const struct recipe *recipe) {
    memcpy(copy, recipe, offsetof(struct recipe, steps) + (size_t)recipe->step_count * sizeof *recipe->steps);
}

void mask_recipes_init(struct mask_recipes *recipes, const struct recipe *recipe, double fill) {
    copy_recipe(&recipes->masks, recipe);
    recipes->masks.min_size = 0;
    recipes->masks.decode =
        (struct decode_options){.max_pixels = recipe->decode.max_pixels, .must_be_whole = true};
    if (recipe_turn_to_masks(&recipes->masks, fill, &recipes->obstacle))
        recipes->obstacle.status = SAMEPIX_OK;
    copy_recipe(&recipes->places, &recipes->masks);
    recipes->places.mask_fill = 0;
}

void follower_init(struct follower *follower, const struct mask_recipes *recipes,
                   const struct pairing *pairing) {
    follower->recipes = recipes;
    follower->pairing = pairing;
    pipeline_bind(&follower->masks, &recipes->masks, NULL);
    pipeline_bind(&follower->places, &recipes->places, NULL);
}

void follower_free(struct follower *follower) {
    pipeline_free(&follower->masks);
    pipeline_free(&follower->places);
    annotator_free(&follower->annotator);
    buffer_free(&follower->file);
    buffer_free(&follower->decoded);
    buffer_free(&follower->turned);
}

static bool move_labels(void *context, const int32_t *labels, const int32_t **moved, samepix_error *error) {
    struct follower *follower = context;
    const struct extent size = follower->framing.stored;
    struct decoder decoder = decoder_for_image(&(struct image){
        {{size.width, size.height, 1, SAMEPIX_I32}, MODEL_GRAY}, 1, 2, false, (const uint8_t *)labels});
    struct result result;
    if (!pipeline_drive(&follower->places, &decoder, &(struct course){FORMAT_RAW, follower->framing.draws},
                        &result, error))
        return false;
    *moved = (const int32_t *)result.image.pixels;
    return true;
}

static bool read_mask(void *context, const uint8_t **pixels, struct extent *size, samepix_error *error) {
    struct follower *follower = context;
    const char *name = base_name(follower->listed_mask ? follower->listed_mask : "");
    size_t count;
    const struct side_file *side = dataset_sides(follower->pairing->dataset, follower->index, &count);
    while (count && (side->role != ROLE_MASK || strcmp(base_name(side->file->path), name) != 0))
        side++, count--;
    if (!count)
        return fail(error, SAMEPIX_BAD_INPUT,
                    "its mask %.200s is not among the inputs; --masks names its folder", name);
    struct source source = {0};
    struct result result;
    follower->file.size = 0;
    if (!dataset_read_side(follower->pairing->dataset, side, &follower->file, error))
        return false;
    source_open_memory(&source, follower->file.data, follower->file.size);
    struct decoder *decoder = follower_open(follower, &source, error);
    const bool done =
        decoder && follower_run(follower, decoder, FORMAT_RAW, &result, error) &&
        ((result.image.picture.model == MODEL_RGB && result.image.picture.shape.type == SAMEPIX_U8) ||
         fail(error, SAMEPIX_BAD_INPUT, "it is not 8-bit RGB"));
    decoder_close(decoder);
    source_free(&source);
    if (!done)
        return fail_in(error, side->file->path);
    *pixels = result.image.pixels;
    *size = (struct extent){result.image.picture.shape.width, result.image.picture.shape.height};
    return true;
}

/* Masks are never decoded at a smaller scale, so theirs is the map that shapes must agree with. */
bool follower_aim(struct follower *follower, size_t index, const struct framing *framing, const char *name,
                  samepix_error *error) {
    const struct picture picture = {{framing->stored.width, framing->stored.height, 1, SAMEPIX_U8},
                                    MODEL_GRAY};
    struct resolved resolved;
    if (follower->recipes->obstacle.status)
        return fail(error, SAMEPIX_BAD_INPUT, "%s", follower->recipes->obstacle.message);
    if (!recipe_resolve(follower->masks.recipe, &picture, false, &framing->draws, &resolved, error))
        return false;
    follower->index = index;
    follower->framing = *framing;
    follower->image =
        (struct annotated_image){.tag = framing->tag,
                                 .kept_tag = framing->kept_tag,
                                 .name = name,
                                 .options = pairing_annotation_options(follower->pairing, index),
                                 .context = follower,
                                 .move_labels = move_labels,
                                 .read_mask = read_mask};
    resolved_map(&resolved, 0, &follower->image.map);
    return true;
}

static bool has_size(samepix_shape shape, struct extent size) {
    return shape.width == size.width && shape.height == size.height;
}

bool follower_fits(const struct follower *follower, samepix_shape shape) {
    const struct framing *framing = &follower->framing;
    return has_size(shape, framing->stored) ||
           has_size(shape, oriented_extent(framing->stored, framing->tag));
}

/* An array's layout shows by which of its axes have the image's size. */
struct decoder *follower_open(struct follower *follower, struct source *source, samepix_error *error) {
    struct decode_options options = follower->masks.recipe->decode;
    const struct bytes file = {source->next, source->available};
    options.layout = LAYOUT_HWC;
    struct decoder *decoder = decoder_open(source, &options, error);
    if (format_is_picture(format_of_content(file.data, file.size)) ||
        (decoder && (decoder->image.rank != 3 || follower_fits(follower, decoder->image.picture.shape))))
        return decoder;
    decoder_close(decoder);
    options.layout = LAYOUT_CHW;
    source_open_memory(source, file.data, file.size);
    return decoder_open(source, &options, error);
}

/* Whether the map stretches the whole picture and does no more, so that it is the same either way up. */
static bool only_stretches(const struct follower *follower) {
    const struct map *map = &follower->image.map;
    const struct vertex first = map_point(map, (struct vertex){0, 0}),
                        last = map_point(map, (struct vertex){map->from.width, map->from.height});
    return map_keeps_boxes(map) && map->matrix[0][1] == 0 && first.x == 0 && first.y == 0 &&
           fabs(last.x - map->to.width) < 0.5 && fabs(last.y - map->to.height) < 0.5 &&
           (follower->framing.tag < 5 || map->to.width == map->to.height);
}

static bool is_drawn_upright(const struct follower *follower, const struct picture *mask, bool *is_upright,
                             samepix_error *error) {
    const struct framing *framing = &follower->framing;
    const enum drawn_on drawn_on = follower->image.options->drawn_on;
    const struct extent upright = oriented_extent(framing->stored, framing->tag),
                        wanted = drawn_on == DRAWN_ON_UPRIGHT ? upright : framing->stored;
    const bool may_be_stored =
        has_size(mask->shape, framing->stored) && (drawn_on != DRAWN_ON_UPRIGHT || !framing->tag);
    const bool may_be_upright = has_size(mask->shape, upright) && drawn_on != DRAWN_ON_STORED && framing->tag;
    *is_upright = !may_be_stored;
    if (may_be_stored && may_be_upright && mask->orientation != framing->tag && !only_stretches(follower))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "the image has an EXIF rotation, and the mask fits it either way up; add --drawn-on stored or "
            "--drawn-on upright");
    return may_be_stored || may_be_upright ||
           fail(error, SAMEPIX_BAD_INPUT, "the mask is %dx%d, and the image is %dx%d", mask->shape.width,
                mask->shape.height, wanted.width, wanted.height);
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
bool follower_run(struct follower *follower, struct decoder *mask, enum format format, struct result *result,
                  samepix_error *error) {
    const struct framing *framing = &follower->framing;
    struct decoder turned;
    bool is_upright;
    if (mask->image.count > 1)
        return fail(error, SAMEPIX_BAD_INPUT, "it is a batch, and not one mask");
    if (!is_drawn_upright(follower, &mask->image.picture, &is_upright, error))
        return false;
    if (is_upright) {
        if (!mask->image.pixels && !decoder_read_whole(mask, &follower->decoded, error))
            return false;
        turned = decoder_for_image(&mask->image);
        mask = &turned;
        if (!turn(&turned.image, orientation_undoing(framing->tag), &follower->turned, error))
            return false;
    }
    return pipeline_drive(&follower->masks, mask, &(struct course){format, framing->draws}, result, error) &&
           (!is_upright || !framing->kept_tag ||
            turn(&result->image, framing->kept_tag, &follower->turned, error));
}
