#include "tables.h"

#include <assert.h>

static void point_at(struct route_step *step, const void *field, size_t offset) {
    assert(step->table_count < MAX_STEP_TABLES);
    step->tables[step->table_count].field = (size_t)((const uint8_t *)field - (const uint8_t *)&step->step);
    step->tables[step->table_count++].offset = offset;
}

void *tables_add(struct buffer *tables, struct route_step *step, const void *field, size_t bytes,
                 samepix_error *error) {
    const size_t offset = tables->size, room = ROUND_UP(bytes, WIDE_BYTES);
    if (!buffer_reserve(tables, offset + room, error))
        return NULL;
    tables->size += room;
    point_at(step, field, offset);
    return memset(tables->data + offset, 0, room);
}

bool tables_add_copy(struct buffer *tables, struct route_step *step, void *field, const void *table,
                     size_t bytes, samepix_error *error) {
    memset(field, 0, sizeof table);
    if (!table || !bytes)
        return true;
    void *copy = tables_add(tables, step, field, bytes, error);
    return copy && memcpy(copy, table, bytes);
}

void tables_share_last(struct route_step *step, const void *field) {
    point_at(step, field, step->tables[step->table_count - 1].offset);
}

void tables_place(const struct route_step *from, const uint8_t *tables, struct gpu_step *step) {
    *step = from->step;
    for (int index = 0; index < from->table_count; index++) {
        const uint8_t *address = tables + from->tables[index].offset;
        memcpy((uint8_t *)step + from->tables[index].field, &address, sizeof address);
    }
    if (step->stage.patch_count)
        step->second = patched_stage(&step->stage);
}
