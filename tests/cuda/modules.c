/* The driver's calls on modules. A kernel is parsed when it first runs. */
#include <pthread.h>
#include <stdio.h>

#include "calls.h"
#include "ptx/program.h"

struct CUfunc_st {
    char name[64];
    const char *entry;
    struct program *program;
    struct CUfunc_st *next;
};

struct CUmod_st {
    char *ptx;
    CUfunction functions;
};

struct fat_binary_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void plant_fault(char *ptx) {
    const char *edit = getenv("EMULATOR_REPLACE");
    if (!edit)
        return;
    const size_t length = strcspn(edit, "/");
    REQUIRE(length && edit[length] && strlen(edit + length + 1) <= length);
    const char *end = ptx + strlen(ptx), *replacement = edit + length + 1;
    for (char *at = ptx; (at = memmem(at, (size_t)(end - at), edit, length)); at += length)
        memcpy(memset(at, ' ', length), replacement, strnlen(replacement, length));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    static const char mark[] = ".address_size 64";
    const struct fat_binary_header *header = image;
    ENTER();
    REQUIRE((uintptr_t)image % 8 == 0 && header->magic == 0xba55ed50);
    if (driver_version() < CUDA_VERSION)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    const char *body = (const char *)image + header->header_bytes;
    const char *ptx = memmem(body, header->body_bytes, mark, strlen(mark));
    REQUIRE(ptx);
    *module = emulator_allocate(1, sizeof **module);
    REQUIRE(((*module)->ptx = strndup(ptx, header->body_bytes - (size_t)(ptx - body))));
    plant_fault((*module)->ptx);
    live_objects++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    REQUIRE(has_context());
    for (CUfunction next = NULL; module->functions; module->functions = next) {
        next = module->functions->next;
        program_free(module->functions->program);
        free(module->functions);
    }
    free(module->ptx);
    free(module);
    live_objects--;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule module, const char *name) {
    ENTER();
    char heading[96];
    snprintf(heading, sizeof heading, ".entry %s(", name);
    const char *entry = strstr(module->ptx, heading);
    if (!entry)
        return CUDA_ERROR_NOT_FOUND;
    pthread_mutex_lock(&lock);
    CUfunction *link = &module->functions;
    while (*link && (*link)->entry != entry)
        link = &(*link)->next;
    if (!*link) {
        *link = emulator_allocate(1, sizeof **link);
        (*link)->entry = entry;
        snprintf((*link)->name, sizeof(*link)->name, "%s", name);
    }
    *found = *link;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

const char *function_name(CUfunction function) {
    return function->name;
}

const struct program *function_program(CUfunction function) {
    pthread_mutex_lock(&lock);
    if (!function->program)
        function->program = program_parse(function->entry);
    pthread_mutex_unlock(&lock);
    return function->program;
}
