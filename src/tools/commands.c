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

static bool is_overridden(const struct group_use *groups, const struct group_use *use,
                          const struct option_spec *option) {
    bool negated;
    for (const struct group_use *earlier = groups; earlier < use; earlier++)
        if (option_find(earlier->group, option->name, &negated))
            return true;
    return false;
}

static void visit_groups(const struct group_use *groups, void (*on_group)(const struct option_group *group),
                         void (*on_option)(const struct option_spec *option)) {
    for (const struct group_use *use = groups; use && use->group; use++) {
        if (on_group)
            on_group(use->group);
        for (const struct option_spec *option = use->group->options; option->name; option++)
            if (!is_overridden(groups, use, option))
                on_option(option);
    }
}

void for_each_option(const struct command *command, void (*on_group)(const struct option_group *group),
                     void (*on_option)(const struct option_spec *option)) {
    visit_groups(command->groups, on_group, on_option);
    visit_groups(command->passed_on, on_group, on_option);
}
