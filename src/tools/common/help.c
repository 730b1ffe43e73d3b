/* --help and --version. */
#include <stdio.h>
#include <string.h>

#include "codecs/codec.h"
#include "dataset/containers/optional.h"
#include "engine/dialects/dialect.h"
#include "engine/plan/device.h"
#include "entry.h"
#include "tools/common/command.h"

enum { HELP_COLUMN = 32, LINE_WIDTH = 100 };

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

void print_help(const struct command *command) {
    const bool is_default = command == &resize_command;
    printf("Examples:\n%s\nUsage: samepix %s%s%s %s\n%s.\n", command->examples, is_default ? "[" : "",
           command->name, is_default ? "]" : "", command->usage, command->summary);
    for_each_option(command, print_title, print_option);
    if (is_default)
        puts("\nOther commands, each with its own --help:");
    for (int index = 1; is_default && commands[index]; index++)
        print_wrapped(commands[index]->summary, printf("  %s", commands[index]->name));
    puts("\n-h, --help shows this and -V, --version the build. 'man samepix' has the details.");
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
