#include "codecs/optional.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool find_calls(const char *soname, const char *const *names, void *calls, samepix_error *error) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    for (size_t index = 0; library && names[index]; index++) {
        void *address = dlsym(library, names[index]);
        if (!address) {
            dlclose(library);
            return fail(error, SAMEPIX_UNAVAILABLE, "%s is too old: it lacks %s", soname, names[index]);
        }
        memcpy((char *)calls + index * sizeof address, &address, sizeof address);
    }
    return library || fail(error, SAMEPIX_IO_ERROR, "cannot load a library that this needs: %s", dlerror());
}

/* A failure is not remembered, since it may come from a passing lack of memory or descriptors. */
bool library_load(const char *soname, const char *const *names, void *calls, atomic_bool *is_loaded,
                  samepix_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (atomic_load(is_loaded))
        return true;
    pthread_mutex_lock(&lock);
    const bool loaded = atomic_load(is_loaded) || find_calls(soname, names, calls, error);
    atomic_store(is_loaded, loaded);
    pthread_mutex_unlock(&lock);
    return loaded;
}
