#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/command.h"

/* A file that is opened later would take a closed descriptor's number, and with it the messages. Opened the
 * wrong way round, the stand-in fails as the closed one would. */
static bool fill_standard_descriptors(void) {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0 &&
            open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY) != number)
            return false;
    return true;
}

const samepix_parquet *command_parquet;

int command_main(int argc, char **argv, const samepix_parquet *parquet) {
    command_parquet = parquet;
    if (!fill_standard_descriptors())
        return EXIT_FAILED;
    /* A closed pipe or a file size limit then fails the write, which cleans up and says why. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (const struct command *const *command = commands; argc > 1 && *command; command++)
        if (!strcmp(argv[1], (*command)->name))
            return (*command)->run(*command, argc - 1, argv + 1);
    return resize_command.run(&resize_command, argc, argv);
}
