/* Loads and stores, with their checks and counts. */
#include "../memory.h"
#include "machine.h"

enum { BANKS = 32, BANK_BYTES = 4, SEVERAL_THREADS = MAX_THREADS_IN_BLOCK, THREAD_BITS = 11 };

struct access {
    struct machine *machine;
    const struct instruction *instruction;
    uint32_t bytes; /* of each lane */
    bool stores;
    /* The different words of shared memory that it asks of each bank. */
    uint8_t depths[BANKS];
    uint16_t words[BANKS][LANES];
};

static uint8_t *reach_global(const struct access *access, uint64_t address) {
    struct machine *machine = access->machine;
    const struct allocation *allocation = allocation_at(address, access->bytes);
    if (!allocation)
        machine_fault(machine, access->instruction, "an address outside GPU memory");
    struct sector *sector = &allocation->sectors[offset_of(address) / SECTOR_BYTES];
    if (sector->guarded >> address % SECTOR_BYTES & low_bits(access->bytes))
        machine_fault(machine, access->instruction, "a guard is touched");
    uint32_t *user = access->stores ? &sector->last_writer : &sector->last_reader;
    if (*user != machine->block_serial)
        *(access->stores ? &machine->counts.bytes_written : &machine->counts.bytes_read) += SECTOR_BYTES;
    *user = machine->block_serial;
    return allocation->bytes + offset_of(address);
}

static void ask_bank(struct access *access, uint16_t word) {
    uint8_t *depth = &access->depths[word % BANKS];
    for (int index = 0; index < *depth; index++)
        if (access->words[word % BANKS][index] == word)
            return;
    access->words[word % BANKS][(*depth)++] = word;
}

/* Between two barriers, a byte that one thread writes is that thread's alone. */
static uint8_t *reach_shared(struct access *access, uint64_t offset, uint64_t thread) {
    struct machine *machine = access->machine;
    if (offset + access->bytes > machine->program->shared_bytes)
        machine_fault(machine, access->instruction, "an address outside shared memory");
    const uint64_t now = (machine->barriers + 1) << THREAD_BITS, user = now + thread;
    for (struct shared_use *use = &machine->uses[offset]; use < &machine->uses[offset + access->bytes];
         use++) {
        const bool read_by_another = use->reader >= now && use->reader != user;
        if ((use->writer >= now && use->writer != user) || (access->stores && read_by_another))
            machine_fault(machine, access->instruction, "a race in shared memory");
        if (access->stores)
            use->writer = user;
        else
            use->reader = read_by_another ? now + SEVERAL_THREADS : user;
    }
    for (uint64_t at = offset; at < offset + access->bytes; at += BANK_BYTES)
        ask_bank(access, (uint16_t)(at / BANK_BYTES));
    return machine->shared + offset;
}

static uint8_t *reach(struct access *access, uint64_t address, uint64_t thread) {
    const struct instruction *instruction = access->instruction;
    if (address & (access->bytes - 1))
        machine_fault(access->machine, instruction, "a misaligned address");
    if (address >= GLOBAL_WINDOW || address < PARAMETER_WINDOW || HAS(instruction, global))
        return reach_global(access, address);
    if (address >= SHARED_WINDOW)
        return reach_shared(access, address - SHARED_WINDOW, thread);
    if (access->stores ||
        address - PARAMETER_WINDOW + access->bytes > access->machine->program->parameter_bytes)
        machine_fault(access->machine, instruction, "a bad use of a parameter");
    return (uint8_t *)access->machine->parameters + (address - PARAMETER_WINDOW);
}

/* Constant sizes keep these inline. Like a GPU, the host must be little-endian. */
static void copy_value(void *target, const void *source, uint32_t size) {
    switch (size) {
    case 1: memcpy(target, source, 1); break;
    case 2: memcpy(target, source, 2); break;
    case 4: memcpy(target, source, 4); break;
    default: memcpy(target, source, 8);
    }
}

static bool is_uniform(const uint64_t *values) {
    uint64_t differences = 0;
    EACH_LANE
    differences |= values[lane] ^ values[0];
    return !differences;
}

void execute_access(struct machine *machine, const struct instruction *instruction, lanes *registers,
                    uint32_t mask) {
    const uint32_t size = instruction->type.bits / 8U, count = instruction->operand_count;
    const uint64_t window = window_of(instruction), *addresses = registers[instruction->address];
    const uint64_t address_bits = low_bits(HAS(instruction, shared) ? 32 : 64);
    struct access access;
    access.machine = machine;
    access.instruction = instruction;
    access.bytes = size * count;
    access.stores = instruction->opcode == OP_st;
    memset(access.depths, 0, sizeof access.depths);

    /* Most loads from outside shared memory are the same for the whole warp, and need checking only once. */
    const bool broadcasts = !access.stores && mask == ALL_LANES &&
                            (HAS(instruction, global) || HAS(instruction, param)) && is_uniform(addresses);
    for (uint32_t rest = broadcasts ? 1 : mask; rest; rest &= rest - 1) {
        const int lane = __builtin_ctz(rest);
        const uint64_t address = ((addresses[lane] + instruction->offset) & address_bits) + window;
        uint8_t *at = reach(&access, address, registers[REGISTER_THREAD][lane]);
        for (uint32_t part = 0; part < count; part++, at += size) {
            uint64_t *value = &registers[instruction->operands[part]][lane], loaded = 0;
            if (access.stores) {
                copy_value(at, value, size);
            } else {
                copy_value(&loaded, at, size);
                *value = extend(loaded, instruction->type);
            }
        }
    }
    for (uint32_t part = 0; broadcasts && part < count; part++) {
        const uint64_t value = registers[instruction->operands[part]][0];
        EACH_LANE
        registers[instruction->operands[part]][lane] = value;
    }
    uint8_t cycles = 0;
    for (int bank = 0; bank < BANKS; bank++)
        cycles = MAX(cycles, access.depths[bank]);
    machine->counts.shared_cycles += cycles;
}
