/* What a file, a member or a field is. Folders, archives and records are all judged here, so they agree. */
#ifndef DATASET_CONTAINERS_KINDS_H
#define DATASET_CONTAINERS_KINDS_H

#include "dataset/containers/container.h"

/* Includes formats that samepix cannot read: those must be reported, not passed over. */
bool is_image_extension(const char *extension);
/* Annotations, documents, system files and samepix's own, by the name alone. */
bool is_plainly_no_image(const char *name);
/* A tar or zip file, by the name alone. */
bool names_archive(const char *name);
/* What macOS and samepix put beside a file. */
bool is_litter(const char *name);

/* If it is an image or may hold some, what it is, such as "a Parquet table"; else NULL. `start` is its first
 * PROBE_BYTES bytes. */
const char *may_hold_images(const char *name, struct bytes start);

/* What a file, or a pipe's copy, is. */
struct file_kind {
    enum format format; /* by the extension if that is a picture's, else by the content; may be unknown */
    const struct container *container;
    const struct compression *compression;
    const char *unread; /* with neither a format nor a container: what may_hold_images() says */
    int fault;          /* an errno, if the system failed to read it and only its name was judged */
};

struct file_kind kind_of_stream(const char *name, struct stream *stream);
/* Trusts the extension of a picture, so that listing a dataset opens few files. Never reads a pipe. A file
 * that cannot be read goes by its name, and leaves the cause in `*cause`, which is otherwise 0. */
struct file_kind kind_of_file(const char *path, int *cause);

/* The length of a name without the extensions that samepix knows, such as .jpg or .tar.gz. */
size_t stem_length(const char *name);

/* Adds a file of an archive that is read as a folder, as an ENTRY_FILE or an ENTRY_LEFTOVER. `obstacle` says
 * why it cannot be read, or is NULL. */
bool contents_add_file(struct contents *contents, struct entry entry, const char *name, struct bytes start,
                       const char *obstacle, samepix_error *error);
/* Whether it takes the first bytes to tell what a file of this name is. */
bool needs_sniffing(const char *name);

#endif
