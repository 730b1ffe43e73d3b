#include "dataset/samples/class_names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/io/json_scan.h"
#include "base/number.h"
#include "dataset/annotations/decimal.h"
#include "dataset/annotations/lines.h"
#include "dataset/common/names.h"
#include "dataset/containers/fields.h"
#include "dataset/samples/matching.h"

/* pandas writes 3.0 in a column that has gaps, and NumPy 3.0e+00. But 3.000 could be three thousand. */
static bool read_whole_number(const char *text, int64_t *number) {
    const char *end = text + (*text == '+');
    double real;
    if (scan_integer(&end, number) && !*end)
        return *number != NO_LABEL;
    if (!decimal_parse(bytes_of_text(text), &real) || real != floor(real) ||
        (real != 0 && strlen(end) == strlen(".000") && !end[1 + strspn(end + 1, "0")]))
        return false;
    *number = (int64_t)real;
    return true;
}

bool looks_numeric(const char *text) {
    double unread;
    if (decimal_parse(bytes_of_text(text), &unread))
        return true;
    text += *text == '-';
    return !text[strspn(text, "0123456789+., \t")];
}

enum class_kind class_kind_of(const char *text) {
    enum { LONGEST_NAME = 255 };
    int64_t unread;
    if (!*text ||
        (!strchr(text, ' ') && is_word_among(bytes_of_text(text), " - ? na n/a #n/a <na> nan null ")))
        return CLASS_NONE;
    if (read_whole_number(text, &unread))
        return CLASS_NUMBER;
    return looks_numeric(text) || strchr("[{", *text) || strchr(text, '\n') || strlen(text) > LONGEST_NAME
               ? CLASS_UNFIT
               : CLASS_WORD;
}

bool is_title_among(struct bytes title, const char *titles) {
    uint8_t letters[32];
    size_t length = 0;
    for (size_t at = 0; at < title.size && length < sizeof letters; at++)
        if (isalnum(title.data[at]))
            letters[length++] = title.data[at];
    return length && is_word_among((struct bytes){letters, length}, titles);
}

enum class_rank class_rank_of(struct bytes title) {
    static const char *const titles[] = {
        [KIND_OF_CLASS] = " breed species diagnosis genre emotion digit identity synset wnid ",
        [USUAL_CLASS] = " labels labelname classname category categoryid target ",
        [PLAIN_CLASS] = " label labelid class classid classidx classindex cls "};
    enum class_rank rank = PLAIN_CLASS;
    while (rank && !is_title_among(title, titles[rank]))
        rank--;
    return rank;
}

bool names_a_split(struct bytes name) {
    return split_of_name(name, true) ||
           is_title_among(name,
                          " split set subset fold kfold partition phase usage dataset istrain isvalid istest "
                          "trainval dev eval restval ");
}

/* A target may be a picture or a sentence. */
static bool is_other_target(struct bytes value) {
    enum { MOST_WORDS = 4 };
    int words = 0;
    if (value.size < 2 || *value.data != '"')
        return false;
    for (struct bytes rest = value, word; (word = take_word(&rest, " \"")).size;)
        words += is_image_name(word) ? MOST_WORDS + 1 : isalpha(*word.data) != 0;
    return words > MOST_WORDS;
}

/* Of two alike, the one that holds a number. */
struct bytes class_key_in(struct bytes object, enum class_rank least) {
    struct scanner scanner = scanner_of(without_byte_order_mark(object));
    struct bytes key, found = {0};
    int best = 2 * (int)least - 1;
    for (const bool is_object = scan_enter(&scanner, '{'); is_object && scan_member(&scanner, &key);) {
        const struct bytes value = scan_value(&scanner);
        const enum class_rank rank = class_rank_of(key);
        const int score = rank == USUAL_CLASS && is_other_target(value)
                              ? 0
                              : 2 * (int)rank + (value.size && isdigit(*value.data));
        found = score > best ? (struct bytes){key.data + 1, key.size - 2} : found;
        best = MAX(best, score);
    }
    return found;
}

