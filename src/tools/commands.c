#include "tools/common/command.h"

const struct command *const commands[] = {
    &resize_command,
    &compare_command,
    &identify_command,
    &explain_command,
    &check_command,
    &grad_command,
    &roi_align_command,
    &conv_transpose_command,
    &libraries_command,
    &completions_command,
    NULL,
};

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
