/* Options as data. One table serves the parser, presets, --help and the shell completions. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include "base/names.h"

/* What lies at an option's offset in the struct that its group fills. */
enum option_kind {
    OPTION_FLAG,   /* bool */
    OPTION_SWITCH, /* samepix_switch; also has a --no- form */
    OPTION_CHOICE, /* an enum, from `choices` */
    OPTION_INT32,  /* from `low` to `high` */
    OPTION_INT64,  /* from `low` to `high` */
    OPTION_REAL,   /* double, above 0 */
    OPTION_TEXT,   /* const char *, borrowed */
    OPTION_CUSTOM, /* whatever `parse` fills; `choices`, if set, are only for help and completion */
};

struct option_spec {
    const char *name;
    char letter;
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    enum option_kind kind;
    size_t offset;
    const struct name *choices;
    int64_t low, high;
    bool (*parse)(void *field, const char *text, samepix_error *error);
    const char *one_of; /* two options with the same text here cannot both be given */
    bool goes_first;    /* applied before all others, which therefore override it */
};

struct option_group {
    const char *title;
    const struct option_spec *options; /* ends with a NULL name */
};

/* `name` has no dashes before it. Sets `negated` for the --no- form of a switch. NULL if there is none. */
const struct option_spec *option_find(const struct option_group *group, const char *name, bool *negated);
/* Stores `text` in `target`. The message of a failure starts with the option's name. */
bool option_apply(const struct option_spec *option, bool negated, const char *text, void *target,
                  samepix_error *error);

#endif
