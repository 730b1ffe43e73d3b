/* Asking a file system what it can do, before any work depends on it. */
#ifndef DATASET_COMMON_ABILITIES_H
#define DATASET_COMMON_ABILITIES_H

#include "base/error.h"

/* What the file system beside a path can do. A mount of an object store may only append to a file, and
 * only read one that is closed. */
struct abilities {
    bool seeks, reads_back;
};

/* Fails if no file can be made and renamed there. */
bool probe_abilities(const char *path, struct abilities *abilities, samepix_error *error);

#endif
