#include "base/io/path.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

struct path path_of(const char *format, ...) {
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= PATH_MAX)
        memset(path.text + PATH_MAX - NAME_MAX - 2, '.', NAME_MAX + 1);
    va_end(arguments);
    return path;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension_of(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

bool has_extension_among(const char *path, const char *const *extensions) {
    const char *extension = extension_of(path);
    while (*extensions && strcasecmp(extension, *extensions) != 0)
        extensions++;
    return *extensions;
}

const char *input_name(const char *path) {
    return is_standard_stream(path) ? "standard input" : path;
}

const char *output_name(const char *path) {
    return is_standard_stream(path) ? "standard output" : path;
}

bool stat_input(const char *path, struct stat *status) {
    return !(is_standard_stream(path) ? fstat(STDIN_FILENO, status) : stat(path, status));
}

bool is_folder(const char *path) {
    struct stat status;
    return !is_standard_stream(path) && !stat(path, &status) && S_ISDIR(status.st_mode);
}

int64_t file_size(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) ? status.st_size : -1;
}

bool output_is_input(const char *output, const char *input) {
    struct stat written, read;
    return !(is_standard_stream(output) ? fstat(STDOUT_FILENO, &written) : stat(output, &written)) &&
           S_ISREG(written.st_mode) && stat_input(input, &read) && is_same_inode(&written, &read);
}

bool is_stream(const char *path) {
    struct stat status, standard;
    return is_standard_stream(path) || (!stat(path, &status) && !S_ISDIR(status.st_mode) &&
                                        (!S_ISREG(status.st_mode) || (!fstat(STDOUT_FILENO, &standard) &&
                                                                      is_same_inode(&status, &standard))));
}

bool names_folder(const char *output, bool if_bare) {
    struct stat status;
    if (is_standard_stream(output))
        return false;
    return stat(output, &status) ? !*base_name(output) || (if_bare && !*extension_of(output))
                                 : S_ISDIR(status.st_mode);
}

bool make_folders_above(const char *path) {
    struct path folder = path_of("%s", path);
    for (char *slash = folder.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(folder.text, 0777) && errno != EEXIST)
            return false;
    }
    return true;
}
