#include <signal.h>
#include <string.h>

#include "tools/common/command.h"

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit then fails the write, which cleans up and says why. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (const struct command *const *command = commands; argc > 1 && *command; command++)
        if (!strcmp(argv[1], (*command)->name))
            return (*command)->run(*command, argc - 1, argv + 1);
    return resize_command.run(&resize_command, argc, argv);
}
