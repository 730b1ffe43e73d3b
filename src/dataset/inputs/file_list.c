/* The text of --files-from. */
#include "dataset/inputs/inputs.h"

bool file_list_parse(const uint8_t *bytes, size_t size, bool nul_separated, struct buffer *names,
                     samepix_error *error) {
    if (!nul_separated && size && memchr(bytes, '\0', size))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "the list holds NUL bytes; add -0 if they separate the names, or save UTF-16 text as UTF-8");
    for (size_t start = size - without_byte_order_mark((struct bytes){bytes, size}).size, end; start < size;
         start = end + 1) {
        bool is_blank = true;
        for (end = start; end < size && bytes[end]; end++) {
            if (!nul_separated && (bytes[end] == '\n' || bytes[end] == '\r'))
                break;
            is_blank &= !nul_separated && (bytes[end] == ' ' || bytes[end] == '\t');
        }
        if (!is_blank &&
            !(buffer_append(names, bytes + start, end - start, error) && buffer_append(names, "", 1, error)))
            return false;
    }
    return true;
}
