/* The command line, through getopt_long and a command's option tables. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recipe/options.h"
#include "tools/common/command.h"

enum { MAX_SPELLINGS = 512, MAX_NAME = 40, FIRST_CODE = 256 };

#define PASSED_ON SIZE_MAX

struct spelling {
    char name[MAX_NAME];
    const struct option_spec *option;
    size_t offset; /* or PASSED_ON */
    bool negated;
};

struct given {
    const struct spelling *spelling;
    const char *value;
};

struct parser {
    struct spelling spellings[MAX_SPELLINGS];
    struct option table[MAX_SPELLINGS + 1];
    char letters[2 * MAX_SPELLINGS + 2];
    int count, given_count;
    struct given given[];
};

static const struct option_spec help_option = {"help", 'h'}, version_option = {"version", 'V'};

static void add_spelling(struct parser *parser, const struct spelling *spelling) {
    for (int index = 0; index < parser->count; index++)
        if (!memcmp(parser->spellings[index].name, spelling->name, MAX_NAME))
            return;
    if (parser->count == MAX_SPELLINGS)
        abort();
    parser->spellings[parser->count] = *spelling;
    parser->table[parser->count] = (struct option){parser->spellings[parser->count].name,
                                                   spelling->option->is_like_value ? optional_argument
                                                   : spelling->option->value_name  ? required_argument
                                                                                   : no_argument,
                                                   NULL, FIRST_CODE + parser->count};
    parser->table[++parser->count] = (struct option){0};
}

/* Frameworks spell their arguments with underscores, so those work too. */
static void add_option(struct parser *parser, const struct option_spec *option, size_t offset) {
    for (int negated = 0; negated <= (option->kind == OPTION_SWITCH); negated++) {
        struct spelling spelling = {.option = option, .offset = offset, .negated = negated};
        char *own_name = negated ? stpcpy(spelling.name, "no-") : spelling.name;
        strncat(own_name, option->name, MAX_NAME - 4);
        add_spelling(parser, &spelling);
        for (char *dash = own_name; (dash = strchr(dash, '-'));)
            *dash = '_';
        add_spelling(parser, &spelling);
    }
    if (option->letter)
        strncat(parser->letters, (const char[]){option->letter, option->value_name ? ':' : '\0', '\0'}, 3);
}

static const struct spelling *spelling_for(const struct parser *parser, int code) {
    if (code >= FIRST_CODE)
        return &parser->spellings[code - FIRST_CODE];
    for (int index = 0; code && index < parser->count; index++)
        if (parser->spellings[index].option->letter == code)
            return &parser->spellings[index];
    return NULL;
}

static int report_unknown(const struct parser *parser, const struct command *command, const char *word) {
    const int length = (int)strcspn(word, "=");
    char typed[MAX_NAME + 2];
    snprintf(typed, sizeof typed, "%.*s", length - 2, word + 2);
    for (int index = 0; index < parser->count; index++)
        if (is_one_slip_apart(typed, parser->spellings[index].name))
            return report_usage("unknown option '%.*s'; did you mean --%s?", length, word,
                                parser->spellings[index].name);
    return report_usage("unknown option '%.*s'; 'samepix %s --help' lists them", length, word, command->name);
}

