#include "dataset/common/file_state.h"

#include "base/io/source.h"
#include "base/os.h"
#include "dataset/common/hash_map.h"

uint64_t hash_inode(const struct stat *status) {
    return hash_number((int64_t)status->st_ino, status->st_dev);
}

static struct file_state state_in(const struct stat *status) {
    const struct timespec time = os_modified_time(status);
    return (struct file_state){status->st_size, time.tv_sec, time.tv_nsec, status->st_mode,
                               hash_inode(status)};
}

struct file_state file_state_of(const char *path) {
    struct stat status;
    return stat(path, &status) ? (struct file_state){0} : state_in(&status);
}

bool file_is_unchanged(int descriptor, const struct file_state *state) {
    struct stat status;
    if (fstat(descriptor, &status))
        return false;
    const struct file_state now = state_in(&status);
    return now.size == state->size && now.seconds == state->seconds &&
           now.nanoseconds == state->nanoseconds && now.inode == state->inode;
}

/* Takes as many bytes off the source as `content` has. */
static bool goes_on_with(struct source *source, struct bytes content) {
    samepix_error unread;
    for (size_t at = 0, count; at < content.size; at += count) {
        if (!source_fill(source, 1, &unread) || !(count = MIN(source->available, content.size - at)) ||
            memcmp(source->next, content.data + at, count) != 0)
            return false;
        source_skip(source, count);
    }
    return true;
}

bool file_holds(const char *path, struct bytes content) {
    struct source source = {0};
    samepix_error unread;
    const bool holds = file_size(path) == (int64_t)content.size && source_open(&source, path, &unread) &&
                       goes_on_with(&source, content);
    source_free(&source);
    return holds;
}

bool files_are_equal(const char *one, const char *other) {
    struct source a = {0}, b = {0};
    samepix_error unread;
    bool same = file_size(one) == file_size(other) && source_open(&a, one, &unread) &&
                source_open(&b, other, &unread);
    while (same && (same = source_fill(&a, 1, &unread)) && a.available) {
        same = goes_on_with(&b, (struct bytes){a.next, a.available});
        source_skip(&a, a.available);
    }
    source_free(&a);
    source_free(&b);
    return same;
}
