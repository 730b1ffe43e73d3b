/* The releases of a Python environment, from the names in its folders or from a list of requirements. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/io/path.h"
#include "base/io/source.h"
#include "base/names.h"
#include "recipe/releases.h"

enum { MAX_LIST_BYTES = 1 << 24, MAX_INCLUDE_DEPTH = 8, PACKAGES_DEPTH = 3 };
#define BLANKS " \t\r"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

struct package {
    const char *name;
    size_t length;
    samepix_release release;
    int prefix_parts; /* of "12.*"; 0 for an exact release */
};

struct reading {
    struct releases *releases;
    int packages, depth;
    bool asks_modules; /* which of the packages that overwrite each other was installed last */
    samepix_error *error;
};

static void record(samepix_release *slot, samepix_release release) {
    if (*slot > 0 && release > 0 && *slot != release)
        *slot = RELEASE_AMBIGUOUS;
    else if (!*slot || *slot == RELEASE_UNPINNED)
        *slot = release;
}

static void add_package(struct reading *reading, const struct package *package) {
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

static void read_version(struct package *package, const char *text) {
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
    read_version(&package, *rest == '@' ? version_in_url(rest) : rest);
    add_package(reading, &package);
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

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* The folders that lead from an environment to its packages. */
static bool leads_to_packages(const char *name) {
    return name_is("lib", name, strlen(name)) || !strcmp(name, "lib64") || !strncmp(name, "python3", 7) ||
           ends_with(name, "-packages");
}

/* Text of at most 4 KiB; empty if the file cannot be read. */
struct small_file {
    char text[4096];
};

static struct small_file small_file_at(const char *folder, const char *name) {
    struct small_file content = {""};
    FILE *file = fopen(path_of("%s/%s", folder, name).text, "re");
    if (file) {
        content.text[fread(content.text, 1, sizeof content.text - 1, file)] = '\0';
        fclose(file);
    }
    return content;
}

/* Builds such as Pillow and Pillow-SIMD install one module, whose own text has the release that came last. */
static bool is_overwritten(const char *folder, const struct package *package) {
    static const char *const modules[][2] = {{"pillow", "PIL/_version.py"}, {"opencv", "cv2/version.py"}};
    const char *version = package->name + package->length + 1;
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        if (strncasecmp(package->name, modules[i][0], strlen(modules[i][0])) != 0)
            continue;
        const struct small_file module = small_file_at(folder, modules[i][1]);
        return *module.text &&
               !strstr(module.text,
                       path_of("\"%.*s\"", (int)(strrchr(version, '.') - version), version).text);
    }
    return false;
}

static bool read_folder(struct reading *reading, const char *path, int depth) {
    DIR *folder = opendir(path);
    if (!folder)
        return (depth && (errno == ENOTDIR || errno == ENOENT)) || fail_errno(reading->error, "cannot open");
    bool done = true;
    for (const struct dirent *entry; done && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct package package = {name, strcspn(name, "-")};
        if (name[package.length] && (ends_with(name, ".dist-info") || ends_with(name, ".egg-info")) &&
            isdigit((unsigned char)name[package.length + 1])) {
            read_version(&package, name + package.length + 1);
            if (!reading->asks_modules || !is_overwritten(path, &package))
                add_package(reading, &package);
        } else if (depth < PACKAGES_DEPTH && leads_to_packages(name)) {
            done = read_folder(reading, path_of("%s/%s", path, name).text, depth + 1);
        }
    }
    closedir(folder);
    return done;
}

static bool has_rivals(const struct releases *releases) {
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        const samepix_release release = releases->of[(*dialect)->library];
        if (release == RELEASE_AMBIGUOUS ||
            (release && (*dialect)->replaces && releases->of[(*dialect)->replaces->library]))
            return true;
    }
    return false;
}

static void fill(samepix_release *slot, samepix_release release) {
    *slot = *slot ? *slot : release;
}

/* Adds what no earlier folder has, as Python would import it. `depth` is PACKAGES_DEPTH for a folder that
 * holds the packages itself. */
static bool add_folder(struct reading *reading, const char *path, int depth) {
    struct releases *releases = reading->releases, found = {0};
    struct reading own = {&found, .error = reading->error};
    if (!read_folder(&own, path, depth))
        return false;
    if (has_rivals(&found)) {
        found = (struct releases){0};
        own.asks_modules = true;
        if (!read_folder(&own, path, depth))
            return false;
    }
    reading->packages += own.packages;
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        const struct dialect *replaced = (*dialect)->replaces;
        if (replaced && (releases->of[replaced->library] || releases->of[(*dialect)->library]))
            found.of[replaced->library] = found.of[(*dialect)->library] = 0;
    }
    for (int library = 0; library < LIBRARY_LIMIT; library++)
        fill(&releases->of[library], found.of[library]);
    fill(&releases->transformers, found.transformers);
    fill(&releases->timm, found.timm);
    fill(&releases->open_clip, found.open_clip);
    return true;
}

/* The value of KEY = VALUE in the text of a pyvenv.cfg. */
static struct path venv_setting(const char *text, const char *key) {
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *value = line + strlen(key) + strspn(line + strlen(key), BLANKS "=");
        return path_of("%.*s", (int)strcspn(value, "\r\n"), value);
    }
    return (struct path){""};
}

/* A virtual environment may also see the packages of the user, and those of the Python that made it. */
static bool add_environment(struct reading *reading, const char *path) {
    if (!add_folder(reading, path, 0))
        return false;
    const struct small_file file = small_file_at(path, "pyvenv.cfg");
    if (strcasecmp(venv_setting(file.text, "include-system-site-packages").text, "true") != 0)
        return true;
    const struct path programs = venv_setting(file.text, "home");
    const char *home = getenv("HOME");
    const struct path others[] = {path_of("%s/.local", home ? home : ""),
                                  path_of("%s/../local", programs.text), path_of("%s/..", programs.text)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (is_folder(others[i].text) && !add_folder(reading, others[i].text, 0))
            return false;
    return true;
}

void releases_on_path(struct releases *releases, const char *folders) {
    samepix_error unread;
    *releases = (struct releases){0};
    for (size_t length; *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        add_folder(&(struct reading){releases, .error = &unread}, path_of("%.*s", (int)length, folders).text,
                   PACKAGES_DEPTH);
    }
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void releases_take_installed(struct releases *releases) {
    const char *folders = variable("SAMEPIX_PYTHON_PATH"), *venv = variable("VIRTUAL_ENV");
    const char *environment = venv ? venv : variable("CONDA_PREFIX");
    samepix_error unread;
    if (releases->is_given)
        return;
    releases_on_path(releases, folders ? folders : "");
    if (!folders && environment)
        add_environment(&(struct reading){releases, .error = &unread}, environment);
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
    if ((folder ? add_environment(&reading, text) : read_list_file(&reading, text)) &&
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
