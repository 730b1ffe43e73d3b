/* Paths in a dataset's own files were often written on another machine, or start from another folder. */
#ifndef DATASET_ANNOTATIONS_YOLO_LINKS_H
#define DATASET_ANNOTATIONS_YOLO_LINKS_H

#include "dataset/annotations/format.h"

/* Tries `written` below `root`, which may be empty, and then ever shorter ends of that. `is_direct` tells
 * whether the new path is `written` itself. */
enum link_fate follow_link(const struct relocation *relocation, const char *root, const char *written,
                           struct path *moved, bool *is_direct);

#endif
