/* The releases of a Python environment, from the names in its folders. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/io/path.h"
#include "base/names.h"
#include "recipe/releases_reading.h"

enum { PACKAGES_DEPTH = 3 };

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
            package_read_version(&package, name + package.length + 1);
            if (!reading->asks_modules || !is_overwritten(path, &package))
                reading_add_package(reading, &package);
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
bool reading_add_environment(struct reading *reading, const char *path) {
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
        reading_add_environment(&(struct reading){releases, .error = &unread}, environment);
}
