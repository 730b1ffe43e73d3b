/* The record of finished work. It is JSON Lines: the settings, then an outcome for each sample and each
 * finished segment. A line is added only once the bytes that it speaks of are written. */
#ifndef DATASET_RESUME_JOURNAL_H
#define DATASET_RESUME_JOURNAL_H

#include "dataset/common/hash_map.h"
#include "dataset/resume/outcome.h"

struct journal {
    const char *path; /* empty for one in a scratch file */
    int descriptor;   /* locked, so that two runs never write one journal; -1 for none */
    int64_t size;
    /* A scratch file with the same bytes, where an open file cannot be read; else -1. */
    int mirror;
    struct buffer unwritten, window;
    int64_t window_start;
    json_t *more; /* of the outcome that was read last */
};

#define NO_JOURNAL ((struct journal){.path = "", .descriptor = -1, .mirror = -1})

/* Opens and locks the journal at `path`, which it creates if need be. It is only read. */
bool journal_open(struct journal *journal, const char *path, bool reads_back, samepix_error *error);
void journal_close(struct journal *journal);

/* Checks the settings, and maps each stamp to its line. */
bool journal_index(struct journal *journal, json_t *settings, struct hash_map *lines, samepix_error *error);

/* Among a part's settings: a hash of the names of the whole job's samples. It may change between runs. */
#define LISTING_SETTING "listing"
enum agreement { JOURNAL_AGREES, JOURNAL_OTHER_LISTING, JOURNAL_OTHER_SETTINGS };
/* With the journal at `path`, which may be in use. `error` names the first setting that differs. */
enum agreement journal_compare_other(const char *path, json_t *settings, samepix_error *error);

/* A journal changes by being replaced: start its successor, copy to that, and put it in place. */
bool journal_start(struct journal *next, const char *path, bool reads_back, json_t *settings,
                   samepix_error *error);
/* `*line` is the offset in `from`, and becomes that in `next`. */
bool journal_copy(struct journal *next, struct journal *from, int64_t *line, samepix_error *error);
bool journal_replace(struct journal *journal, struct journal *next, samepix_error *error);
void journal_abandon(struct journal *next);

/* `line` gets its offset, which is never 0. */
bool journal_append(struct journal *journal, const struct outcome *outcome, int64_t *line,
                    samepix_error *error);
/* `outcome->more` is borrowed until the next call. */
bool journal_read(struct journal *journal, int64_t line, enum outcome_detail detail, struct outcome *outcome,
                  samepix_error *error);

/* Leaves the journal newer than all that it speaks of, and older than any later change. */
void journal_seal(const struct journal *journal);

#endif
