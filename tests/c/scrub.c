/* scrub FILE [--strip]: writes what image_scrub() makes of a file. Status 3 says that it cannot be cut. */
#include "codecs/scrub/scrub.h"

#include <stdio.h>

int main(int argc, char **argv) {
    struct source source = {0};
    struct buffer output = {0};
    samepix_error error;
    bool is_cut = false;
    const bool done =
        argc > 1 && source_open(&source, argv[1], &error) && source_fill(&source, SIZE_MAX, &error) &&
        image_scrub((struct bytes){source.next, source.available}, argc > 2, &output, &is_cut, &error) &&
        (!is_cut || fwrite(output.data, output.size, 1, stdout));
    buffer_free(&output);
    source_free(&source);
    return !done ? 1 : is_cut ? 0 : 3;
}
