#include "dataset/containers/tar_members.h"

/* Its name, first bytes and link follow each other in `texts`. */
struct held {
    int64_t start, end, data_start, size;
    size_t name;
    uint16_t first_size;
    bool is_folder, is_file, is_link;
};

static bool hold(void *context, const struct tar_member *member, samepix_error *error) {
    struct tar_members *members = context;
    const struct held held = {member->start,     member->end,         member->data_start,
                              member->size,      members->texts.size, (uint16_t)member->first_bytes.size,
                              member->is_folder, member->is_file,     member->hard_link};
    return buffer_append(&members->texts, member->name, strlen(member->name) + 1, error) &&
           buffer_append(&members->texts, member->first_bytes.data, member->first_bytes.size, error) &&
           (!held.is_link ||
            buffer_append(&members->texts, member->hard_link, strlen(member->hard_link) + 1, error)) &&
           buffer_append(&members->list, &held, sizeof held, error);
}

bool tar_members_read(struct stream *stream, struct tar_members *members, samepix_error *error) {
    struct tar_visitor visitor = {hold, members, needs_sniffing};
    return tar_list(stream, &visitor, error) &&
           (!visitor.lacks_end ||
            fail(error, SAMEPIX_BAD_INPUT, "the tar file is truncated: it lacks its end blocks"));
}

void tar_members_free(struct tar_members *members) {
    buffer_free(&members->list);
    buffer_free(&members->texts);
}

size_t tar_members_count(const struct tar_members *members) {
    return members->list.size / sizeof(struct held);
}

struct tar_member tar_members_at(const struct tar_members *members, size_t index) {
    const struct held *held = (const struct held *)members->list.data + index;
    const char *name = (const char *)members->texts.data + held->name, *first = name + strlen(name) + 1;
    return (struct tar_member){name,
                               held->is_link ? first + held->first_size : NULL,
                               held->is_folder,
                               held->is_file,
                               held->start,
                               held->end,
                               held->data_start,
                               held->size,
                               {(const uint8_t *)first, held->first_size}};
}
