/* What a tar file holds: WebDataset's samples, or the files of a folder. */
#ifndef DATASET_CONTAINERS_TAR_LISTING_H
#define DATASET_CONTAINERS_TAR_LISTING_H

#include "dataset/containers/container.h"

bool tar_list_samples(struct stream *stream, const struct shard_options *options, struct contents *contents,
                      samepix_error *error);
bool tar_list_files(struct stream *stream, const struct shard_options *options, struct contents *contents,
                    samepix_error *error);

#endif
