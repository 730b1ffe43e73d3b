/* samepix completions: scripts for bash, zsh and fish, made from the option tables. */
#include <stdio.h>
#include <string.h>

#include "tools/common/command.h"

struct words {
    char text[256];
};

static struct words choices_of(const struct option_spec *option) {
    struct words words = {""};
    if (option->choices)
        name_list(option->choices, " ", words.text, sizeof words.text);
    return words;
}

/* Goes inside single quotes, so a quote is closed, escaped and reopened. */
static void print_quoted(const char *text, const char *needs_backslash) {
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(needs_backslash, *text) ? "\\" : "", *text);
}

static void print_command_names(int first) {
    for (int index = first; commands[index]; index++)
        printf("%s%s", index > first ? " " : "", commands[index]->name);
}

/* The default command comes last, since it takes every other first word. */
static void print_cases(void (*print_body)(const struct command *command)) {
    for (int index = 1; commands[index - 1]; index++) {
        const struct command *command = commands[index];
        printf("    %s)\n", command ? command->name : "*");
        print_body(command ? command : commands[0]);
        puts("        ;;");
    }
    puts("    esac");
}

static void print_bash_names(const struct option_spec *option) {
    printf(option->kind == OPTION_SWITCH ? " --%1$s --no-%1$s" : " --%1$s", option->name);
}

static void print_bash_choices(const struct option_spec *option) {
    if (!option->choices)
        return;
    printf("        --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    printf(") words='%s' ;;\n", choices_of(option).text);
}

static void print_bash_body(const struct command *command) {
    printf("        [[ $word == -* ]] && words='--help");
    for_each_option(command, NULL, print_bash_names);
    puts("'\n        case $before in");
    for_each_option(command, NULL, print_bash_choices);
    puts("        esac");
}

static void print_bash(void) {
    printf("_samepix() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
           "    [[ $word == = ]] && word=\n"
           "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    ((COMP_CWORD == 1)) && words='");
    print_command_names(0);
    puts("'\n    case ${COMP_WORDS[1]} in");
    print_cases(print_bash_body);
    puts("    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "    ((COMP_CWORD == 1)) && mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- \"$word\")\n"
         "    return 0\n"
         "}\n"
         "complete -o default -o filenames -F _samepix samepix");
}

static void print_zsh_form(const struct option_spec *option, const char *dashes, const char *name,
                           const char *joiner) {
    printf("            '%s%s%s[", dashes, name, option->value_name ? joiner : "");
    print_quoted(option->help, "[]\\:");
    if (option->choices)
        printf("]:value:(%s)' \\\n", choices_of(option).text);
    else
        printf("]%s' \\\n", option->value_name ? ":value:_files" : "");
}

static void print_zsh_option(const struct option_spec *option) {
    print_zsh_form(option, "--", option->name, "=");
    if (option->kind == OPTION_SWITCH)
        print_zsh_form(option, "--no-", option->name, "=");
    if (option->letter)
        print_zsh_form(option, "-", (const char[]){option->letter, '\0'}, "+");
}

static void print_zsh_body(const struct command *command) {
    puts("        _arguments -s -S \\");
    for_each_option(command, NULL, print_zsh_option);
    puts("            '--help[show the options]' '*:file:_files'");
}

static void print_zsh(void) {
    printf("#compdef samepix\n((CURRENT == 2)) && compadd -- ");
    print_command_names(0);
    puts("\n    case $words[2] in");
    print_cases(print_zsh_body);
}

static void print_fish_option(const struct option_spec *option) {
    for (int negated = 0; negated <= (option->kind == OPTION_SWITCH); negated++) {
        printf("complete -c samepix -n $when -l %s%s", negated ? "no-" : "", option->name);
        if (option->letter && !negated)
            printf(" -s %c", option->letter);
        if (option->choices)
            printf(" -x -a '%s'", choices_of(option).text);
        printf("%s -d '", option->value_name && !option->choices ? " -r" : "");
        print_quoted(option->help, "\\");
        puts("'");
    }
}

static void print_fish(void) {
    puts("complete -c samepix -s h -l help -d 'show the options'");
    for (int index = 0; commands[index]; index++) {
        const struct command *command = commands[index];
        printf("complete -c samepix -n __fish_is_first_arg -a %s -d '", command->name);
        print_quoted(command->summary, "\\");
        printf("'\nset -l when '%s__fish_seen_subcommand_from %s", index ? "" : "not ",
               index ? command->name : "");
        if (!index)
            print_command_names(1);
        puts("'");
        for_each_option(command, NULL, print_fish_option);
    }
}

static int run(const struct command *command, int argc, char **argv) {
    static const struct name shells[] = {{"bash", 0}, {"zsh", 1}, {"fish", 2}, {NULL, 0}};
    static void (*const printers[])(void) = {print_bash, print_zsh, print_fish};
    struct operands operands;
    int shell, status = command_parse(command, argc, argv, NULL, &operands);
    if (status != KEEP_GOING)
        return status;
    if (operands.count != 1 || !name_find(shells, operands.at[0], &shell))
        return report_usage("completions takes one of bash, zsh and fish");
    printers[shell]();
    return finish_output(EXIT_DONE);
}

const struct command completions_command = {
    .name = "completions",
    .summary = "Print the completions for a shell",
    .examples = "  source <(samepix completions bash)\n  samepix completions fish | source\n",
    .usage = "bash|zsh|fish",
    .groups = (const struct group_use[]){{0}},
    .run = run,
};
