#include "dataset/samples/namesakes.h"

#include <ctype.h>
#include <stdio.h>

#include "dataset/samples/matching.h"
#include "dataset/samples/options.h"

#define SEPARATORS "._-"
/* Together, two parallel folders differ in no more components than this. */
enum { MOST_DIFFERENCES = 4, DIFFERENCE_COST = 1024, IMAGE_WORD_GAIN = 256 };
/* Numbered frames have as many namesakes as there are folders. */
enum { SHORT_CHAIN = 8, LONGEST_CHAIN = 4096, MOST_CUTS = 8 };
enum stem_kind { WHOLE_STEM, SHORT_STEM, STEM_KINDS };

struct node {
    uint32_t item;
    int32_t next;
};

static uint64_t loose_hash(const char *text, size_t length, enum stem_kind kind) {
    char key[PATH_MAX];
    length = MIN(length, sizeof key - 1);
    memcpy(key, text, length);
    key[length] = '\0';
    return hash_bytes(key, fold_name(key), kind);
}

static const char *path_of_item(const struct namesakes *namesakes, size_t item) {
    return dataset_input(namesakes->dataset, item)->path;
}

/* As in a_mask_2 and a_parts_1. */
static bool numbers_a_part(const char *name, const char *cut) {
    const char *start = cut;
    while (start > name && isalpha((unsigned char)start[-1]))
        start--;
    const struct bytes word = {(const uint8_t *)start, (size_t)(cut - start)};
    return start > name + 1 && (count_label_words(word) || bytes_equal(word, bytes_of_text("parts")));
}

/* The end of the next shorter stem, before `end`; or NULL. Any other number tells images apart, and is no
 * suffix. */
static const char *next_cut(const char *name, const char *end, const char *separators) {
    while (--end > name) {
        if (!strchr(separators, *end) || !end[1])
            continue;
        if (*end == '.' || !isdigit((unsigned char)end[1]) || !strncmp(end + 1, "1st", 3) ||
            !strncmp(end + 1, "2nd", 3))
            return end;
        if (!numbers_a_part(name, end))
            break;
    }
    return NULL;
}

/* 0 if it has no stem of that kind. */
static size_t stem_end(const struct namesakes *namesakes, const char *path, enum stem_kind kind) {
    const size_t length = sample_stem_length(&namesakes->dataset->request.inputs.shards, path);
    const char *cut =
        kind == SHORT_STEM ? next_cut(base_name(path), path + length, SEPARATORS) : path + length;
    return cut && (kind == WHOLE_STEM || isalpha((unsigned char)cut[1])) ? (size_t)(cut - path) : 0;
}

static const struct node *node_at(const struct namesakes *namesakes, int64_t place) {
    return place < 0 ? NULL : (const struct node *)namesakes->nodes.data + place;
}

static bool add_node(struct namesakes *namesakes, struct hash_map *map, uint64_t hash, size_t item,
                     samepix_error *error) {
    const struct node node = {(uint32_t)item, (int32_t)hash_map_get(map, hash)};
    return hash_map_set(map, hash, (int64_t)(namesakes->nodes.size / sizeof node), error) &&
           buffer_append(&namesakes->nodes, &node, sizeof node, error);
}

static bool is_indexed(const struct dataset *dataset, size_t item) {
    const struct input *input = dataset_input(dataset, item);
    return dataset_is_file(dataset, item) && !input->is_claimed && !is_standard_stream(input->path);
}

/* From the last down, so that each chain is in the samples' order. */
bool namesakes_index(struct namesakes *namesakes, samepix_error *error) {
    namesakes_free(namesakes);
    for (size_t item = namesakes->dataset->count; item--;) {
        const char *path = path_of_item(namesakes, item);
        if (is_indexed(namesakes->dataset, item) &&
            !add_node(namesakes, &namesakes->by_path,
                      loose_hash(path, stem_end(namesakes, path, WHOLE_STEM), WHOLE_STEM), item, error))
            return false;
    }
    return true;
}

void namesakes_free(struct namesakes *namesakes) {
    hash_map_free(&namesakes->by_path);
    hash_map_free(&namesakes->by_stem);
    hash_map_free(&namesakes->wanted);
    buffer_free(&namesakes->nodes);
}

