/* The account of all that is not a sample's image. Each file, member and field that is neither converted nor
 * carried along ends here: as skipped, by name, if it may hold images, and otherwise in a count. */
#ifndef DATASET_INPUTS_LEDGER_H
#define DATASET_INPUTS_LEDGER_H

#include "base/io/json.h"
#include "dataset/inputs/inputs.h"

enum ledger_kind {
    LEDGER_UNREAD, /* skipped, though it may be sound */
    LEDGER_BROKEN, /* skipped */
    LEDGER_WARNING,
};

struct ledger_line {
    enum ledger_kind kind;
    char *path, *member, *text; /* `member` may be NULL */
};

/* It starts as zeros. */
struct ledger {
    struct ledger_line *lines; /* sorted, once ledger_add_inputs() has run */
    size_t count;
    int64_t skipped;     /* of those */
    int64_t passed_over; /* files and members that are not images */
    int64_t companions;  /* of those, the ones that share an image's name */
    struct buffer storage;
};

bool ledger_add(struct ledger *ledger, enum ledger_kind kind, const char *path, const char *member,
                const char *text, samepix_error *error);
/* Enters whatever the listing found beside the samples, unless it has been claimed. */
bool ledger_add_inputs(struct ledger *ledger, const struct inputs *inputs,
                       const struct shard_options *options, samepix_error *error);
void ledger_free(struct ledger *ledger);

/* For messages: the file, and the member. */
struct path ledger_place(const struct ledger_line *line);

/* What an output keeps of a sample beside its image. */
struct carriage {
    bool fields, label;
    bool misses_shapes; /* annotations that it does not keep are skipped by name, as images are */
    bool is_waived;     /* the user wants the image alone */
};

/* A record's fields show only once it is read, so a sample's part of the account is kept with its outcome.
 * This sets SKIPPED_FIELDS in `*notes`, which may start as NULL, to a list of objects that have "member" or
 * "field" and "error", and LEFT_FIELDS to a count. `member` is the image's, or NULL. */
bool ledger_note_fields(struct fields *fields, const char *member, const struct shard_options *options,
                        struct carriage carriage, json_t **notes, samepix_error *error);
#define SKIPPED_FIELDS "_skipped"
#define LEFT_FIELDS "_left"

#endif
