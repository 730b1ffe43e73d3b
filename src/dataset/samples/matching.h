/* Finding each sample among the names in a folder of masks, a COCO file or a table of labels. */
#ifndef DATASET_SAMPLES_MATCHING_H
#define DATASET_SAMPLES_MATCHING_H

#include "base/error.h"
#include "base/io/path.h"

/* MATCH_SHARED: other samples answer to its entry as well. */
enum { MATCH_NONE = -1, MATCH_SEVERAL = -2, MATCH_SHARED = -3 };

struct sample_names {
    size_t count;
    const void *context;
    /* Returns where in `path` the name starts that a mirrored tree repeats. */
    size_t (*get)(const void *context, size_t sample, struct path *path);
    bool are_packed; /* they lie in an archive or a shard */
};

struct entry_names {
    size_t count;
    const void *context;
    const char *(*get)(const void *context, size_t entry);
    /* Whether either of two entries with one name will do. May be NULL. */
    bool (*agree)(const void *context, size_t entry, size_t other);
    bool may_differ_in_folders; /* a name may have fewer folders than its sample's, or others */
    bool is_exclusive;          /* no entry serves two samples */
    bool are_stems;             /* their extensions are gone already */
};

struct matches {
    int64_t *entries; /* for each sample: an entry, or one of the MATCH_ values */
    bool *is_used;    /* for each entry */
};

/* The closest spelling wins: the same name, then the same stem, then that in any letter case. Either slash
 * separates folders, and accents may be composed or not. A name that leads to another file, or lies in
 * another split, matches nothing, and it fails if only such names are there. Call matches_free() either way.
 */
bool match_names(const struct sample_names *samples, const struct entry_names *entries,
                 struct matches *matches, samepix_error *error);
bool matches_any(const struct matches *matches, size_t sample_count);
void matches_free(struct matches *matches);

/* For a name that has stayed unpaired. Fails if it is not UTF-8, as then its code page is the likely cause.
 */
bool check_name_can_pair(const char *name, samepix_error *error);

/* To the key under which names pair: one letter case, and Unicode's composed form, as macOS stores accents
 * apart from their letters. Returns the length. */
size_t fold_name(char name[PATH_MAX]);
/* The same for texts that differ only in case, punctuation, or how their letters are stored. */
uint64_t letters_hash(const char *words);
/* The same for all names that could match. */
uint64_t loosest_hash(const char *name);

#endif
