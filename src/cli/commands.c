#include "cli/commands.h"

const struct command *command_at(int index) {
    static const struct command *const first[] = {&resize_command, NULL};
    static const struct command *const last[] = {&libraries_command, &completions_command, NULL};
    const struct command *const *const lists[] = {first, diagnostic_commands, operator_commands, last};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const struct command *const *command = lists[list]; *command; command++)
            if (!index--)
                return *command;
    return NULL;
}

static bool is_overridden(const struct command *command, const struct group_use *use,
                          const struct option_spec *option) {
    bool negated;
    for (const struct group_use *earlier = command->groups; earlier < use; earlier++)
        if (option_find(earlier->group, option->name, &negated))
            return true;
    return false;
}

void for_each_option(const struct command *command, void (*on_group)(const struct option_group *group),
                     void (*on_option)(const struct option_spec *option)) {
    for (const struct group_use *use = command->groups; use->group; use++) {
        if (on_group)
            on_group(use->group);
        for (const struct option_spec *option = use->group->options; option->name; option++)
            if (!is_overridden(command, use, option))
                on_option(option);
    }
}
