#include "dataset/samples/matching.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include <utf8proc.h>

#include "base/io/json.h"
#include "base/io/path.h"
#include "dataset/annotations/lines.h"
#include "dataset/common/hash_map.h"
#include "dataset/containers/kinds.h"

enum spelling { SAME_NAME, SAME_STEM, ANY_FORM, ANY_CASE, SPELLINGS };
/* What an entry has before the sample's name: at most the sample's own folders, less than the name, or
 * anything. */
enum reach { OWN_FOLDERS, FEWER_FOLDERS, OTHER_FOLDERS };

struct pass {
    const struct sample_names *samples;
    const struct entry_names *entries;
    struct matches *matches;
    enum spelling spelling;
    enum reach reach;
    struct hash_map names;    /* twice the first entry of that name, plus one if there are several */
    uint8_t *takers;          /* of each entry, in this pass: 0, 1, or 2 for more */
    const char *foreign_name; /* one that was passed over, as it belongs to another file */
    /* Folders of entries that are about other files: for all samples, or for those of one folder. */
    struct hash_map foreign_folders;
};

static size_t normalize(char text[PATH_MAX], bool folds_case) {
    const utf8proc_option_t options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | (folds_case ? UTF8PROC_CASEFOLD | UTF8PROC_COMPAT : 0);
    utf8proc_int32_t letters[PATH_MAX];
    size_t length = 0;
    bool is_ascii = true;
    for (; text[length]; length++) {
        is_ascii &= (unsigned char)text[length] < 0x80;
        text[length] = (char)(folds_case ? tolower((unsigned char)text[length]) : text[length]);
    }
    utf8proc_ssize_t count = is_ascii ? -1
                                      : utf8proc_decompose((const uint8_t *)text, (utf8proc_ssize_t)length,
                                                           letters, PATH_MAX - 1, options);
    if (count < 0 || count >= PATH_MAX || (count = utf8proc_reencode(letters, count, options)) < 0 ||
        count >= PATH_MAX)
        return length;
    memcpy(text, letters, (size_t)count + 1);
    return (size_t)count;
}

size_t fold_name(char name[PATH_MAX]) {
    return normalize(name, true);
}

uint64_t letters_hash(const char *words) {
    char text[PATH_MAX];
    size_t length = 0;
    snprintf(text, sizeof text, "%s", words);
    normalize(text, true);
    for (const char *at = text; *at; at++)
        if (!ispunct((unsigned char)*at) && !isspace((unsigned char)*at))
            text[length++] = *at;
    return hash_bytes(text, length, 0);
}

/* Leaves single slashes between the components, and none that is empty or ".". Returns the new length. */
static size_t respell(const char *name, enum spelling spelling, bool is_stem, char text[PATH_MAX]) {
    size_t length = 0;
    while (*(name += strspn(name, "/\\"))) {
        const size_t size = strcspn(name, "/\\");
        if ((size != 1 || *name != '.') && length + size + 2 <= PATH_MAX) {
            text[length] = '/';
            length += length > 0;
            memcpy(text + length, name, size);
            length += size;
        }
        name += size;
    }
    text[length] = '\0';
    if (spelling >= SAME_STEM && !is_stem && is_image_extension(extension_of(text)))
        text[length = (size_t)(extension_of(text) - text)] = '\0';
    return spelling >= ANY_FORM ? normalize(text, spelling == ANY_CASE) : length;
}

uint64_t loosest_hash(const char *name) {
    char text[PATH_MAX];
    respell(name, ANY_CASE, false, text);
    return hash_text(base_name(text), 0);
}

static const char *after_folder(const char *name) {
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : NULL;
}

static bool add_name(struct pass *pass, const char *name, size_t entry, samepix_error *error) {
    const struct entry_names *entries = pass->entries;
    const uint64_t hash = hash_text(name, 0);
    const int64_t known = hash_map_get(&pass->names, hash);
    if (known >= 0 && entries->agree && entries->agree(entries->context, (size_t)known / 2, entry))
        return true;
    return hash_map_set(&pass->names, hash, known < 0 ? 2 * (int64_t)entry : known | 1, error);
}

