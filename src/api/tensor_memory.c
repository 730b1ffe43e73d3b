#include "api/tensor_memory.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/os.h"
#include "recipe/output.h"

/* What frameworks give their own tensors. */
enum { TENSOR_ALIGNMENT = 64 };
/* The allocator itself keeps smaller blocks. */
enum { LEAST_KEPT_BYTES = 8 << 20, MOST_KEPT_BYTES = 512 << 20 };

struct tensor_memory {
    int output;
    size_t capacity;
    uint8_t bytes[];
};

static _Atomic(struct tensor_memory *) kept[MAX_OUTPUTS];

static bool is_worth_keeping(size_t bytes) {
    return bytes >= LEAST_KEPT_BYTES && bytes <= MOST_KEPT_BYTES;
}

struct tensor_memory *tensor_memory_take(int output, size_t bytes, void **data) {
    struct tensor_memory *memory = bytes >= LEAST_KEPT_BYTES ? atomic_exchange(&kept[output], NULL) : NULL;
    /* The caller may hold on to its result, which must then waste little. */
    if (!memory || memory->capacity < bytes || memory->capacity - bytes > bytes / 2) {
        free(memory);
        /* An aligned allocator would leave slivers that keep the block from being used again. */
        if (!(memory = malloc(sizeof *memory + bytes + TENSOR_ALIGNMENT)))
            return NULL;
        os_prefer_huge_pages((uint8_t *)memory, bytes);
        *memory = (struct tensor_memory){output, bytes};
    }
    *data = memory->bytes + -(uintptr_t)memory->bytes % TENSOR_ALIGNMENT;
    return memory;
}

void tensor_memory_free(struct tensor_memory *memory) {
    if (memory && is_worth_keeping(memory->capacity)) {
        os_lend_pages(memory->bytes, memory->capacity);
        memory = atomic_exchange(&kept[memory->output], memory);
    }
    free(memory);
}

/* Before the library is unloaded. */
__attribute__((destructor)) static void free_kept(void) {
    for (int output = 0; output < MAX_OUTPUTS; output++)
        free(atomic_exchange(&kept[output], NULL));
}
