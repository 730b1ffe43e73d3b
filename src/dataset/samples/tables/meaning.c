#include "dataset/samples/tables/meaning.h"

#include <stdio.h>

#include "base/io/json_scan.h"
#include "dataset/annotations/annotations.h"
#include "dataset/annotations/lines.h"
#include "dataset/common/names.h"
#include "dataset/samples/class_names.h"

/* So few rows need not repeat a class. */
enum { FEW_ROWS = 16, WORDS_IN_A_CAPTION = 2, WORDS_IN_A_REPEATED_CAPTION = 4 };

/* What one member holds, over all the rows. */
struct census {
    size_t rows, distinct, unfit, texts, words, splits;
};

static bool take_census(const struct rows *rows, const char *key, struct census *census,
                        samepix_error *error) {
    struct hash_map seen = {0};
    struct buffer text = {0};
    bool done = true;
    for (size_t row = 0; done && row < rows_count(rows); row++) {
        const struct bytes value = scanned_member(row_object(rows, row_at(rows, (int64_t)row)), key);
        if (!(done = class_of_json(value, &text, error)) || !class_kind_of((const char *)text.data))
            continue;
        const bool is_text =
            memchr(value.data, '"', MIN(value.size, 8)) && !looks_numeric((const char *)text.data);
        census->rows++;
        census->unfit += class_kind_of((const char *)text.data) == CLASS_UNFIT;
        census->texts += is_text;
        census->splits += names_a_split(bytes_of_text((const char *)text.data));
        for (const char *at = (const char *)text.data; is_text && at; at = strchr(at + 1, ' '))
            census->words += !*at || at[1] != ' ';
        done = hash_map_set(&seen, hash_bytes(value.data, value.size, 0), 0, error);
    }
    census->distinct = seen.count;
    hash_map_free(&seen);
    buffer_free(&text);
    return done;
}

static void set_key(char key[64], struct bytes name) {
    snprintf(key, 64, "%.*s", name.size < 64 ? (int)name.size : 0, name.size ? (const char *)name.data : "");
}

static bool tells_of_origin(struct bytes title) {
    return names_a_split(title) ||
           is_title_among(title, " source author photographer license licence credit ");
}

/* As list_eval_partition.txt does. */
static bool is_about_splits(const char *file) {
    return strcasestr(file, "partition") ||
           (strcasestr(file, "split") && !split_of_name(bytes_of_text(file), false)) ||
           strcasestr(file, "train_test") || strcasestr(file, "folds");
}

/* Classes repeat, and captions have several words. */
static bool judge_untitled(const struct rows *rows, struct meaning *meaning, samepix_error *error) {
    struct census census = {0};
    if (!take_census(rows, meaning->class_key, &census, error))
        return false;
    const bool repeats = 2 * census.distinct <= census.rows;
    if (census.words >= census.texts * (repeats ? WORDS_IN_A_REPEATED_CAPTION : WORDS_IN_A_CAPTION) &&
        2 * census.texts > census.rows)
        set_key(meaning->caption_key, bytes_of_text(meaning->class_key));
    else if (2 * census.splits < census.rows)
        meaning->claim = !census.unfit && (census.distinct < census.rows || census.rows <= FEW_ROWS)
                             ? SEEMS_CLASS
                             : MAY_BE_CLASS;
    meaning->may_list_classes = !*meaning->caption_key && census.texts && census.distinct == census.rows;
    return true;
}

/* What a stack may leave behind. */
static bool is_no_class(struct bytes title, const struct meaning *meaning) {
    return tells_of_origin(title) || bytes_equal(title, bytes_of_text(meaning->caption_key)) ||
           (meaning->width > 1 && is_title_among(title, " id ")) ||
           is_title_among(title, " width height url seed conversations filepath ") || !title.size;
}

static bool guess_class(const struct rows *rows, struct bytes object, struct meaning *meaning,
                        samepix_error *error) {
    struct scanner scanner = scanner_of(object);
    struct bytes key;
    for (scan_enter(&scanner, '{'); !*meaning->class_key && scan_member(&scanner, &key);) {
        const struct bytes title = {key.data + 1, key.size - 2}, value = scan_value(&scanner);
        if (!is_no_class(title, meaning) && !is_image_name((struct bytes){value.data, value.size - 1}))
            set_key(meaning->class_key, title);
    }
    if (!*meaning->class_key)
        return true;
    if (meaning->width == 1 && !rows->has_titles)
        return judge_untitled(rows, meaning, error);
    meaning->claim = *meaning->caption_key ? CLAIMS_NO_CLASS : MAY_BE_CLASS;
    return true;
}

bool meaning_find(const struct rows *rows, const char *file, const char *named, struct meaning *meaning,
                  samepix_error *error) {
    static const char *const caption_titles[] = {" caption captions ", " text txt sentences sentence prompt ",
                                                 " comment description "};
    struct bytes object = bytes_of_text("{}"), key, class = {0};
    bool is_named = is_named_as_truth(file);
    /* The last are also those of EXIF tags. */
    size_t best = COUNT_OF(caption_titles) - !(is_named || rows_name_count(rows) < rows_count(rows));
    for (size_t row = 0; object.size == strlen("{}") && row < rows_count(rows); row++)
        object = row_object(rows, row_at(rows, (int64_t)row));
    *meaning = (struct meaning){.has_shapes = annotation_row_has_shapes(object)};
    struct scanner scanner = scanner_of(object);
    for (scan_enter(&scanner, '{'); scan_member(&scanner, &key); scan_value(&scanner), meaning->width++) {
        const struct bytes title = {key.data + 1, key.size - 2};
        class = named && is_same_field_name(title, bytes_of_text(named)) ? title : class;
        is_named |= contains(title, "label") || contains(title, "Label");
        for (size_t rank = 0; rank < best; rank++)
            if (is_title_among(title, caption_titles[rank])) {
                set_key(meaning->caption_key, title);
                best = rank;
            }
    }
    if (!meaning->has_shapes)
        set_key(meaning->class_key, named ? class : class_key_in(object, KIND_OF_CLASS));
    meaning->claim = *meaning->class_key ? TITLED_AS_CLASS : CLAIMS_NO_CLASS;
    if (!meaning->claim && !meaning->has_shapes && is_named && !is_about_splits(base_name(file)) &&
        !guess_class(rows, object, meaning, error))
        return false;
    meaning->claim = named && !class.size ? MIN(meaning->claim, MAY_BE_CLASS) : meaning->claim;
    return true;
}
