#include "dataset/annotations/set.h"

#include <stdlib.h>

#include "dataset/annotations/upright.h"

enum { PIECE_BYTES = 1 << 20 };

struct annotation_set *annotation_set_open(const struct annotation_type *type, struct bytes content,
                                           const struct image_survey *survey, samepix_error *error) {
    struct annotation_set *set = calloc(1, sizeof *set);
    if (!set) {
        (void)fail_memory(error);
        return NULL;
    }
    set->format = type->format;
    set->content = without_byte_order_mark(content);
    set->survey = survey ? *survey : (struct image_survey){0};
    pthread_mutex_init(&set->lock, NULL);
    const bool done =
        type->way_ahead
            ? fail(error, SAMEPIX_BAD_INPUT, "samepix cannot move %s; %s", type->title, type->way_ahead)
            : buffer_append(&set->names, "", 1, error) && set->format->index(set, error);
    hash_map_free(&set->images_by_name);
    if (!done)
        annotation_set_close(set);
    return done ? set : NULL;
}

void annotation_set_close(struct annotation_set *set) {
    if (!set)
        return;
    if (set->index && set->format->free_index)
        set->format->free_index(set->index);
    free(set->index);
    buffer_free(&set->entries);
    buffer_free(&set->images);
    buffer_free(&set->names);
    pthread_mutex_destroy(&set->lock);
    free(set);
}

size_t annotation_set_count(const struct annotation_set *set) {
    return set->images.size / sizeof(struct set_image);
}

struct listed_image annotation_set_image(const struct annotation_set *set, size_t index) {
    const struct set_image *image = set_image(set, index);
    const char *names = (const char *)set->names.data;
    return (struct listed_image){names + image->name, image->mask ? names + image->mask : NULL, image->size};
}

int64_t annotation_set_orphans(const struct annotation_set *set) {
    return set->orphans;
}

uint64_t annotation_set_stamp(const struct annotation_set *set, size_t image, uint64_t seed) {
    uint64_t stamp = seed ^ set->shared_hash;
    FOR_EACH_ENTRY (entry, set, image) {
        stamp = hash_bytes(entry->text.data, entry->text.size, stamp);
        stamp = set->format->stamp_more ? set->format->stamp_more(set, entry, stamp) : stamp;
    }
    return stamp;
}

bool set_add_entry(struct annotation_set *set, struct set_entry entry, const char *name, struct vertex size,
                   samepix_error *error) {
    const int64_t number = (int64_t)set_entry_count(set),
                  known = hash_map_get(&set->images_by_name, hash_text(name, 0));
    const struct set_image image = {set->names.size, .size = size, .first_entry = number};
    entry.image = known < 0 ? annotation_set_count(set) : (size_t)known;
    entry.next = NO_ENTRY;
    if (!buffer_append(&set->entries, &entry, sizeof entry, error) ||
        (known < 0 && !(hash_map_set(&set->images_by_name, hash_text(name, 0), (int64_t)entry.image, error) &&
                        buffer_append(&set->names, name, strlen(name) + 1, error) &&
                        buffer_append(&set->images, &image, sizeof image, error))))
        return false;
    if (known >= 0)
        set_entry(set, set_image(set, entry.image)->last_entry)->next = number;
    set_image(set, entry.image)->last_entry = number;
    return true;
}

bool fail_at_line(struct bytes text, const uint8_t *place, const char *cause, samepix_error *error) {
    size_t line = 1;
    for (const uint8_t *at = text.data; at < place; at++)
        line += *at == '\n';
    return fail(error, SAMEPIX_BAD_INPUT, "line %zu, byte %zu: %s", line, (size_t)(place - text.data) + 1,
                cause);
}

struct member {
    struct annotation_set *set;
    size_t image;
};

static bool put_member(struct rewriter *rewriter, const void *context, samepix_error *error) {
    const struct member *member = context;
    const struct annotation_set *set = member->set;
    if (set->format->put_image)
        return set->format->put_image(rewriter, set, member->image, error);
    put_range(rewriter, set->content.data, set_entry(set, 0)->text.data);
    FOR_EACH_ENTRY (entry, set, member->image)
        if (!set->format->put_entry(rewriter, set, entry, error))
            return false;
    put_range(rewriter, end_of(set_entry(set, (int64_t)set_entry_count(set) - 1)->text),
              end_of(set->content));
    return true;
}

