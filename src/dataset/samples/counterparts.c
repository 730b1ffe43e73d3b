#include "dataset/samples/counterparts.h"

#include <ctype.h>
#include <math.h>

#include "dataset/annotations/lines.h"

/* A name that has two kinds, as LR_unknown does, is of the later. */
enum side { NO_SIDE, EITHER_SIDE, LARGE_SIDE, SMALL_SIDE };

static enum side side_of_word(struct bytes word) {
    if (is_word_among(word, " lr lq lowres lrbic lrbicx bicubic "))
        return SMALL_SIDE;
    if (is_word_among(word, " hr hq high highres gt gtmod groundtruth original "))
        return LARGE_SIDE;
    return is_word_among(word,
                         " a b traina trainb vala valb testa testb input inputs target targets source output "
                         "sharp blur blurry blurred noisy clean rain rainy norain haze hazy clear degraded "
                         "left right before after normal low ")
               ? EITHER_SIDE
               : NO_SIDE;
}

/* Of an ending such as x4, or DIV2K's x4m; else 0. */
static size_t factor_length(struct bytes name) {
    const size_t kind = name.size && strchr("mdw", name.data[name.size - 1]), end = name.size - kind;
    return end > 1 && strchr("2348", name.data[end - 1]) && tolower(name.data[end - 2]) == 'x' &&
                   (end == 2 || !isalpha(name.data[end - 3]))
               ? 2 + kind
               : 0;
}

/* The views of a stereo pair, as KITTI's image_2 and Middlebury's im0. */
static bool names_a_view(struct bytes name) {
    return name.size > 2 && isdigit(name.data[name.size - 1]) &&
           is_word_among((struct bytes){name.data, name.size - 1}, " im view cam image_ image_0 ");
}

static enum side side_of_name(struct bytes name) {
    enum side side = factor_length(name) ? SMALL_SIDE : names_a_view(name) ? EITHER_SIDE : NO_SIDE;
    for (struct bytes word; (word = take_word(&name, "_-. 0123456789")).size;)
        side = MAX(side, side_of_word(word));
    return side;
}

bool names_a_scale(const char *name) {
    return side_of_name(bytes_of_text(name)) >= LARGE_SIDE;
}

/* What counterparts have in common. */
struct likeness {
    uint64_t hash;
    enum side side;
};

/* A folder that names a side counts only for its split. */
static struct likeness likeness_of_folders(struct bytes folders) {
    struct likeness likeness = {0};
    for (struct bytes folder; (folder = take_word(&folders, "/")).size;) {
        const enum side side = side_of_name(folder);
        const enum split split = split_of_name(folder, false);
        likeness.side = MAX(likeness.side, side);
        likeness.hash = !side   ? hash_bytes(folder.data, folder.size, likeness.hash)
                        : split ? hash_number(split, likeness.hash)
                                : likeness.hash;
    }
    return likeness;
}

/* As in 0001x4, img_001_LR and rain-1. A lone letter counts only after a separator, at the end. */
static struct likeness add_stem(struct likeness likeness, const char *name) {
    struct bytes stem = {(const uint8_t *)name, stem_length(name)};
    uint8_t rest[NAME_MAX];
    size_t length = 0;
    if (factor_length(stem) && stem.size > factor_length(stem)) {
        likeness.side = SMALL_SIDE;
        stem.size -= factor_length(stem);
    } else if (!memchr(stem.data, '_', stem.size) && names_a_view(stem)) {
        return (struct likeness){likeness.hash, MAX(likeness.side, EITHER_SIDE)};
    }
    for (size_t start = 0, end; start < MIN(stem.size, sizeof rest); start = end) {
        const bool is_word = isalpha(stem.data[start]);
        for (end = start + 1; is_word && end < MIN(stem.size, sizeof rest) && isalpha(stem.data[end]);)
            end++;
        const bool stands_apart =
            end - start > 2 ||
            (start ? ispunct(stem.data[start - 1]) && (end == stem.size || end - start > 1) : end > 1);
        const enum side side =
            is_word && stands_apart ? side_of_word((struct bytes){stem.data + start, end - start}) : NO_SIDE;
        likeness.side = MAX(likeness.side, side);
        if (!side && (!ispunct(stem.data[start]) ||
                      (length && isdigit(rest[length - 1]) && end < stem.size && isdigit(stem.data[end])))) {
            memcpy(rest + length, stem.data + start, end - start);
            length += end - start;
        }
    }
    return (struct likeness){hash_bytes(rest, length, likeness.hash), likeness.side};
}

static bool join(struct dataset *dataset, size_t first, enum side first_side, size_t item, enum side side,
                 struct buffer *scaled, samepix_error *error) {
    const bool is_small = side == SMALL_SIDE;
    const struct scaled_pair pair = {(uint32_t)(is_small ? first : item),
                                     (uint32_t)(is_small ? item : first)};
    return hash_map_set(&dataset->leaders, hash_number(dataset->items[item].number, 0),
                        (int64_t)dataset_sample_hash(dataset, first), error) &&
           (MAX(side, first_side) < SMALL_SIDE || buffer_append(scaled, &pair, sizeof pair, error));
}

bool counterparts_find(struct dataset *dataset, struct buffer *scaled, samepix_error *error) {
    struct hash_map firsts = {0};
    struct bytes folders = {0};
    struct likeness above = {0};
    bool done = true;
    for (size_t item = 0; done && item < dataset->count; item++) {
        const char *member = dataset_key_member(dataset, item),
                   *name = member ? member : dataset_input(dataset, item)->name;
        if (!member && !dataset_is_file(dataset, item))
            continue;
        if (!bytes_equal(folders, folder_bytes(name)))
            above = likeness_of_folders(folders = folder_bytes(name));
        const struct likeness own = add_stem(above, name + folders.size);
        const int64_t first = own.side ? hash_map_get(&firsts, own.hash) : -1;
        if (first >= 0)
            done = join(dataset, (size_t)first / 4, (enum side)(first % 4), item, own.side, scaled, error);
        else if (own.side)
            done = hash_map_set(&firsts, own.hash, (int64_t)item * 4 + own.side, error);
    }
    hash_map_free(&firsts);
    return done;
}

/* `slack` is in pixels of the small one, which rounding may have cost. */
static bool is_multiple(struct extent large, struct extent small, int factor, double slack) {
    return fabs((double)large.width / factor - small.width) < slack &&
           fabs((double)large.height / factor - small.height) < slack;
}

bool check_ratio_stays(const struct mapping *one, struct extent one_result, const struct mapping *other,
                       struct extent other_result, samepix_error *error) {
    if (one->input.width < other->input.width)
        return check_ratio_stays(other, other_result, one, one_result, error);
    const int factor = (int)lrint((double)one->input.width / MAX(other->input.width, 1));
    if (factor < 2 || !is_multiple(one->input, other->input, factor, 1))
        return true;
    const double slack = 1 + fmax(fabs(one->scale_x), fabs(one->scale_y));
    const bool is_aligned = fabs(one->offset_x / factor - other->offset_x) < slack &&
                            fabs(one->offset_y / factor - other->offset_y) < slack;
    return (is_aligned && is_multiple(one_result, other_result, factor, slack)) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "the two are %dx%d and %dx%d, and as %dx%d and %dx%d they would no longer be one scene at "
                "1/%d; use --scale",
                one->input.width, one->input.height, other->input.width, other->input.height,
                one_result.width, one_result.height, other_result.width, other_result.height, factor);
}
