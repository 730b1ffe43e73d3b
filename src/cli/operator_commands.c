#include "cli/command.h"

const struct command *const operator_commands[] = {NULL};