/* Among the images at `stem`, one that is spelt just so comes first. */
static struct owner find_at(const struct namesakes *namesakes, const struct input *file, struct bytes stem,
                            enum stem_kind kind) {
    struct owner owner = {NO_OWNER, NO_OWNER};
    bool is_exact = false;
    const uint64_t hash = loose_hash((const char *)stem.data, stem.size, kind);
    for (const struct node *node = node_at(namesakes, hash_map_get(&namesakes->by_path, hash));
         node && owner.rival == NO_OWNER; node = node_at(namesakes, node->next)) {
        const bool is_same =
            !strncmp(path_of_item(namesakes, node->item), (const char *)stem.data, stem.size);
        if ((is_exact && !is_same) || !namesakes->may_own(namesakes->context, node->item, file))
            continue;
        *(owner.item == NO_OWNER || is_same > is_exact ? &owner.item : &owner.rival) = node->item;
        is_exact = is_same;
    }
    return owner;
}

struct owner namesakes_beside(const struct namesakes *namesakes, const struct input *file,
                              const char *separators) {
    const char *name = base_name(file->path), *cut = name + strlen(name);
    for (int cuts = 0; cuts < MOST_CUTS && (cut = next_cut(name, cut, separators)); cuts++) {
        struct owner owner =
            find_at(namesakes, file, (struct bytes){(const uint8_t *)file->path, (size_t)(cut - file->path)},
                    WHOLE_STEM);
        owner.tail = cut;
        if (owner.item != NO_OWNER)
            return owner;
    }
    return (struct owner){NO_OWNER, NO_OWNER};
}

/* A name with no extension, as Stanford Dogs' XML has, is all stem. */
static const char *first_cut(const char *name) {
    return *extension_of(name) ? next_cut(name, name + strlen(name), SEPARATORS) : extension_of(name);
}

bool namesakes_want(struct namesakes *namesakes, const struct input *file, samepix_error *error) {
    const char *name = base_name(file->path), *cut = first_cut(name);
    for (int cuts = 0; cuts < MOST_CUTS && cut; cuts++, cut = next_cut(name, cut, SEPARATORS))
        if (!hash_map_set(&namesakes->wanted, loose_hash(name, (size_t)(cut - name), WHOLE_STEM), 0, error))
            return false;
    return true;
}

bool namesakes_index_wanted(struct namesakes *namesakes, samepix_error *error) {
    for (size_t item = namesakes->wanted.count ? namesakes->dataset->count : 0; item--;) {
        const char *path = path_of_item(namesakes, item), *name = base_name(path);
        for (enum stem_kind kind = WHOLE_STEM; kind < STEM_KINDS && is_indexed(namesakes->dataset, item);
             kind++) {
            const size_t end = stem_end(namesakes, path, kind),
                         length = end ? (size_t)(path + end - name) : 0;
            if (length && hash_map_get(&namesakes->wanted, loose_hash(name, length, WHOLE_STEM)) >= 0 &&
                !(add_node(namesakes, &namesakes->by_stem, loose_hash(name, length, kind), item, error) &&
                  (kind == WHOLE_STEM ||
                   add_node(namesakes, &namesakes->by_path, loose_hash(path, end, kind), item, error))))
                return false;
        }
    }
    return true;
}

struct bytes differing_folders(const char *path, const char *other) {
    const struct bytes own = folder_bytes(path), theirs = folder_bytes(other);
    size_t start = 0, end = own.size;
    for (size_t at = 0; at < MIN(own.size, theirs.size) && path[at] == other[at]; at++)
        start = path[at] == '/' ? at + 1 : start;
    for (size_t a = own.size, b = theirs.size; a > start && b > start && path[a - 1] == other[b - 1];) {
        a--, b--;
        end = (a == start || path[a - 1] == '/') && (b == start || other[b - 1] == '/') ? a : end;
    }
    return (struct bytes){own.data + start, end - start};
}

static int count_folders(struct bytes folders) {
    int count = 0;
    for (size_t at = 0; at < folders.size; at++)
        count += folders.data[at] == '/';
    return count;
}

int folder_distance(const char *path, const char *image) {
    const struct bytes own = differing_folders(path, image), theirs = differing_folders(image, path);
    const enum split own_split = split_of_name(own, false), their_split = split_of_name(theirs, false);
    const int differences = count_folders(own) + count_folders(theirs);
    int alike = 0;
    if (differences > MOST_DIFFERENCES || (own_split && their_split && own_split != their_split))
        return -1;
    for (size_t at = 0; at < MIN(own.size, theirs.size) && own.data[at] == theirs.data[at]; at++)
        alike += at >= 2;
    for (size_t at = 1;
         at <= MIN(own.size, theirs.size) && own.data[own.size - at] == theirs.data[theirs.size - at]; at++)
        alike += at > 2;
    return (differences + 1) * DIFFERENCE_COST - MIN(alike, IMAGE_WORD_GAIN - 1) -
           (has_image_word(theirs) + (own_split && own_split == their_split)) * IMAGE_WORD_GAIN;
}

