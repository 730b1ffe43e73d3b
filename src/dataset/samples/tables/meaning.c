#include "dataset/samples/tables/meaning.h"

#include <stdio.h>

#include "base/io/json_scan.h"
#include "dataset/annotations/annotations.h"
#include "dataset/samples/class_names.h"

/* So few rows need not repeat a class. */
enum { FEW_ROWS = 16, WORDS_IN_A_CAPTION = 3 };

/* What one member holds, over all the rows. */
struct census {
    size_t rows, distinct, unfit, texts, words;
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

static bool is_split_title(struct bytes title) {
    return is_title_among(title, " split set subset fold kfold partition phase usage dataset train val valid "
                                 "validation test istrain isvalid source author license licence credit ");
}

/* Classes repeat, and captions have several words. */
static bool judge_only_column(const struct rows *rows, struct bytes key, struct meaning *meaning,
                              samepix_error *error) {
    struct census census = {0};
    char name[64];
    set_key(name, key);
    if (!take_census(rows, name, &census, error))
        return false;
    const bool repeats = 2 * census.distinct <= census.rows;
    const bool is_prose =
        census.words > census.texts * (repeats ? WORDS_IN_A_CAPTION : 1) && 2 * census.texts > census.rows;
    const bool may_be_class = census.rows && !census.unfit && !is_prose;
    if (rows->has_titles)
        meaning->claim = may_be_class && repeats && census.distinct > 1 && !is_split_title(key)
                             ? MAY_BE_CLASS
                             : CLAIMS_NO_CLASS;
    else if (may_be_class && (census.distinct < census.rows || census.rows <= FEW_ROWS))
        meaning->claim = SEEMS_CLASS;
    else if (is_prose)
        set_key(meaning->caption_key, key);
    if (meaning->claim)
        set_key(meaning->class_key, key);
    return true;
}

bool meaning_find(const struct rows *rows, const char *named, struct meaning *meaning, samepix_error *error) {
    static const char *const caption_titles[] = {" caption captions ", " text txt sentences sentence ",
                                                 " comment description prompt "};
    struct bytes object = bytes_of_text("{}"), key, title = {0}, class = {0};
    size_t best = COUNT_OF(caption_titles);
    for (size_t row = 0; object.size == strlen("{}") && row < rows_count(rows); row++)
        object = row_object(rows, row_at(rows, (int64_t)row));
    *meaning = (struct meaning){.has_shapes = annotation_row_has_shapes(object)};
    struct scanner scanner = scanner_of(object);
    for (scan_enter(&scanner, '{'); scan_member(&scanner, &key); scan_value(&scanner), meaning->width++) {
        title = (struct bytes){key.data + 1, key.size - 2};
        class = named && is_same_field_name(title, bytes_of_text(named)) ? title : class;
        for (size_t rank = 0; rank < best; rank++)
            if (is_title_among(title, caption_titles[rank])) {
                set_key(meaning->caption_key, title);
                best = rank;
            }
    }
    if (!meaning->has_shapes)
        set_key(meaning->class_key, named ? class : class_key_in(object, KIND_OF_CLASS));
    meaning->claim = *meaning->class_key ? TITLED_AS_CLASS : CLAIMS_NO_CLASS;
    if (meaning->width == 1 && !meaning->claim && !*meaning->caption_key && !meaning->has_shapes &&
        !judge_only_column(rows, title, meaning, error))
        return false;
    meaning->claim = named && !class.size ? CLAIMS_NO_CLASS : meaning->claim;
    return true;
}
