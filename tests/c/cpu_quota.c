/* cpu_quota ROOT: the CPU quota that the files under a stand-in for / give, or "none". */
#include <stdio.h>

#include "base/os.h"

int main(int argc, char **argv) {
    const int64_t quota = os_cpu_quota(argc > 1 ? argv[1] : "");
    return (quota == INT64_MAX ? puts("none") : printf("%d\n", (int)quota)) < 0;
}
