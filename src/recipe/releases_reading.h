/* What the readers of requirements and of environments share. */
#ifndef RECIPE_RELEASES_READING_H
#define RECIPE_RELEASES_READING_H

#include "recipe/releases.h"

#define BLANKS " \t\r"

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

void package_read_version(struct package *package, const char *text);
void reading_add_package(struct reading *reading, const struct package *package);
bool reading_add_environment(struct reading *reading, const char *path);

#endif
