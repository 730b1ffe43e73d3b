#include "tools/resize/endings.h"

#include <signal.h>

#include "base/common.h"

atomic_bool is_interrupted;
static atomic_int ending_signal;

static void note_signal(int number) {
    ending_signal = number;
    is_interrupted = true;
}

void endings_catch(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    struct sigaction before;
    for (size_t index = 0; index < COUNT_OF(endings); index++)
        if (!sigaction(endings[index], NULL, &before) && before.sa_handler != SIG_IGN)
            sigaction(endings[index], &action, NULL);
}

void endings_raise(void) {
    if (ending_signal)
        raise(ending_signal);
}
