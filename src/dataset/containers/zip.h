#ifndef DATASET_CONTAINERS_ZIP_H
#define DATASET_CONTAINERS_ZIP_H

/* The library that reads zip files, as "libarchive 3.6.2"; NULL if it is not built in or not installed. */
const char *zip_library(void);

#endif