bool class_of_json(struct bytes value, struct buffer *text, samepix_error *error) {
    struct scanner list = scanner_of(value);
    const struct bytes item =
        scan_enter(&list, '[') && scan_item(&list) ? scan_value(&list) : (struct bytes){0};
    value = item.size && !scan_item(&list) ? item : value;
    text->size = 0;
    const bool is_string = value.size && *value.data == '"';
    if (is_string && scanned_string(value, text, error))
        return true;
    if (is_string && error->status == SAMEPIX_NO_MEMORY)
        return false;
    text->size = 0;
    return buffer_append(text, value.data, value.size, error) && buffer_append(text, "", 1, error);
}

static char **names_of(const struct class_names *classes) {
    return (char **)classes->names.data;
}

bool class_names_add(struct class_names *classes, const char *name, samepix_error *error) {
    const size_t label = class_names_count(classes);
    *(looks_numeric(name) ? &classes->numbers : &classes->words) += 1;
    return class_names_find(classes, name) >= 0 ||
           (buffer_append(&classes->names, &(char *){NULL}, sizeof(char *), error) &&
            ((names_of(classes)[label] = strdup(name)) || fail_memory(error)) &&
            hash_map_set(&classes->labels, hash_text(name, 0), (int64_t)label, error));
}

bool class_names_sort(struct class_names *classes, samepix_error *error) {
    if (classes->names.size)
        qsort(classes->names.data, class_names_count(classes), sizeof(char *), compare_texts);
    for (size_t label = 0; label < class_names_count(classes); label++)
        if (!hash_map_set(&classes->labels, hash_text(class_name(classes, label), 0), (int64_t)label, error))
            return false;
    return true;
}

static size_t count_letters(const char *text) {
    size_t count = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        count += isalpha(*at) || *at >= 0xc0;
    return count;
}

/* A and a may well be two classes, and so may C and C++. */
static bool check_spellings(const struct class_names *classes, samepix_error *error) {
    char **names = names_of(classes);
    struct hash_map seen = {0};
    bool done = true;
    for (size_t index = 0; done && index < class_names_count(classes); index++) {
        const uint64_t hash = letters_hash(names[index]);
        const int64_t other = count_letters(names[index]) > 2 ? hash_map_get(&seen, hash) : -1;
        done = other < 0 ? hash_map_set(&seen, hash, (int64_t)index, error)
                         : fail(error, SAMEPIX_BAD_INPUT,
                                "the classes '%.80s' and '%.80s' differ only in letter case or punctuation, "
                                "or in how their letters are stored; spell them alike, or more apart",
                                names[other], names[index]);
    }
    hash_map_free(&seen);
    return done;
}

/* A class that is a number must not be given another. */
static bool check_numbers_stay(const struct class_names *classes, samepix_error *error) {
    const size_t count = class_names_count(classes);
    int64_t number;
    for (size_t index = 0; index < count; index++)
        if (read_whole_number(names_of(classes)[index], &number) && number != (int64_t)index)
            return fail(error, SAMEPIX_BAD_INPUT,
                        "some classes are numbers, such as %.40s, and some are words, such as '%.80s'; make "
                        "them all one or the other",
                        names_of(classes)[index], names_of(classes)[count - 1]);
    return true;
}

/* Words among mostly numbers are mistakes, which must not renumber the rest. */
bool class_names_settle(struct class_names *classes, samepix_error *error) {
    if (classes->numbers >= classes->words)
        class_names_free(classes);
    return check_spellings(classes, error) && class_names_sort(classes, error) &&
           check_numbers_stay(classes, error);
}

bool class_names_label(const struct class_names *classes, const char *name, int64_t *label,
                       samepix_error *error) {
    if ((*label = class_names_find(classes, name)) >= 0 || read_whole_number(name, label))
        return true;
    return fail(error, SAMEPIX_BAD_INPUT, "the class '%.80s' is not %s", name,
                classes->names.size ? "among the known ones" : "a whole number");
}

void class_names_free(struct class_names *classes) {
    for (size_t index = 0; index < class_names_count(classes); index++)
        free(names_of(classes)[index]);
    buffer_free(&classes->names);
    hash_map_free(&classes->labels);
    *classes = (struct class_names){0};
}
