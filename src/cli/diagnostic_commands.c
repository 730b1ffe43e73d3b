#include "cli/command.h"

const struct command *const diagnostic_commands[] = {NULL};
