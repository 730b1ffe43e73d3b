/* Which libjpeg this process has loaded, which need not be the one whose headers it was built with. */
#ifndef CODECS_JPEG_RELEASE_H
#define CODECS_JPEG_RELEASE_H

#include "base/common.h"

bool jpeg_find_release(char *text, size_t capacity);
/* Whether our Huffman decoder may take over: the library's private structs are known to fit it, and the
 * environment does not say SAMEPIX_JPEG_HUFFMAN=libjpeg. */
bool jpeg_allows_take_over(void);

#endif
