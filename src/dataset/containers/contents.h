/* What a listing found in one shard or archive. It holds no pointers, so that it can be stored. */
#ifndef DATASET_CONTAINERS_CONTENTS_H
#define DATASET_CONTAINERS_CONTENTS_H

#include "base/bytes.h"
#include "codecs/codec.h"

enum entry_kind {
    /* Each of these is a sample. */
    ENTRY_FILE,    /* a whole file, or a member of an archive that is read as a folder */
    ENTRY_MEMBERS, /* members of a tar file that share a key; named for the image among them */
    ENTRY_RECORD,
    ENTRY_ROW,    /* of a .npy array */
    ENTRY_DAMAGE, /* stands for the part of a shard that could not be listed; `number` is its status */

    ENTRY_FOLDER,
    ENTRY_LEFTOVER, /* a member that is no image and in no sample. It has a text if it may hold images */
};

struct entry {
    enum entry_kind kind;
    enum format format;   /* of its image, where that is known before it is read */
    int64_t offset, size; /* in the stream */
    int64_t number;       /* of a record or row. A member may have the place of more facts among the texts */
    size_t name, text;    /* see contents_text() */
};

struct shard_options;

struct contents {
    struct buffer entries, texts;
    size_t row_header, row_header_size; /* among the texts: what makes an array's row a file */
    /* Whether a sample has the fields that the keys name and, with commas, the names of fields: the first
     * record's or, in a tar file, the first image's and then all the others. */
    bool has_image_key, has_label_key;
    size_t field_names;
    /* A scratch file, for members that cannot be read where they lie. Such a listing cannot be stored. */
    bool has_spool;
    int spool;
    int64_t spool_size;
    const struct shard_options *options; /* if loading needs them. Nor can this one */
};

/* `name` and `text` may be NULL. */
bool contents_add(struct contents *contents, struct entry entry, const char *name, const char *text,
                  samepix_error *error);
/* Adds the failure in `error` as an ENTRY_DAMAGE. */
bool contents_add_damage(struct contents *contents, samepix_error *error);
bool contents_keep(struct contents *contents, struct bytes text, size_t *place, samepix_error *error);
void contents_free(struct contents *contents);
/* Whether a tar file was listed as a folder. */
bool contents_is_folder(const struct contents *contents);

static inline const char *contents_text(const struct contents *contents, size_t place) {
    return place ? (const char *)contents->texts.data + place - 1 : NULL;
}

static inline const struct entry *contents_entries(const struct contents *contents, size_t *count) {
    *count = contents->entries.size / sizeof(struct entry);
    return (const struct entry *)contents->entries.data;
}

static inline bool entry_is_sample(const struct entry *entry) {
    return entry->kind <= ENTRY_DAMAGE;
}

#endif
