#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

/* Every command, in the order of the help; NULL past the last. */
const struct command *command_at(int index);

/* Visits each option that the command takes, once. `on_group` may be NULL. */
void for_each_option(const struct command *command, void (*on_group)(const struct option_group *group),
                     void (*on_option)(const struct option_spec *option));

#endif
