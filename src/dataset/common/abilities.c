#include "dataset/common/abilities.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "dataset/common/partial_file.h"

bool probe_abilities(const char *path, struct abilities *abilities, samepix_error *error) {
    const struct path second = path_of("%.*s" TEMPORARY_PREFIX "probe-%d", (int)(base_name(path) - path),
                                       path, (int)getpid()),
                      first = partial_path(second.text);
    int descriptor = create_file(first.text, O_RDWR | O_TRUNC, error);
    if (descriptor < 0 && (descriptor = create_file(first.text, O_WRONLY | O_TRUNC, error)) < 0)
        return false;
    char byte;
    const bool is_written = write(descriptor, "ab", 2) == 2;
    abilities->reads_back = !is_written || pread(descriptor, &byte, 1, 0) == 1;
    abilities->seeks = !is_written || (!ftruncate(descriptor, 1) && !lseek(descriptor, 0, SEEK_SET) &&
                                       write(descriptor, "a", 1) == 1);
    close(descriptor);
    /* Parts on other machines may have this process's number, and take the file away. */
    const bool renames = partial_publish(second.text, error) || errno == ENOENT ||
                         fail_file(error, path, "its file system must be able to rename a file, and cannot");
    unlink(second.text);
    return renames;
}
