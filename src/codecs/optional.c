#include "codecs/optional.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CALLS = 64, LOADED = -1 };

/* Only a library that is not installed is unavailable. Any other cause may pass. */
static bool fail_to_open(samepix_error *error) {
    const char *cause = dlerror();
    return fail(error, strstr(cause, strerror(ENOENT)) ? SAMEPIX_UNAVAILABLE : SAMEPIX_IO_ERROR,
                "cannot load a library that this needs: %s", cause);
}

/* No lock is taken, since fork() could leave it held. `state` names the process that is filling `calls`, so a
 * child can tell that it must take over. */
static void publish(void *calls, const void *found, size_t size, atomic_int *state) {
    const int process = getpid();
    for (int seen; (seen = *state) != LOADED; sched_yield())
        if (seen != process && atomic_compare_exchange_strong(state, &seen, process)) {
            memcpy(calls, found, size);
            *state = LOADED;
            return;
        }
}

bool library_load(const char *soname, const char *const *names, void *calls, atomic_int *state,
                  samepix_error *error) {
    if (*state == LOADED)
        return true;
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL), *found[MOST_CALLS];
    if (!library)
        return fail_to_open(error);
    size_t count = 0;
    for (; names[count]; count++) {
        assert(count < MOST_CALLS);
        if (!(found[count] = dlsym(library, names[count]))) {
            dlclose(library);
            return fail(error, SAMEPIX_UNAVAILABLE, "%s is too old: it lacks %s", soname, names[count]);
        }
    }
    publish(calls, found, count * sizeof *found, state);
    return true;
}