bool folders_are_unrelated(const char *path, const char *image) {
    return folder_distance(path, image) == (MOST_DIFFERENCES + 1) * DIFFERENCE_COST &&
           !count_label_words(differing_folders(path, image));
}

static struct owner find_as_expected(const struct namesakes *namesakes, const struct input *file,
                                     const char *cut, enum stem_kind kind) {
    const char *path = file->path, *name = base_name(path);
    const size_t length = strlen(namesakes->expected_own);
    for (const char *at = path; at <= name; at += strcspn(at, "/") + 1) {
        if (strncmp(at, namesakes->expected_own, length) != 0 || at + length > name)
            continue;
        const struct path stem = path_of("%.*s%s%.*s", (int)(at - path), path, namesakes->expected_other,
                                         (int)(cut - at - (ptrdiff_t)length), at + length);
        const struct owner owner = find_at(namesakes, file, bytes_of_text(stem.text), kind);
        if (owner.item != NO_OWNER)
            return owner;
    }
    return (struct owner){NO_OWNER, NO_OWNER};
}

static struct owner find_nearest(const struct namesakes *namesakes, const struct input *file, const char *cut,
                                 enum stem_kind kind) {
    const char *name = base_name(file->path);
    const struct node *node =
        node_at(namesakes, hash_map_get(&namesakes->by_stem, loose_hash(name, (size_t)(cut - name), kind)));
    struct owner owner = {NO_OWNER, NO_OWNER};
    for (int least = INT_MAX, steps = 0; node && steps < LONGEST_CHAIN;
         node = node_at(namesakes, node->next)) {
        const struct owner as_expected =
            ++steps == SHORT_CHAIN ? find_as_expected(namesakes, file, cut, kind) : owner;
        if (steps == SHORT_CHAIN && as_expected.item != NO_OWNER)
            return as_expected;
        const int distance = folder_distance(file->path, path_of_item(namesakes, node->item));
        if (distance < 0 || distance > least || !namesakes->may_own(namesakes->context, node->item, file))
            continue;
        owner =
            distance < least ? (struct owner){node->item, NO_OWNER} : (struct owner){owner.item, node->item};
        least = distance;
    }
    return owner;
}

static void set_way(struct namesakes *namesakes, const char *path, const char *image) {
    const struct bytes own = differing_folders(path, image), theirs = differing_folders(image, path);
    snprintf(namesakes->expected_own, sizeof namesakes->expected_own, "%.*s", (int)own.size, own.data);
    snprintf(namesakes->expected_other, sizeof namesakes->expected_other, "%.*s", (int)theirs.size,
             theirs.data);
}

/* A long way may have been learnt from a folder that has lost its images, so it is searched afresh. */
void namesakes_expect(struct namesakes *namesakes, const struct input *file, const char *image) {
    const int distance = folder_distance(file->path, image);
    set_way(namesakes, file->path, file->path);
    const int64_t item = distance > 3 * DIFFERENCE_COST ? namesakes_apart(namesakes, file).item : NO_OWNER;
    const char *found = item == NO_OWNER ? image : path_of_item(namesakes, (size_t)item);
    set_way(namesakes, file->path, folder_distance(file->path, found) < distance ? found : image);
}

bool namesakes_has_in(const struct namesakes *namesakes, struct bytes folder, const char *image,
                      const struct input *file) {
    const char *name = base_name(image);
    const struct path stem = path_of("%.*s%.*s", (int)folder.size, folder.data,
                                     (int)(image + stem_end(namesakes, image, WHOLE_STEM) - name), name);
    return find_at(namesakes, file, bytes_of_text(stem.text), WHOLE_STEM).item != NO_OWNER;
}

struct owner namesakes_apart(const struct namesakes *namesakes, const struct input *file) {
    const char *name = base_name(file->path), *cut = first_cut(name);
    for (int cuts = 0; cuts < MOST_CUTS && cut; cuts++, cut = next_cut(name, cut, SEPARATORS)) {
        for (enum stem_kind kind = WHOLE_STEM; kind < STEM_KINDS; kind++) {
            struct owner owner = find_nearest(namesakes, file, cut, kind);
            if (owner.item == NO_OWNER)
                continue;
            owner.tail = *cut ? cut : ".txt";
            return owner;
        }
    }
    return (struct owner){NO_OWNER, NO_OWNER};
}
