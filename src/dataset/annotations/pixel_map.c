#include "dataset/annotations/pixel_map.h"

enum { MAX_KEPT_BYTES = 16 << 20 };

/* Where the pixels of one picture lie in the other, which is the same picture turned. */
struct layout {
    int64_t first, across, down;
};

static int64_t place_of(const struct map *turn, double x, double y) {
    const struct vertex centre = map_point(turn, (struct vertex){x + 0.5, y + 0.5});
    return (int64_t)(centre.y - 0.5) * turn->to.width + (int64_t)(centre.x - 0.5);
}

static struct layout layout_of(struct map turn) {
    const int64_t first = place_of(&turn, 0, 0);
    return (struct layout){first, place_of(&turn, 1, 0) - first, place_of(&turn, 0, 1) - first};
}

/* Given an image of the pixels' numbers, the library's own rule shows where each pixel comes from. */
static bool move_numbers(struct rewriter *rewriter, const int32_t **moved, samepix_error *error) {
    const struct annotated_image *image = rewriter->image;
    const struct extent stored = image->map.from;
    const size_t count = (size_t)stored.width * (size_t)stored.height;
    if (count >= INT32_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "the image is too large for a run-length mask");
    if (!image->move_labels)
        return fail(error, SAMEPIX_BAD_INPUT, "a run-length mask cannot follow these steps");
    if (!buffer_reserve(&rewriter->pixels, count * sizeof(int32_t), error))
        return false;
    const struct layout drawn = layout_of(map_upright(stored, rewriter->is_upright ? image->tag : 0));
    int32_t *numbers = (int32_t *)rewriter->pixels.data;
    for (int64_t y = 0; y < stored.height; y++)
        for (int64_t x = 0; x < stored.width; x++)
            *numbers++ = (int32_t)(drawn.first + x * drawn.across + y * drawn.down + 1);
    return image->move_labels(image->context, (const int32_t *)rewriter->pixels.data, moved, error);
}

static bool append_map(struct rewriter *rewriter, samepix_error *error) {
    const struct annotated_image *image = rewriter->image;
    const struct layout stored =
        layout_of(map_stored(image->map.to, rewriter->is_upright ? image->kept_tag : 0));
    const int64_t columns = rewriter->map.to.width, rows = rewriter->map.to.height;
    const size_t size = sizeof(int32_t) * (size_t)(rewriter->keeps_boxes ? columns + rows : columns * rows);
    const int32_t *moved;
    if (!move_numbers(rewriter, &moved, error) ||
        !buffer_reserve(&rewriter->pixel_maps, rewriter->pixel_maps.size + size, error))
        return false;
    int32_t *places = (int32_t *)(rewriter->pixel_maps.data + rewriter->pixel_maps.size);
    const int32_t width = rewriter->map.from.width;
    const bool transposes = rewriter->map.matrix[0][0] == 0;
    rewriter->pixel_maps.size += size;
    memset(places, 0xff, size);
    for (int64_t y = 0; y < rows; y++) {
        for (int64_t x = 0; x < columns; x++) {
            const int32_t pixel = moved[stored.first + x * stored.across + y * stored.down] - 1;
            if (!rewriter->keeps_boxes) {
                places[x * rows + y] = pixel;
            } else if (pixel >= 0 && (places[x] < 0 || places[columns + y] < 0)) {
                places[x] = transposes ? pixel / width : pixel % width;
                places[columns + y] = transposes ? pixel % width : pixel / width;
            }
        }
    }
    return true;
}

static uint64_t hash_geometry(const struct rewriter *rewriter) {
    const struct map *map = &rewriter->map;
    const int32_t facts[] = {map->from.width,     map->from.height,     map->to.width,
                             map->to.height,      rewriter->image->tag, rewriter->image->kept_tag,
                             rewriter->is_upright};
    return hash_bytes(map->visible.at, (size_t)map->visible.count * sizeof *map->visible.at,
                      hash_bytes(map->matrix, sizeof map->matrix, hash_bytes(facts, sizeof facts, 0)));
}

/* A file may list the annotations of its images in any order, so maps are kept. */
bool find_pixel_map(struct rewriter *rewriter, struct pixel_map *map, samepix_error *error) {
    const uint64_t key = hash_geometry(rewriter);
    int64_t place = hash_map_get(&rewriter->pixel_map_places, key);
    if (place < 0) {
        if (rewriter->pixel_maps.size > MAX_KEPT_BYTES) {
            rewriter->pixel_maps.size = 0;
            hash_map_free(&rewriter->pixel_map_places);
        }
        place = (int64_t)rewriter->pixel_maps.size;
        if (!append_map(rewriter, error) || !hash_map_set(&rewriter->pixel_map_places, key, place, error))
            return false;
    }
    const int32_t *places = (const int32_t *)(rewriter->pixel_maps.data + place);
    *map = rewriter->keeps_boxes ? (struct pixel_map){places, places + rewriter->map.to.width}
                                 : (struct pixel_map){.sources = places};
    return true;
}