static bool index_entries(struct pass *pass, samepix_error *error) {
    char text[PATH_MAX];
    for (size_t entry = 0; entry < pass->entries->count; entry++) {
        if (pass->matches->is_used[entry])
            continue;
        respell(pass->entries->get(pass->entries->context, entry), pass->spelling, pass->entries->are_stems,
                text);
        const bool by_ends = pass->reach == OTHER_FOLDERS;
        for (const char *name = by_ends ? after_folder(text) : text; name;
             name = by_ends ? after_folder(name) : NULL)
            if (!add_name(pass, name, entry, error))
                return false;
    }
    return true;
}

static int64_t look_up(const struct pass *pass, size_t sample) {
    struct path path;
    char whole[PATH_MAX], own[PATH_MAX];
    const size_t name_start = pass->samples->get(pass->samples->context, sample, &path);
    const size_t own_length = respell(path.text + name_start, pass->spelling, false, own);
    int64_t found = pass->reach == FEWER_FOLDERS ? -1 : hash_map_get(&pass->names, hash_text(own, 0));
    if (pass->reach == FEWER_FOLDERS)
        for (const char *name = own; found < 0 && (name = after_folder(name));)
            found = hash_map_get(&pass->names, hash_text(name, 0));
    if (pass->reach == OWN_FOLDERS && found < 0) {
        const size_t length = respell(path.text, pass->spelling, false, whole);
        for (size_t start = length - MIN(own_length, length); found < 0 && start--;)
            if (!start || whole[start - 1] == '/')
                found = hash_map_get(&pass->names, hash_text(whole + start, 0));
    }
    return found;
}

/* A bit for each split that one of its folders is named for, as train2017 is. */
static unsigned splits_in(const char *path) {
    static const char *const splits[] = {" train training ", " val valid validation ", " test testing "};
    struct bytes rest = {(const uint8_t *)path, (size_t)(base_name(path) - path)};
    unsigned found = 0;
    for (struct bytes word; (word = take_word(&rest, "/_-. 0123456789")).size;)
        for (size_t split = 0; split < COUNT_OF(splits); split++)
            found = is_word_among(word, splits[split]) ? 1U << split : found;
    return found;
}

/* The name may start from the working folder, or from a folder a little above the sample. */
static bool belongs_elsewhere(const struct pass *pass, size_t sample, size_t entry) {
    static const char *const ways_up[] = {"", "../", "../../", "../../../"};
    const char *written = pass->entries->get(pass->entries->context, entry);
    struct path path;
    char name[PATH_MAX];
    struct stat own, other;
    pass->samples->get(pass->samples->context, sample, &path);
    respell(written, SAME_NAME, true, name);
    if (splits_in(name) && splits_in(path.text) && splits_in(name) != splits_in(path.text))
        return true;
    if (pass->samples->are_packed || stat(path.text, &own))
        return false;
    bool is_found = !stat(written, &other);
    for (size_t way = 0; !is_found && way < COUNT_OF(ways_up); way++)
        is_found = !stat(
            path_of("%.*s%s%s", (int)(base_name(path.text) - path.text), path.text, ways_up[way], name).text,
            &other);
    return is_found && !is_same_inode(&own, &other);
}

/* Leaves the folders of the name in `text`, and returns the last. */
static const char *respell_folders(const char *name, char text[PATH_MAX]) {
    respell(name, ANY_CASE, true, text);
    text[MAX(base_name(text) - text, 1) - 1] = '\0';
    return base_name(text);
}

