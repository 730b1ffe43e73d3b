#include "cli/operator.h"

const struct command *const operator_commands[] = {&grad_command, &roi_align_command, &conv_transpose_command,
                                                   NULL};
