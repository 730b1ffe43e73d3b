#include "dataset/common/names.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/names.h"

int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct path absolute_path(const char *path) {
    struct path real, rest = path_of("%s", path);
    for (size_t end = strlen(rest.text); end > 1 && rest.text[end - 1] == '/';)
        rest.text[--end] = '\0';
    if (realpath(*rest.text ? rest.text : ".", real.text))
        return real;
    const char *name = base_name(rest.text);
    if (!*name || !strcmp(rest.text, "."))
        return rest;
    real = absolute_path(path_of("%.*s", (int)(name - rest.text), rest.text).text);
    return !strcmp(name, ".") ? real : path_of("%s/%s", strcmp(real.text, "/") != 0 ? real.text : "", name);
}

struct path normal_path(const char *path) {
    struct path normal = {"/"};
    size_t size = 0;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && !strncmp(path, "..", 2))
            while (size && normal.text[--size] != '/')
                continue;
        else if ((length > 1 || *path != '.') && size + length + 1 < sizeof normal.text)
            size +=
                (size_t)snprintf(normal.text + size, sizeof normal.text - size, "/%.*s", (int)length, path);
    }
    normal.text[MAX(size, 1)] = '\0';
    return normal;
}

bool lies_within(const char *path, const char *folder) {
    const size_t length = strcmp(folder, "/") != 0 ? strlen(folder) : 0;
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

struct path path_from(const char *folder, const char *path) {
    struct path shared = path_of("%s", folder), ups = {""};
    for (char *slash; !lies_within(path, shared.text) && (slash = strrchr(shared.text, '/')); *slash = '\0')
        ups = path_of("%s../", ups.text);
    path += lies_within(path, shared.text) ? strlen(shared.text) : 0;
    path += *path == '/';
    return path_of("%s%s", ups.text, *path ? path : ".");
}

/* Takes the next run of letters off `rest`, in lower case. */
static bool next_word(struct bytes *rest, char word[NAME_MAX + 1]) {
    size_t length = 0;
    for (; rest->size && (!length || isalpha(*rest->data)); rest->data++, rest->size--)
        if (isalpha(*rest->data) && length < NAME_MAX)
            word[length++] = (char)tolower(*rest->data);
    word[length] = '\0';
    return length;
}

enum split split_of_name(struct bytes name, bool is_whole) {
    static const struct name splits[] = {{"train", SPLIT_TRAIN},           {"training", SPLIT_TRAIN},
                                         {"val", SPLIT_VALIDATION},        {"valid", SPLIT_VALIDATION},
                                         {"validation", SPLIT_VALIDATION}, {"test", SPLIT_TEST},
                                         {"testing", SPLIT_TEST},          {NULL, 0}};
    char word[NAME_MAX + 1];
    int split = NO_SPLIT, words = 0;
    for (; next_word(&name, word); words++)
        name_find(splits, word, &split);
    return is_whole && words > 1 ? NO_SPLIT : (enum split)split;
}

/* A short one counts only as a whole word. */
static int count_words_like(struct bytes name, const char *const *stems) {
    enum { SHORT_LETTERS = 3 };
    char word[NAME_MAX + 1];
    int count = 0;
    while (next_word(&name, word)) {
        const char *const *stem = stems;
        while (*stem && !(strlen(*stem) > SHORT_LETTERS ? strstr(word, *stem) != NULL : !strcmp(word, *stem)))
            stem++;
        count += *stem != NULL;
    }
    return count;
}

int count_label_words(struct bytes name) {
    return count_words_like(name, (const char *const[]){"mask", "label", "annot", "segment", "trimap",
                                                        "truth", "panoptic", "semantic", "instance", "depth",
                                                        "manual", "gtfine", "gtcoarse", "segs", "gt", "seg",
                                                        "lbl", "ann", NULL});
}

int count_denied_label_words(struct bytes name) {
    static const char *const denials[] = {"without", "non", "not", "no", "un", NULL};
    char word[NAME_MAX + 1];
    int count = 0;
    for (bool follows_denial = false; next_word(&name, word);) {
        const char *const *denial = denials;
        while (*denial && strncmp(word, *denial, strlen(*denial)) != 0)
            denial++;
        const char *rest = *denial ? word + strlen(*denial) : word;
        /* "normalmasks" and "unetlabels" deny nothing: a label word must begin right after the denial. */
        const bool is_joined =
            *denial && count_label_words(bytes_of_text(rest)) && !count_label_words(bytes_of_text(rest + 1));
        count += follows_denial || is_joined ? count_label_words(bytes_of_text(word)) : 0;
        follows_denial = !*rest;
    }
    return count;
}

int count_label_participles(struct bytes name) {
    return count_words_like(name, (const char *const[]){"labeled", "labelled", "annotated", NULL});
}

bool contains_any(const char *name, const char *const *words) {
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

/* Credits, checksums and a competition's blank answers name images too. */
bool may_be_table(const char *file) {
    static const char *const extensions[] = {".csv",   ".tsv",  ".txt", ".json",
                                             ".jsonl", ".list", ".lst", NULL};
    static const char *const others[] = {"readme",      "licen",  "copyright",  "credit",
                                         "attribution", "notice", "submission", "checksum",
                                         "md5",         "sha1",   "sha256",     NULL};
    return has_extension_among(file, extensions) && !contains_any(base_name(file), others);
}

bool is_named_as_truth(const char *path) {
    static const char *const words[] = {"label",    "anno",  "truth",    "attr",     "class",    "categor",
                                        "train",    "meta",  "solution", "target",   "identit",  "dataset",
                                        "caption",  "token", "prompt",   "descript", "question", "transcri",
                                        "bounding", "gt",    NULL};
    const char *name = base_name(path), *folder = name - (name > path);
    while (folder > path && folder[-1] != '/')
        folder--;
    return split_of_name(bytes_of_text(name), false) || count_words_like(bytes_of_text(name), words) ||
           count_words_like((struct bytes){(const uint8_t *)folder, (size_t)(name - folder)},
                            (const char *const[]){"labels", "annotation", NULL});
}

bool has_image_word(struct bytes name) {
    return count_words_like(
        name, (const char *const[]){"image", "img", "imgs", "photo", "frame", "rgb", "color", "left", NULL});
}