static int collect(struct parser *parser, const struct command *command, int argc, char **argv) {
    opterr = optind = 0;
    for (int code; (code = getopt_long(argc, argv, parser->letters, parser->table, NULL)) != -1;) {
        const struct spelling *spelling = spelling_for(parser, code == ':' || code == '?' ? optopt : code);
        if (!spelling)
            return report_unknown(parser, command,
                                  optopt ? (const char[]){'-', (char)optopt, '\0'} : argv[optind - 1]);
        if (code == '?' && spelling->option->kind == OPTION_SWITCH)
            return report_usage("--%s takes no value; write --%s or --no-%s", spelling->name,
                                spelling->option->name, spelling->option->name);
        if (code == ':' || code == '?')
            return report_usage("--%s %s", spelling->name, code == ':' ? "needs a value" : "takes no value");
        /* An abbreviation in a script would break when a later release adds an option. */
        const char *word = argv[optind - (optarg && optarg == argv[optind - 1] ? 2 : 1)];
        if (code >= FIRST_CODE && strcspn(word + 2, "=") != strlen(spelling->name))
            return report_usage("unknown option '%s'; did you mean --%s?", word, spelling->name);
        if (spelling->option == &help_option || spelling->option == &version_option) {
            spelling->option == &help_option ? print_help(command, code == 'h') : print_version();
            return finish_output(EXIT_DONE);
        }
        if (!optarg && spelling->option->is_like_value && optind < argc &&
            spelling->option->is_like_value(argv[optind]))
            optarg = argv[optind++];
        parser->given[parser->given_count++] = (struct given){spelling, optarg};
    }
    return KEEP_GOING;
}

static int apply(const struct parser *parser, void *settings, bool first_round) {
    const struct given *end = parser->given + parser->given_count;
    for (const struct given *given = parser->given; given < end; given++) {
        const struct option_spec *option = given->spelling->option;
        samepix_error error;
        bool wanted = option->goes_first == first_round && given->spelling->offset != PASSED_ON;
        for (const struct given *later = given + 1; later < end; later++) {
            const struct option_spec *other = later->spelling->option;
            if (!options_go_together(option, other, &error))
                return report_error(NULL, &error);
            wanted = wanted && !(option->goes_first && other == option);
        }
        if (wanted && !option_apply(option, given->spelling->negated, given->value,
                                    (char *)settings + given->spelling->offset, &error))
            return report_error(NULL, &error);
    }
    return KEEP_GOING;
}

static int pass_on(const struct parser *parser, struct operands *operands) {
    if (!(operands->options = calloc((size_t)parser->given_count + 1, sizeof *operands->options))) {
        report(NULL, "out of memory");
        return EXIT_FAILED;
    }
    for (const struct given *given = parser->given; given < parser->given + parser->given_count; given++)
        if (given->spelling->offset == PASSED_ON)
            operands->options[operands->option_count++] = (samepix_option){
                given->spelling->option->name, given->spelling->negated ? "false" : given->value};
    return KEEP_GOING;
}

int command_parse(const struct command *command, int argc, char **argv, void *settings,
                  struct operands *operands) {
    size_t most_options = 0;
    for (int index = 1; index < argc; index++)
        most_options += argv[index][0] != '-' ? 0 : argv[index][1] == '-' ? 1 : strlen(argv[index]);
    /* Most of it stays untouched, and each page would cost a fault. */
    struct parser *parser = malloc(sizeof *parser + most_options * sizeof *parser->given);
    *operands = (struct operands){0};
    if (!parser) {
        report(NULL, "out of memory");
        return EXIT_FAILED;
    }
    parser->count = parser->given_count = 0;
    memset(parser->letters, 0, sizeof parser->letters);
    parser->letters[0] = ':';
    for (const struct group_use *use = command->groups; use->group; use++)
        for (const struct option_spec *option = use->group->options; option->name; option++)
            add_option(parser, option, use->offset);
    for (const struct group_use *use = command->passed_on; use && use->group; use++)
        for (const struct option_spec *option = use->group->options; option->name; option++)
            add_option(parser, option, PASSED_ON);
    add_option(parser, &help_option, 0);
    add_option(parser, &version_option, 0);

    int status = collect(parser, command, argc, argv);
    *operands = (struct operands){argv + optind, argc - optind};
    if (status == KEEP_GOING)
        status = apply(parser, settings, true);
    if (status == KEEP_GOING)
        status = apply(parser, settings, false);
    if (status == KEEP_GOING && command->passed_on)
        status = pass_on(parser, operands);
    for (const struct group_use *use = command->groups; use->group; use++)
        if (use->group == &resampling_options)
            releases_take_installed(&((struct options *)((char *)settings + use->offset))->releases);
    free(parser);
    return status;
}
