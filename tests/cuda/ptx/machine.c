/* Blocks, warps and branches. Where a warp's threads part, those furthest back in the code run first, until
 * they catch up with the others. */
#include "machine.h"

#include <stdatomic.h>

struct warp {
    lanes *registers;
    uint32_t positions[LANES];
    uint32_t running, waiting; /* at a barrier */
};

static atomic_uint blocks_run;

void machine_fault(const struct machine *machine, const struct instruction *instruction, const char *what) {
    emulator_abort("%s in %s, at: %s", what, machine->kernel_name, instruction->text);
}

static uint32_t guarded_lanes(const struct instruction *instruction, lanes *registers, uint32_t mask) {
    if (!instruction->guard)
        return mask;
    uint32_t set = 0;
    EACH_LANE
    set |= (uint32_t)(registers[instruction->guard][lane] & 1) << lane;
    return mask & (instruction->guard_is_negated ? ~set : set);
}

static void move_lanes(struct warp *warp, uint32_t mask, uint32_t position) {
    for (; mask; mask &= mask - 1)
        warp->positions[__builtin_ctz(mask)] = position;
}

/* Runs the lanes of `mask` from `position` until they part, stop or reach `limit`. */
static void run_together(struct machine *machine, struct warp *warp, uint32_t mask, uint32_t position,
                         uint32_t limit) {
    while (mask && position < limit) {
        REQUIRE(position < machine->program->length);
        const struct instruction *instruction = &machine->program->code[position++];
        const uint32_t active = guarded_lanes(instruction, warp->registers, mask);
        machine->counts.instructions++;
        if (!active)
            continue;
        switch (instruction->opcode) {
        case OP_ld:
        case OP_st: execute_access(machine, instruction, warp->registers, active); break;
        case OP_bra:
            if (active != mask) {
                move_lanes(warp, active, (uint32_t)instruction->offset);
                move_lanes(warp, mask & ~active, position);
                return;
            }
            position = (uint32_t)instruction->offset;
            break;
        case OP_bar:
        case OP_ret:
            move_lanes(warp, active, position);
            warp->waiting |= instruction->opcode == OP_bar ? active : 0;
            warp->running &= ~active;
            mask &= ~active;
            break;
        default: execute_arithmetic(instruction, warp->registers, active);
        }
    }
    move_lanes(warp, mask, position);
}

static void run_to_barrier(struct machine *machine, struct warp *warp) {
    while (warp->running) {
        uint32_t position = UINT32_MAX, limit = UINT32_MAX, mask = 0;
        EACH_LANE
        if (warp->running >> lane & 1)
            position = MIN(position, warp->positions[lane]);
        EACH_LANE {
            if (warp->running >> lane & 1 && warp->positions[lane] == position)
                mask |= 1U << lane;
            else if (warp->running >> lane & 1)
                limit = MIN(limit, warp->positions[lane]);
        }
        run_together(machine, warp, mask, position, limit);
    }
}

/* Returns false if all the threads have ended. If any waits, all must, and at the same barrier. */
static bool pass_barrier(struct machine *machine, struct warp *warps, uint32_t count) {
    const struct warp *first = warps;
    machine->barriers++;
    while (first < warps + count && !first->waiting)
        first++;
    if (first == warps + count)
        return false;
    const uint32_t position = first->positions[__builtin_ctz(first->waiting)];
    for (struct warp *warp = warps; warp < warps + count; warp++) {
        EACH_LANE
        if (warp->positions[lane] != position)
            machine_fault(machine, &machine->program->code[position - 1], "a barrier that some threads miss");
        warp->running = ALL_LANES;
        warp->waiting = 0;
    }
    return true;
}

static void run_block(struct machine *machine, uint32_t block, uint32_t count, bool backwards) {
    const struct program *program = machine->program;
    struct warp warps[MAX_THREADS_IN_BLOCK / LANES];
    machine->block_serial = ++blocks_run;
    memset(machine->shared, RUBBISH, program->shared_bytes);
    for (uint32_t index = 0; index < count; index++)
        warps[index] = (struct warp){machine->registers +
                                         (program->has_barrier ? (size_t)index * program->register_count : 0),
                                     .running = ALL_LANES};
    do {
        for (uint32_t turn = 0; turn < count; turn++) {
            const uint32_t index = backwards ? count - 1 - turn : turn;
            EACH_LANE {
                warps[index].registers[REGISTER_THREAD][lane] = index * LANES + lane;
                warps[index].registers[REGISTER_BLOCK][lane] = block;
            }
            run_to_barrier(machine, &warps[index]);
        }
    } while (pass_barrier(machine, warps, count));
}

void machine_run(struct machine *machine, uint32_t blocks, uint32_t threads) {
    const struct program *program = machine->program;
    REQUIRE(threads % LANES == 0 && threads <= MIN(program->most_threads, MAX_THREADS_IN_BLOCK));
    REQUIRE(program->shared_bytes <= MAX_SHARED_BYTES);
    /* With no barrier each warp ends before the next starts, so one set of registers serves all. */
    const size_t sets = program->has_barrier ? threads / LANES : 1;
    if (machine->register_capacity < sets * program->register_count) {
        free(machine->registers);
        machine->register_capacity = sets * program->register_count;
        machine->registers = emulator_allocate(machine->register_capacity, sizeof(lanes));
    }
    for (size_t set = 0; set < sets; set++)
        for (const struct constant *at = program->constants;
             at < program->constants + program->constant_count; at++)
            EACH_LANE
    machine->registers[set * program->register_count + at->place][lane] = at->value;

    const bool backwards = emulator_setting("EMULATOR_BACKWARDS", 0);
    machine->counts = (struct counts){0};
    for (uint32_t turn = 0; turn < blocks; turn++)
        run_block(machine, backwards ? blocks - 1 - turn : turn, threads / LANES, backwards);
}
