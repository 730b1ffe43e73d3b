/* Finding the files in a folder, and in an archive that stands for one. */
#ifndef DATASET_INPUTS_WALK_H
#define DATASET_INPUTS_WALK_H

#include "dataset/inputs/finder.h"

/* Of several folders, each keeps its own name in a mirrored tree, as with cp -r. */
bool walk_folder(struct finder *finder, const char *operand, bool keeps_name);
bool walk_archive(struct finder *finder, struct shard *archive, bool keeps_name);

#endif