static bool find_signs(struct rewriter *rewriter, const void *context, unsigned *signs,
                       samepix_error *error) {
    struct annotation_set *set = ((const struct member *)context)->set;
    bool done = true;
    pthread_mutex_lock(&set->lock);
    for (size_t image = 0;
         done && !set->has_signs && set->survey.measure && image < annotation_set_count(set); image++) {
        const struct subject subject = {set->format, &(struct member){set, image}, put_member};
        struct extent stored;
        int32_t tag;
        unsigned sign = 0;
        done = !set->survey.measure(set->survey.context, image, &stored, &tag) ||
               find_sign(rewriter, &subject, stored, tag, &sign, error);
        set->signs |= sign;
    }
    set->has_signs = done;
    *signs = set->signs;
    pthread_mutex_unlock(&set->lock);
    return done;
}

static bool aim_at_member(struct rewriter *rewriter, const struct member *member,
                          const struct annotated_image *annotated, samepix_error *error) {
    return aim_at_subject(rewriter, &(struct subject){member->set->format, member, put_member, find_signs},
                          annotated, error);
}

bool annotation_set_rewrite(struct annotator *annotator, struct annotation_set *set, size_t image,
                            const struct annotated_image *annotated, samepix_error *error) {
    const struct member member = {set, image};
    struct rewriter *rewriter = rewriter_begin(annotator, error);
    return rewriter && rewriter_end(annotator,
                                    aim_at_member(rewriter, &member, annotated, error) &&
                                        put_member(rewriter, &member, error),
                                    error);
}

static bool flush_from(struct set_writer *writer, size_t least, samepix_error *error) {
    struct buffer *text = &writer->rewriter->text;
    const struct bytes piece = bytes_of_buffer(text);
    if (!rewriter_check(writer->rewriter, error))
        return false;
    if (piece.size < least)
        return true;
    text->size = 0;
    return writer->output->write(writer->output->context, piece, error);
}

bool set_writer_aim(struct set_writer *writer, size_t image, samepix_error *error) {
    enum drawn_on *drawn_on = &set_image(writer->set, image)->drawn_on;
    if (!flush_from(writer, PIECE_BYTES, error))
        return false;
    if (writer->aimed_at == (int64_t)image)
        return true;
    writer->aimed_at = (int64_t)image;
    writer->annotated = (struct annotated_image){0};
    if (!(writer->is_kept = writer->output->find(writer->output->context, image, &writer->annotated)))
        return true;
    if (*drawn_on)
        rewriter_aim(writer->rewriter, &writer->annotated, *drawn_on == DRAWN_ON_UPRIGHT);
    else if (!aim_at_member(writer->rewriter, &(struct member){writer->set, image}, &writer->annotated,
                            error))
        return false;
    *drawn_on = writer->rewriter->is_upright ? DRAWN_ON_UPRIGHT : DRAWN_ON_STORED;
    return true;
}

bool set_writer_copy(struct set_writer *writer, const uint8_t *start, const uint8_t *end,
                     samepix_error *error) {
    return flush_from(writer, 1, error) &&
           (start == end || writer->output->write(writer->output->context, bytes_between(start, end), error));
}

static bool write_entries(struct set_writer *writer, samepix_error *error) {
    const struct annotation_set *set = writer->set;
    const uint8_t *copied = set->content.data;
    for (size_t index = 0; index < set_entry_count(set); index++) {
        const struct set_entry *entry = set_entry(set, (int64_t)index);
        put_range(writer->rewriter, copied, entry->text.data);
        copied = end_of(entry->text);
        if (!set_writer_aim(writer, entry->image, error) ||
            (writer->is_kept && !set->format->put_entry(writer->rewriter, set, entry, error)))
            return false;
    }
    return set_writer_copy(writer, copied, end_of(set->content), error);
}

bool annotation_set_write(struct annotator *annotator, struct annotation_set *set,
                          const struct set_output *output, samepix_error *error) {
    struct set_writer writer = {set, output, rewriter_begin(annotator, error), NO_ENTRY};
    if (!writer.rewriter)
        return false;
    writer.rewriter->draws = false;
    return rewriter_end(annotator, (set->format->write ? set->format->write : write_entries)(&writer, error),
                        error);
}
