/* What became of one sample. The journal stores it, and the manifest is made from it. */
#ifndef DATASET_RESUME_OUTCOME_H
#define DATASET_RESUME_OUTCOME_H

#include "base/bytes.h"
#include "base/io/json.h"
#include "base/io/path.h"
#include "pipeline/pipeline.h"

enum outcome_status {
    OUTCOME_DONE,
    OUTCOME_SKIPPED,
    OUTCOME_FILTERED, /* left out because the user asked for that, so no failure */
};

struct outcome {
    uint64_t stamp;
    enum outcome_status status;
    char message[sizeof(samepix_error)]; /* why it has no output, or a warning */
    int64_t end;                         /* the size of its output file once it was in there */
    int64_t row;                         /* the samples before it in that file */
    int64_t label;
    struct tensor tensor; /* the type and shape of the result */
    /* These are zeros for an embedding. */
    struct extent size;
    struct mapping mapping;
    int orientation;
    /* An object of further facts, or NULL. Those whose keys do not start with '_' go in the manifest. */
    json_t *more;
};

/* Among `more`: a list of objects with the "size" of each file that goes with the sample's, and its "name"
 * from the journal's folder. Version 1 has its "path" from the current folder instead. */
#define SIDE_FILES "_files"
/* Among `more`: it was skipped because a file could not be opened or read. */
#define WAS_UNREADABLE "_unreadable"

/* Takes over `value`, which is NULL for lack of memory. */
bool outcome_note(struct outcome *outcome, const char *key, json_t *value, samepix_error *error);

/* Adds to SIDE_FILES. */
bool outcome_note_file(struct outcome *outcome, const char *name, int64_t size, samepix_error *error);

/* The exact bytes of a name that json_set_text() stored. */
struct path json_get_path(const json_t *object, const char *key);

/* One line of the journal. `name` is that of the file which it finishes, or NULL. */
bool outcome_append(struct buffer *output, const struct outcome *outcome, const char *name,
                    samepix_error *error);
/* Reads the start of a line, and steps past it. */
bool outcome_parse_stamp(const char **line, uint64_t *stamp);
/* The scales and offsets take longer to read than all the rest. */
enum outcome_detail { WITHOUT_MAPPING, WITH_MAPPING };
/* The caller releases `more`. */
bool outcome_parse(const char *line, enum outcome_detail detail, struct outcome *outcome);

/* A file that the job has written, or is about to write. */
struct owned_file {
    const char *name; /* from the journal's folder */
    int64_t size;     /* -1 if it is not known */
    enum ownership {
        OWNS_SAMPLES, /* it holds a sample's image, or many */
        OWNS_SIDE,    /* it goes with the last of those */
        OWNS_SET,     /* it is of the dataset as a whole */
        OWNS_REPORT,  /* a manifest, which is never stale */
    } kind;
};

typedef bool owned_file_visitor(void *context, const struct owned_file *file, samepix_error *error);

/* A line for a file that no outcome speaks of. */
bool owned_file_append(struct buffer *output, const struct owned_file *file, samepix_error *error);
/* The files of either kind of line. A damaged line has none. */
bool line_each_file(const char *line, owned_file_visitor *visit, void *context, samepix_error *error);

#endif
