/* What every command shares: its description, its parsing, its messages and its exit statuses. */
#ifndef TOOLS_COMMON_COMMAND_H
#define TOOLS_COMMON_COMMAND_H

#include "base/buffer.h"
#include "base/option.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_SKIPPED };

struct command {
    const char *name;
    const char *summary;
    const char *examples;           /* lines that open --help */
    const char *usage;              /* what follows the command's name */
    const struct group_use *groups; /* ends with a NULL group */
    const struct group_use
        *passed_on; /* the same, for options that the library takes as they are; may be NULL */
    /* argv[0] is the command's name. */
    int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command resize_command, compare_command, identify_command, explain_command, check_command,
    grad_command, roi_align_command, conv_transpose_command, libraries_command, completions_command;
/* In the order of the help, with the default one first. Ends with NULL. */
extern const struct command *const commands[];

/* All of the program. The Python package runs it in its own process, to lend it pyarrow. */
int command_main(int argc, char **argv, const samepix_parquet *parquet);
extern const samepix_parquet *command_parquet;

/* Visits each option that the command takes, once. `on_group` may be NULL. */
void for_each_option(const struct command *command, void (*on_group)(const struct option_group *group),
                     void (*on_option)(const struct option_spec *option));

struct operands {
    char **at;
    int count;
    samepix_option *options; /* those that are passed on, if the command has any; it frees them */
    size_t option_count;
};

enum { KEEP_GOING = -1 };
/* Fills `settings`, which hold their defaults. Returns KEEP_GOING, or the exit status after --help, --version
 * or a usage error. If two groups have an option of one name, the first group's is used. */
int command_parse(const struct command *command, int argc, char **argv, void *settings,
                  struct operands *operands);

/* The brief one has the command's own options, and the most used of the library's. */
void print_help(const struct command *command, bool is_brief);
void print_version(void);

/* One line on standard error, "samepix: FILE: text", with control characters escaped. `file` may be NULL. */
void report(const char *file, const char *format, ...) PRINTF_LIKE(2);
/* These two report and return the exit status. */
int report_error(const char *file, const samepix_error *error);
int report_usage(const char *format, ...) PRINTF_LIKE(1);

/* Flushes standard output. Returns `status`, or reports that the output was lost and returns EXIT_FAILED. */
int finish_output(int status);

#endif
