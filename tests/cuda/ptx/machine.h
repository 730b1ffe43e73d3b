/* Runs a program as a GPU does: a warp's 32 threads take each instruction together. */
#ifndef TESTS_CUDA_PTX_MACHINE_H
#define TESTS_CUDA_PTX_MACHINE_H

#include "program.h"

enum { LANES = 32, MAX_THREADS_IN_BLOCK = 1024, MAX_SHARED_BYTES = 48 << 10 };
#define ALL_LANES UINT32_MAX
#define EACH_LANE for (uint32_t lane = 0; lane < LANES; lane++)

/* A register of each thread. Bits above those of its type may hold anything. */
typedef uint64_t lanes[LANES];

struct counts {
    uint64_t instructions; /* of warps */
    /* In whole sectors, once for each block that touches them. */
    uint64_t bytes_read, bytes_written;
    uint64_t shared_cycles; /* an access takes as many as it has words in its busiest bank */
};

/* Who last used a byte of shared memory: a thread, and how many barriers there had been. */
struct shared_use {
    uint64_t reader, writer;
};

/* All zeros is a new one. It keeps its memory from one launch to the next. */
struct machine {
    const char *kernel_name;
    const struct program *program;
    const uint8_t *parameters;
    uint32_t block_serial;
    uint64_t barriers;
    struct counts counts;
    lanes *registers;
    size_t register_capacity;
    uint8_t shared[MAX_SHARED_BYTES];
    struct shared_use uses[MAX_SHARED_BYTES];
};

/* Sets `counts`, given the first three fields. */
void machine_run(struct machine *machine, uint32_t blocks, uint32_t threads);
_Noreturn void machine_fault(const struct machine *machine, const struct instruction *instruction,
                             const char *what);

/* Each carries out an instruction in the lanes of `mask`. */
void execute_arithmetic(const struct instruction *instruction, lanes *registers, uint32_t mask);
void execute_access(struct machine *machine, const struct instruction *instruction, lanes *registers,
                    uint32_t mask);

static inline uint64_t low_bits(uint64_t bits) {
    return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

/* The value as `type` reads it, widened to 64 bits. */
static inline uint64_t extend(uint64_t value, struct type type) {
    const uint64_t sign = (uint64_t)(type.kind == 's') << (type.bits - 1);
    return ((value & low_bits(type.bits)) ^ sign) - sign;
}

/* What cvta adds to an address in each space. Global addresses are generic ones as they are. */
#define SHARED_WINDOW (UINT64_C(1) << 59)
#define PARAMETER_WINDOW (UINT64_C(1) << 58)
static inline uint64_t window_of(const struct instruction *instruction) {
    return HAS(instruction, shared) ? SHARED_WINDOW : HAS(instruction, param) ? PARAMETER_WINDOW : 0;
}

#endif
