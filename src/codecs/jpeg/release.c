#include "codecs/jpeg/release.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "codecs/jpeg/errors.h"

/* The series on which tests/c/check_huffman.c has passed. */
static const char *const fitting_releases[] = {"2.1.", "3.0.", "3.1.", "3.2."};

/* The library has no call for this, but keeps the text for `strings` to find, among its constants. */
bool jpeg_find_release(char *text, size_t capacity) {
    static const char label[] = "libjpeg-turbo version ";
    struct jpeg_error_mgr manager;
    size_t size = 0;
    const char *at = os_segment_around(jpeg_std_error(&manager)->jpeg_message_table[0], &size),
               *end = at ? at + size : NULL;
    /* A static build has our own label among them, with no number after it. */
    while (at && (at = memmem(at, (size_t)(end - at), label, sizeof label - 1))) {
        at += sizeof label - 1;
        const int length = (int)strspn(at, "0123456789.");
        if (length)
            return snprintf(text, capacity, "%.*s", length, at) > 0;
    }
    return false;
}

static bool is_allowed;

static void decide(void) {
    const char *choice = getenv("SAMEPIX_JPEG_HUFFMAN");
    char release[32];
    if ((choice && !strcmp(choice, "libjpeg")) || !jpeg_find_release(release, sizeof release))
        return;
    for (size_t index = 0; index < COUNT_OF(fitting_releases); index++)
        is_allowed |= !strncmp(release, fitting_releases[index], strlen(fitting_releases[index]));
}

bool jpeg_allows_take_over(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, decide);
    return is_allowed;
}
