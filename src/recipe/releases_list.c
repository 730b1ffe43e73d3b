/* Releases as lists of requirements, read and written. */
#include <stdlib.h>

#include "base/bytes.h"
#include "base/io/path.h"
#include "base/io/source.h"
#include "base/names.h"
#include "recipe/releases_reading.h"

enum { MAX_LIST_BYTES = 1 << 24, MAX_INCLUDE_DEPTH = 8 };
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

static void record(samepix_release *slot, samepix_release release) {
    if (*slot > 0 && release > 0 && *slot != release)
        *slot = RELEASE_AMBIGUOUS;
    else if (!*slot || *slot == RELEASE_UNPINNED)
        *slot = release;
}

void reading_add_package(struct reading *reading, const struct package *package) {
    struct releases *releases = reading->releases;
    const struct {
        const char *name;
        samepix_release *slot;
    } others[] = {{"transformers", &releases->transformers},
                  {"timm", &releases->timm},
                  {"open-clip-torch", &releases->open_clip}};
    reading->packages++;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (name_is(others[i].name, package->name, package->length))
            record(others[i].slot, package->release);
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        for (const char *const *name = (*dialect)->packages; *name; name++)
            if (name_is(*name, package->name, package->length))
                record(&releases->of[(*dialect)->library],
                       package->prefix_parts
                           ? release_complete(*dialect, package->release, package->prefix_parts)
                           : package->release);
}

void package_read_version(struct package *package, const char *text) {
    const int parts = release_scan(&text, &package->release);
    if (!parts || !package->release)
        package->release = RELEASE_UNPINNED;
    else if (!strncmp(text, ".*", 2))
        package->prefix_parts = parts;
}

/* "NAME @ URL" tells the release if the URL is of a wheel: .../NAME-RELEASE-TAGS.whl. */
static const char *version_in_url(const char *url) {
    const char *name = base_name(url), *dash = strchr(name, '-');
    return dash && strstr(name, ".whl") ? dash + 1 : "";
}

static bool read_list_file(struct reading *reading, const char *path);

static bool include_list(struct reading *reading, const char *from, char *name) {
    name += strspn(name, BLANKS "=");
    name[strcspn(name, BLANKS)] = '\0';
    if (!from || reading->depth == MAX_INCLUDE_DEPTH)
        return fail(reading->error, SAMEPIX_BAD_REQUEST, "cannot follow '-r %.80s' from here", name);
    reading->depth++;
    const bool done = read_list_file(
        reading, path_of("%.*s%s", *name == '/' ? 0 : (int)(base_name(from) - from), from, name).text);
    reading->depth--;
    return done;
}

/* Takes the lines of pip freeze, pip list, conda list and conda env export. */
static bool read_line(struct reading *reading, const char *path, char *line) {
    line += strspn(line, BLANKS);
    if (!strncmp(line, "-r", 2) || !strncmp(line, "--requirement", 13))
        return include_list(reading, path, line + (line[1] == 'r' ? 2 : 13));
    line += line[0] == '-' && line[1] == ' ' ? 2 : 0;
    line[strcspn(line, "#;")] = '\0';
    struct package package = {line, strspn(line, NAME_LETTERS)};
    if (!package.length || *line == '-')
        return true;
    const char *rest = line + package.length + strspn(line + package.length, BLANKS);
    if (*rest == '[')
        rest += strcspn(rest, "]");
    rest += strspn(rest, BLANKS "](=");
    package_read_version(&package, *rest == '@' ? version_in_url(rest) : rest);
    reading_add_package(reading, &package);
    return true;
}

static bool read_list(struct reading *reading, const char *path, const char *text, size_t size) {
    if (memchr(text, '\0', size))
        return fail(reading->error, SAMEPIX_BAD_REQUEST, "is not a list of requirements in UTF-8");
    const struct bytes lines = without_byte_order_mark((struct bytes){(const uint8_t *)text, size});
    char *copy = strndup((const char *)lines.data, lines.size), *position;
    if (!copy)
        return fail_memory(reading->error);
    bool done = true;
    for (char *line = strtok_r(copy, "\r\n", &position); done && line;
         line = strtok_r(NULL, "\r\n", &position))
        done = read_line(reading, path, line);
    free(copy);
    return done;
}

static bool read_list_file(struct reading *reading, const char *path) {
    struct source source = {0};
    const bool done =
        source_open(&source, path, reading->error) && source_fill(&source, MAX_LIST_BYTES, reading->error) &&
        (source.available < MAX_LIST_BYTES ||
         fail(reading->error, SAMEPIX_BAD_REQUEST, "is too large for a list of requirements")) &&
        read_list(reading, path, source.available ? (const char *)source.next : "", source.available);
    source_free(&source);
    if (!done && reading->depth)
        error_prefix(reading->error, "%s", path);
    return done;
}

static bool has_heading(const char *text, size_t size, const char *heading) {
    return size >= strlen(heading) && !memcmp(text, heading, strlen(heading));
}

bool releases_from_text(struct releases *releases, const char *text, size_t size, samepix_error *error) {
    *releases = (struct releases){.is_frozen = has_heading(text, size, "# frozen\n")};
    releases->is_given = !releases->is_frozen && !has_heading(text, size, "# installed\n");
    return read_list(&(struct reading){releases, .error = error}, NULL, text, size);
}

static bool names_any(const struct releases *releases) {
    bool any = releases->transformers || releases->timm || releases->open_clip;
    for (int library = 0; library < LIBRARY_LIMIT; library++)
        any = any || releases->of[library];
    return any;
}

bool releases_parse(struct releases *releases, const char *text, samepix_error *error) {
    *releases = (struct releases){.is_given = true};
    if (name_is("latest", text, strlen(text))) {
        for (int library = 0; library < LIBRARY_LIMIT; library++)
            releases->of[library] = SAMEPIX_LATEST_RELEASE;
        releases->transformers = releases->timm = releases->open_clip = SAMEPIX_LATEST_RELEASE;
        return true;
    }
    struct reading reading = {releases, .error = error};
    const bool folder = is_folder(text);
    if ((folder ? reading_add_environment(&reading, text) : read_list_file(&reading, text)) &&
        (names_any(releases) ||
         fail(error, SAMEPIX_BAD_REQUEST, "%s",
              folder && !reading.packages ? "is no Python environment: it holds no *.dist-info folders"
                                          : "has none of the libraries that samepix reproduces")))
        return true;
    error_prefix(error, "%s", text);
    return false;
}

static bool write_package(const char *name, samepix_release release, struct buffer *text,
                          samepix_error *error) {
    return release == RELEASE_AMBIGUOUS ? buffer_printf(text, error, "%s==1\n%s==2\n", name, name)
           : release == RELEASE_UNPINNED
               ? buffer_printf(text, error, "%s\n", name)
               : !release || buffer_printf(text, error, "%s==%s\n", name, release_text(release).text);
}

bool releases_write(const struct releases *releases, struct buffer *text, samepix_error *error) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        if ((*dialect)->packages[0] &&
            !write_package((*dialect)->packages[0], releases->of[(*dialect)->library], text, error))
            return false;
    return write_package("transformers", releases->transformers, text, error) &&
           write_package("timm", releases->timm, text, error) &&
           write_package("open-clip-torch", releases->open_clip, text, error);
}