/* Once dogs/0.jpg has its sample, cats/0.jpg shows that no name in cats/ means a sample elsewhere. */
static bool find_foreign_folders(struct pass *pass, samepix_error *error) {
    struct hash_map taken = {0};
    char folders[PATH_MAX];
    bool done = true;
    for (size_t entry = 0; done && entry < pass->entries->count; entry++) {
        const char *name = pass->entries->get(pass->entries->context, entry);
        if (pass->matches->is_used[entry] && *respell_folders(name, folders))
            done = hash_map_set(&taken, loosest_hash(name), 0, error);
    }
    for (size_t entry = 0; done && taken.count && entry < pass->entries->count; entry++) {
        const char *name = pass->entries->get(pass->entries->context, entry);
        if (!pass->matches->is_used[entry] && *respell_folders(name, folders) &&
            hash_map_get(&taken, loosest_hash(name)) >= 0)
            done = hash_map_set(&pass->foreign_folders, hash_text(folders, 0), 0, error);
    }
    hash_map_free(&taken);
    return done;
}

static uint64_t hash_both_folders(const char *folders, const char *sample_folders) {
    return hash_text(sample_folders, hash_text(folders, 0));
}

/* A name whose own file is gone leads nowhere, so the others of its folder speak for it. */
static bool note_foreign_names(struct pass *pass, samepix_error *error) {
    char folders[PATH_MAX], sample_folders[PATH_MAX];
    struct path path;
    for (size_t sample = 0; sample < pass->samples->count; sample++) {
        const int64_t found = pass->matches->entries[sample] == MATCH_NONE ? look_up(pass, sample) : -1;
        if (found < 0 || found % 2 || !belongs_elsewhere(pass, sample, (size_t)found / 2))
            continue;
        pass->foreign_name = pass->entries->get(pass->entries->context, (size_t)found / 2);
        pass->samples->get(pass->samples->context, sample, &path);
        respell_folders(pass->foreign_name, folders);
        respell_folders(path.text, sample_folders);
        if (!hash_map_set(&pass->foreign_folders, hash_both_folders(folders, sample_folders), 0, error))
            return false;
    }
    return true;
}

static bool is_foreign(const struct pass *pass, size_t sample, size_t entry) {
    char folders[PATH_MAX], sample_folders[PATH_MAX];
    struct path path;
    pass->samples->get(pass->samples->context, sample, &path);
    const bool end_alike =
        !strcmp(respell_folders(pass->entries->get(pass->entries->context, entry), folders),
                respell_folders(path.text, sample_folders));
    return hash_map_get(&pass->foreign_folders, hash_both_folders(folders, sample_folders)) >= 0 ||
           (!end_alike && hash_map_get(&pass->foreign_folders, hash_text(folders, 0)) >= 0);
}

/* Returns the number of samples that still have no entry. */
static size_t take_entries(struct pass *pass) {
    struct matches *matches = pass->matches;
    const bool is_exclusive = pass->entries->is_exclusive || pass->reach != OWN_FOLDERS;
    size_t left = 0;
    for (size_t sample = 0; sample < pass->samples->count; sample++) {
        if (matches->entries[sample] != MATCH_NONE)
            continue;
        const int64_t found = look_up(pass, sample);
        if (found < 0 ||
            (found % 2 == 0 && pass->foreign_folders.count && is_foreign(pass, sample, (size_t)found / 2))) {
            left++;
            continue;
        }
        matches->entries[sample] = found % 2 ? MATCH_SEVERAL : found / 2;
        pass->takers[found / 2] = pass->takers[found / 2] ? 2 : 1;
    }
    for (size_t sample = 0; is_exclusive && sample < pass->samples->count; sample++)
        if (matches->entries[sample] >= 0 && pass->takers[matches->entries[sample]] > 1)
            matches->entries[sample] = MATCH_SHARED;
    return left;
}

