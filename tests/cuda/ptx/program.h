/* A kernel's PTX, parsed. Only the forms that nvcc emits for samepix are known, and any other aborts. */
#ifndef TESTS_CUDA_PTX_PROGRAM_H
#define TESTS_CUDA_PTX_PROGRAM_H

#include "../emulator.h"

// clang-format off
#define OPCODES(X) \
    X(ld) X(st) X(bra) X(bar) X(ret) X(mov) X(cvta) X(cvt) X(setp) X(selp) \
    X(add) X(sub) X(mul) X(mad) X(fma) X(div) X(rem) X(rcp) X(abs) X(neg) X(min) X(max) \
    X(and) X(or) X(xor) X(not) X(shl) X(shr) X(bfe) X(bfi) X(prmt) X(dp4a) X(dp2a)

/* The words between an opcode's dots, other than types. */
#define MODIFIERS(X) \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(nan) X(num) \
    X(lo) X(hi) X(wide) X(rn) X(rni) X(rzi) X(rmi) X(rpi) \
    X(global) X(shared) X(param) X(to) X(nc) X(v2) X(v4) X(uni) X(sync)
// clang-format on

#define OPCODE_ID(name) OP_##name,
enum opcode { OPCODES(OPCODE_ID) OPCODE_COUNT };
#define MODIFIER_ID(name) MODIFIER_##name,
enum modifier { MODIFIERS(MODIFIER_ID) MODIFIER_COUNT };
#define HAS(instruction, name) ((instruction)->modifiers >> MODIFIER_##name & 1)

struct type {
    char kind; /* b, u, s, f, or p for a predicate */
    uint8_t bits;
};

enum { MAX_OPERANDS = 5, MAX_PARAMETERS = 4 };

/* Every operand is a register. The first few are these, and each constant has one of its own. */
enum { REGISTER_NONE, REGISTER_THREAD, REGISTER_BLOCK, FIRST_DECLARED_REGISTER };

struct instruction {
    enum opcode opcode;
    uint64_t modifiers;
    struct type type, source_type; /* the first and the last that it names */
    uint32_t guard;
    bool guard_is_negated;
    /* Those in braces are listed one by one. The one in square brackets is `address`. */
    uint32_t operands[MAX_OPERANDS], operand_count;
    bool has_vector_result;
    uint32_t address;
    uint64_t offset; /* from `address`; or a branch's target */
    const char *text;
};

struct constant {
    uint64_t value;
    uint32_t place; /* its register */
};

struct program {
    struct instruction *code;
    struct constant *constants;
    uint32_t length, constant_count, register_count;
    struct {
        size_t offset, bytes;
    } parameters[MAX_PARAMETERS];
    uint32_t parameter_count, most_threads;
    size_t parameter_bytes, shared_bytes;
    bool has_barrier;
    char *text;
};

/* `entry` points at a kernel's ".entry". */
struct program *program_parse(const char *entry);
void program_free(struct program *program); /* accepts NULL */

#endif
