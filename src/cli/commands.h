#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

/* Every command, in the order of the help; NULL past the last. */
const struct command *command_at(int index);

#endif
