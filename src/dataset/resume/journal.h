/* The record of finished work. It is JSON Lines: the settings, then an outcome for each sample and each
 * finished segment. A line is added only once the bytes that it speaks of are written. */
#ifndef DATASET_RESUME_JOURNAL_H
#define DATASET_RESUME_JOURNAL_H

#include "dataset/inputs/hash_map.h"
#include "dataset/job/outcome.h"

struct journal {
    const char *path; /* empty for one in a scratch file */
    int descriptor;   /* locked, so that two runs never write one output; -1 for none */
    int64_t size;
    struct buffer line;
};

/* Opens and locks the journal at `path`, which it creates if need be. */
bool journal_open(struct journal *journal, const char *path, samepix_error *error);
void journal_close(struct journal *journal);

/* Checks the settings, and maps each stamp to its entry. */
bool journal_index(struct journal *journal, json_t *settings, struct hash_map *entries, samepix_error *error);

/* A journal changes by being replaced: start its successor, append to that, and put it in place. */
bool journal_start(struct journal *next, const char *path, json_t *settings, samepix_error *error);
bool journal_replace(struct journal *journal, struct journal *next, samepix_error *error);
void journal_abandon(struct journal *next);

/* `entry` gets the line's offset, which is never 0. */
bool journal_append(struct journal *journal, const struct outcome *outcome, int64_t *entry,
                    samepix_error *error);
bool journal_read(struct journal *journal, int64_t entry, struct outcome *outcome, samepix_error *error);

#endif
