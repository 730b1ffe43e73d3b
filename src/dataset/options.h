/* Options that every command takes which reads a dataset. */
#ifndef DATASET_OPTIONS_H
#define DATASET_OPTIONS_H

#include "base/option.h"
#include "dataset/inputs/dataset.h"

// clang-format off
#define ARCHIVE_OPTION(offset) \
    {"archive", 0, "AS", "read a tar as samples, or as a folder of files", OPTION_CHOICE, offset, \
     (const struct name[]){{"webdataset", ARCHIVE_WEBDATASET}, {"files", ARCHIVE_FILES}, {NULL, 0}}}
#define MEMORY_OPTION(offset) \
    {"memory", 0, "MIB", "for the images in flight; default: a quarter of what may be used", OPTION_INT64, offset, \
     .low = 1, .high = 1 << 30}
// clang-format on

#endif
