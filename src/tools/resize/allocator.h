/* A setting of the whole process, which is therefore the command's and not the library's. */
#ifndef TOOLS_RESIZE_ALLOCATOR_H
#define TOOLS_RESIZE_ALLOCATOR_H

#include "base/common.h"

/* Has the allocator keep about this much freed memory for reuse. */
void keep_freed_memory(size_t bytes);

#endif
