/* Options as data. One table serves the parser, presets, --help and the shell completions. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include "base/names.h"
#include "samepix_pipeline.h"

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

struct text;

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
    /* Writes what `parse` stored, or nothing if the option is not in force. */
    void (*show)(const void *field, struct text *text);
    /* The value may be left out. It is then NULL, and on a command line this tells it from an operand. */
    bool (*is_like_value)(const char *word);
    size_t given;       /* unless 0, the offset of a bool to set */
    bool is_unrecorded; /* it changes no byte, or only through other options */
    const char *one_of; /* two options with the same text here cannot both be given */
    bool goes_first;    /* applied before all others, which therefore override it */
};

struct option_group {
    const char *title;
    const struct option_spec *options; /* ends with a NULL name */
};

/* A group of options, and where the struct that it fills lies in the settings. A list ends with a NULL group.
 */
struct group_use {
    const struct option_group *group;
    size_t offset;
};

/* `name` has no dashes before it, and may have underscores inside. Sets `negated` for the --no- form of a
 * switch. NULL if there is none. */
const struct option_spec *option_find(const struct option_group *group, const char *name, bool *negated);
/* Stores `text` in `target`. The message of a failure starts with the option's name. */
bool option_apply(const struct option_spec *option, bool negated, const char *text, void *target,
                  samepix_error *error);

/* In the first group that has it, whose offset goes in `offset`. */
const struct option_spec *option_find_among(const struct group_use *groups, const char *name, bool *negated,
                                            size_t *offset);
/* Whether one letter is wrong, missing or extra, or two are swapped. */
bool is_one_slip_apart(const char *typed, const char *name);
/* Fails if two options exclude each other. */
bool options_go_together(const struct option_spec *a, const struct option_spec *b, samepix_error *error);
bool option_list_check(const struct group_use *groups, const samepix_option *list, size_t count,
                       samepix_error *error);
/* Those that go first do. An option that takes no value may have "true" or "false". */
bool option_list_apply(const struct group_use *groups, void *settings, const samepix_option *list,
                       size_t count, samepix_error *error);

#endif