/* Entries of one name are used together, so that no looser pass hands out the second. */
static void mark_used(struct pass *pass) {
    char text[PATH_MAX];
    for (size_t entry = 0; entry < pass->entries->count; entry++) {
        if (pass->matches->is_used[entry])
            continue;
        int64_t first = (int64_t)entry;
        if (!pass->takers[entry] && pass->reach != OTHER_FOLDERS) {
            respell(pass->entries->get(pass->entries->context, entry), pass->spelling,
                    pass->entries->are_stems, text);
            first = hash_map_get(&pass->names, hash_text(text, 0)) / 2;
        }
        pass->matches->is_used[entry] = pass->takers[first];
    }
    memset(pass->takers, 0, pass->entries->count);
}

bool check_name_can_pair(const char *name, samepix_error *error) {
    return is_utf8(name, strlen(name)) || fail(error, SAMEPIX_BAD_INPUT,
                                               "the name '%.150s' pairs with nothing, and is not in UTF-8; "
                                               "if it is from a zip file, give its code page, "
                                               "as in --zip-encoding cp949",
                                               name);
}

/* If both sides have names left, one in a code page may be another's. */
static bool check_unpaired(const struct pass *pass, samepix_error *error) {
    const struct matches *matches = pass->matches;
    bool has_unused = false;
    struct path path;
    if (pass->foreign_name && !matches_any(matches, pass->samples->count))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "its names, such as '%.150s', are those of other files than the inputs; if they are meant, take "
            "their folders out",
            pass->foreign_name);
    for (size_t entry = 0; entry < pass->entries->count; entry++) {
        has_unused |= !matches->is_used[entry];
        if (!matches->is_used[entry] &&
            !check_name_can_pair(pass->entries->get(pass->entries->context, entry), error))
            return false;
    }
    for (size_t sample = 0; has_unused && pass->samples->are_packed && sample < pass->samples->count;
         sample++)
        if (matches->entries[sample] == MATCH_NONE &&
            !check_name_can_pair(path.text + pass->samples->get(pass->samples->context, sample, &path),
                                 error))
            return false;
    return true;
}

bool match_names(const struct sample_names *samples, const struct entry_names *entries,
                 struct matches *matches, samepix_error *error) {
    *matches = (struct matches){malloc((samples->count + 1) * sizeof(int64_t)),
                                calloc(entries->count + 1, sizeof(bool))};
    struct pass pass = {samples, entries, matches, .takers = calloc(entries->count + 1, 1)};
    bool done = (matches->entries && matches->is_used && pass.takers) || fail_memory(error);
    for (size_t sample = 0; done && sample < samples->count; sample++)
        matches->entries[sample] = MATCH_NONE;
    /* y.jpg.txt is the label file of y.jpg.jpg before it is that of y.jpg. */
    static const enum spelling stem_first[] = {SAME_STEM, SAME_NAME, ANY_FORM, ANY_CASE};
    const int passes = SPELLINGS * (entries->may_differ_in_folders ? OTHER_FOLDERS + 1 : 1);
    size_t left = samples->count;
    for (int number = 0; done && left && number < passes; number++) {
        pass.spelling =
            entries->are_stems ? stem_first[number % SPELLINGS] : (enum spelling)(number % SPELLINGS);
        pass.reach = (enum reach)(number / SPELLINGS);
        done = (number != OTHER_FOLDERS * SPELLINGS || find_foreign_folders(&pass, error)) &&
               index_entries(&pass, error) &&
               (pass.reach != OTHER_FOLDERS || !pass.names.count || note_foreign_names(&pass, error));
        if (done && pass.names.count) {
            left = take_entries(&pass);
            mark_used(&pass);
        }
        hash_map_free(&pass.names);
    }
    hash_map_free(&pass.foreign_folders);
    free(pass.takers);
    return done && (!left || check_unpaired(&pass, error));
}

bool matches_any(const struct matches *matches, size_t sample_count) {
    for (size_t sample = 0; sample < sample_count; sample++)
        if (matches->entries[sample] != MATCH_NONE)
            return true;
    return false;
}

void matches_free(struct matches *matches) {
    free(matches->entries);
    free(matches->is_used);
    *matches = (struct matches){0};
}
