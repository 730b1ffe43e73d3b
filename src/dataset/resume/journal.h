/* The record of finished work. It is JSON Lines: a header with the settings, then an outcome for each sample
 * and each finished segment, and a line for each other file of the job's. An outcome reaches the file only
 * once the bytes that it speaks of are on disk. */
#ifndef DATASET_RESUME_JOURNAL_H
#define DATASET_RESUME_JOURNAL_H

#include "dataset/common/hash_map.h"
#include "dataset/resume/outcome.h"
#include "dataset/resume/syncer.h"

struct journal {
    const char *path; /* empty for one in a scratch file */
    int descriptor;   /* locked, so that two runs never write one journal; -1 for none */
    int64_t size;     /* with the lines that wait */
    /* A scratch file with the same bytes, where an open file cannot be read; else -1. */
    int mirror;
    struct buffer unwritten, window;
    int64_t window_start;
    json_t *more;          /* of the outcome that was read last */
    struct syncer *syncer; /* holds the lines that wait for a sync; may be NULL */
};

#define NO_JOURNAL ((struct journal){.path = "", .descriptor = -1, .mirror = -1})

/* In the header: objects with the "path" of the first few inputs, from the journal's folder; and a hash of
 * all of them. Version 1 has neither. */
#define JOURNAL_INPUTS "inputs"
#define JOURNAL_ORIGIN "origin"
/* Among the settings of a job that 1.0 or 1.1 began, and of no other. */
#define OLD_DEFAULTS_SETTING "defaults"
/* Among a part's settings: a hash of the names of the whole job's samples. */
#define LISTING_SETTING "listing"

/* Opens and locks the journal at `path`, which it creates if need be. It is only read. */
bool journal_open(struct journal *journal, const char *path, bool reads_back, samepix_error *error);
/* The same for one that may be absent or in use. It is neither created nor locked. */
struct journal journal_peek(const char *path);
void journal_close(struct journal *journal);

/* With its settings as this version spells them. `*header` is NULL if the journal is empty. */
bool journal_header(struct journal *journal, json_t **header, samepix_error *error);
/* NULL if there is none that can be read. */
json_t *journal_read_header(const char *path);
/* The name of the first setting that differs, or NULL; and a failure that tells of it. */
const char *settings_difference(json_t *before, json_t *now);
bool settings_agree(json_t *before, json_t *now, samepix_error *error);

/* Visits each whole line after the header. */
bool journal_each_line(struct journal *journal,
                       bool (*visit)(void *context, const char *line, int64_t offset, samepix_error *error),
                       void *context, samepix_error *error);
/* Maps each stamp to its line. */
bool journal_index(struct journal *journal, struct hash_map *lines, samepix_error *error);
bool journal_each_file_at(const char *path, owned_file_visitor *visit, void *context, samepix_error *error);

/* A journal changes by being replaced: start its successor, copy to that, and put it in place. */
bool journal_start(struct journal *next, const char *path, bool reads_back, json_t *header,
                   samepix_error *error);
/* `*line` is the offset in `from`, and becomes that in `next`. */
bool journal_copy(struct journal *next, struct journal *from, int64_t *line, samepix_error *error);
bool journal_add_owned(struct journal *next, const struct owned_file *file, samepix_error *error);
bool journal_replace(struct journal *journal, struct journal *next, samepix_error *error);
void journal_abandon(struct journal *next);

/* Before outcomes are added. `folders` may hold outputs on other file systems, and must outlive the journal.
 */
bool journal_begin_syncing(struct journal *journal, const char *const folders[SYNCED_FOLDERS],
                           samepix_error *error);
/* `line` gets its offset, which is never 0. See outcome_append() for `name`. */
bool journal_append(struct journal *journal, const struct outcome *outcome, const char *name, int64_t *line,
                    samepix_error *error);
/* Puts the outputs on disk, and then every line that waits in the file. */
bool journal_settle(struct journal *journal, enum durability durability, samepix_error *error);
/* `outcome->more` is borrowed until the next call. */
bool journal_read(struct journal *journal, int64_t line, enum outcome_detail detail, struct outcome *outcome,
                  samepix_error *error);

/* Leaves the journal no older than a file that has been written, and is about to get its name. */
bool journal_touch(const struct journal *journal);
/* Leaves the journal newer than all that it speaks of, and older than any later change. */
void journal_seal(const struct journal *journal);

#endif
