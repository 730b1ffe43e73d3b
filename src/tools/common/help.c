/* --help and --version. */
#include <stdio.h>
#include <string.h>

#include "codecs/codec.h"
#include "dataset/containers/optional.h"
#include "dataset/options.h"
#include "engine/dialects/dialect.h"
#include "engine/plan/device.h"
#include "entry.h"
#include "tools/common/command.h"

enum { HELP_COLUMN = 32, LINE_WIDTH = 100, BRIEF_COMMANDS = 4 };

static void print_wrapped(const char *text, int column) {
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const struct option_spec *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s%s%s%s", option->kind == OPTION_SWITCH ? "[no-]" : "", option->name,
                     option->value_name ? " " : "", option->value_name ? option->value_name : "");
    char choices[256] = "", text[512];
    if (option->choices)
        name_list(option->choices, ", ", choices, sizeof choices);
    snprintf(text, sizeof text, "%s%s%s", option->help, *choices ? ": " : "", choices);
    print_wrapped(text, column);
}

static void print_title(const struct option_group *group) {
    printf("\n%s:\n", group->title);
}

static bool is_of_library(const struct option_spec *option) {
    bool negated;
    size_t offset;
    return option_find_among(job_groups, option->name, &negated, &offset) == option;
}

/* Long lists of choices are left to --help. */
static void print_if_common(const struct option_spec *option) {
    static const char *const common[] = {"format", "like",       "mode",   "size",      "short",
                                         "long",   "fit",        "crop",   "preset",    "model",
                                         "labels", "shard-size", "resume", "overwrite", "dry-run"};
    struct option_spec brief = *option;
    bool is_shown = !is_of_library(option);
    for (size_t index = 0; index < COUNT_OF(common); index++)
        is_shown |= !strcmp(common[index], option->name);
    char choices[256] = "";
    if (option->choices)
        name_list(option->choices, ", ", choices, sizeof choices);
    brief.choices = strlen(choices) > LINE_WIDTH ? NULL : option->choices;
    if (is_shown)
        print_option(&brief);
}

void print_help(const struct command *command, bool is_brief) {
    const bool is_default = command == &resize_command;
    printf("Examples:\n%s\nUsage: samepix %s%s%s %s\n%s.\n%s", command->examples, is_default ? "[" : "",
           command->name, is_default ? "]" : "", command->usage, command->summary, is_brief ? "\n" : "");
    for_each_option(command, is_brief ? NULL : print_title, is_brief ? print_if_common : print_option);
    if (is_default)
        puts("\nOther commands, each with its own --help:");
    for (int index = 1; is_default && commands[index] && (!is_brief || index <= BRIEF_COMMANDS); index++)
        print_wrapped(commands[index]->summary, printf("  %s", commands[index]->name));
    puts(is_brief
             ? "\n--help shows all options and commands, and -V the build. 'man samepix' has the details."
             : "\n-h shows less, and -V, --version the build. 'man samepix' has the details.");
}

void print_version(void) {
    printf("samepix %s\ncodecs: %s\narchives: %s\nCPU levels:", samepix_version(),
           codecs_describe_libraries().text, containers_describe_libraries().text);
    for (const struct name *level = isa_names; level->text; level++)
        if (isa_available((samepix_isa)level->value))
            printf(" %s", level->text);
    printf("\nCUDA: %s\nreproduces:", cuda_build_description() ? cuda_build_description() : "not built in");
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        printf("%s %s %s", dialect == dialects ? "" : ",", name_of(library_names, (int)(*dialect)->library),
               (*dialect)->version);
    putchar('\n');
}
