/* A sample's rows as the companions that it would have if they were files: its captions as txt, and all of
 * them as row.json. */
#include <strings.h>

#include "base/io/json.h"
#include "dataset/samples/row_tables.h"

#define CAPTION_TAIL ".txt"
#define ROWS_TAIL ".row.json"

struct maker {
    const struct row_tables *found;
    struct dataset *dataset;
    struct buffer *texts;
    samepix_error *error;
    struct hash_map captioned; /* the items that have a field of that name */
    bool has_several_rows, has_several_tables;
    struct buffer caption;
};

/* A list of all the samples says nothing about any. */
static bool has_own_rows(const struct maker *maker, const struct row_table *table) {
    return !table->is_catalog &&
           (table->meaning.width || rows_name_count(&table->rows) < maker->dataset->count);
}

static bool add_side(const struct maker *maker, struct row_link link, const char *tail) {
    const struct side_file side = {link.item, ROLE_OTHER, row_table_at(maker->found, link.table)->file, tail,
                                   .made = ""};
    return buffer_append(maker->texts, "", 1, maker->error) &&
           buffer_append(&maker->dataset->sides, &side, sizeof side, maker->error);
}

static bool add_caption(struct maker *maker, const struct row_link *links, size_t count) {
    struct buffer *caption = &maker->caption;
    if (hash_map_get(&maker->captioned, hash_number(links->item, 0)) >= 0 ||
        item_has_fields(&maker->dataset->items[links->item]))
        return true;
    for (caption->size = 0; count--; links++) {
        const struct row_table *table = row_table_at(maker->found, links->table);
        for (const struct row *row = first_row_of(&table->rows, links->name);
             row && *table->meaning.caption_key; row = row_at(&table->rows, row->next))
            if (!annotation_find_text(NULL, row_object(&table->rows, row), table->meaning.caption_key,
                                      caption, maker->error))
                return fail_in(maker->error, table->file->path);
        if (caption->size)
            return buffer_append(maker->texts, caption->data, caption->size, maker->error) &&
                   add_side(maker, *links, CAPTION_TAIL);
    }
    return true;
}

static bool put_row(const struct maker *maker, const struct row_table *table, struct bytes object) {
    struct buffer *texts = maker->texts;
    if (table->meaning.width && !maker->has_several_tables)
        return buffer_append(texts, object.data, object.size, maker->error);
    if (!buffer_printf(texts, maker->error, "{\"table\":") ||
        !json_append_line(texts, json_text(table->file->name), maker->error))
        return false;
    texts->data[texts->size - 1] = ',';
    texts->size -= object.data[1] == '}';
    return buffer_append(texts, object.data + 1, object.size - 1, maker->error);
}

static bool add_rows(const struct maker *maker, const struct row_link *links, size_t count) {
    const struct row_link *last = NULL;
    for (; count--; links++) {
        const struct row_table *table = row_table_at(maker->found, links->table);
        for (const struct row *row = first_row_of(&table->rows, links->name);
             row && has_own_rows(maker, table); row = row_at(&table->rows, row->next), last = links)
            if (!buffer_append(maker->texts, last ? "," : "[", maker->has_several_rows, maker->error) ||
                !put_row(maker, table, row_object(&table->rows, row)))
                return false;
    }
    return !last || (buffer_append(maker->texts, "]", maker->has_several_rows, maker->error) &&
                     add_side(maker, *last, ROWS_TAIL));
}

/* All samples get one form, whatever each has. */
static void choose_form(struct maker *maker) {
    const struct row_link *last = NULL;
    size_t count;
    for (const struct row_link *link = row_links(maker->found, &count); count--; link++) {
        const struct row_table *table = row_table_at(maker->found, link->table);
        if (!has_own_rows(maker, table))
            continue;
        maker->has_several_rows |=
            first_row_of(&table->rows, link->name)->next >= 0 || (last && last->item == link->item);
        maker->has_several_tables |= last && last->table != link->table;
        last = link;
    }
}

static bool find_captioned(struct maker *maker) {
    size_t count;
    for (const struct side_file *side = dataset_all_sides(maker->dataset, &count); count--; side++)
        if (side->tail && !strcasecmp(side->tail + 1, &CAPTION_TAIL[1]) && !(side->type && side->is_apart) &&
            !hash_map_set(&maker->captioned, hash_number(side->number, 0), 0, maker->error))
            return false;
    return true;
}

bool row_tables_add_sides(const struct row_tables *found, struct pairing *pairing, struct dataset *dataset,
                          samepix_error *error) {
    struct maker maker = {found, dataset, &pairing->made_texts, error};
    size_t count, sides;
    const struct row_link *links = row_links(found, &count);
    choose_form(&maker);
    bool done = find_captioned(&maker);
    for (size_t first = 0, end; done && first < count; first = end) {
        for (end = first; end < count && links[end].item == links[first].item;)
            end++;
        done =
            add_caption(&maker, links + first, end - first) && add_rows(&maker, links + first, end - first);
    }
    /* Only now do the texts stay where they are. */
    const char *text = (const char *)pairing->made_texts.data;
    for (struct side_file *side = dataset_all_sides(dataset, &sides); done && sides--; side++)
        if (side->made)
            text += strlen(side->made = text) + 1;
    hash_map_free(&maker.captioned);
    buffer_free(&maker.caption);
    return done;
}
