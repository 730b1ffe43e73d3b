#include "dataset/containers/zip_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

static struct libarchive library;
static bool is_loaded;

static void load(void) {
#if defined(LINK_ALL) && defined(WITH_ZIP)
#define FIND_CALL(name) library.name = name;
    is_loaded = true;
#else
#define FIND_CALL(name) is_loaded = is_loaded && (*(void **)&library.name = dlsym(handle, #name));
    void *handle = dlopen(LIBARCHIVE_SONAME, RTLD_NOW | RTLD_LOCAL);
    is_loaded = handle;
#endif
    EACH_LIBARCHIVE_CALL(FIND_CALL)
    library.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

const struct libarchive *libarchive_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded ? &library : NULL;
}
