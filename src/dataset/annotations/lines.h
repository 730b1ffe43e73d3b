/* Text as lines and words. */
#ifndef DATASET_ANNOTATIONS_LINES_H
#define DATASET_ANNOTATIONS_LINES_H

#include "base/bytes.h"

/* Takes a line off `rest`, and returns it without its LF, CR or CRLF. */
struct bytes take_line(struct bytes *rest);
/* Takes the next run of letters that are not among `gaps`. Empty at the end. */
struct bytes take_word(struct bytes *rest, const char *gaps);
struct bytes trim_spaces(struct bytes text);
bool starts_with(struct bytes text, const char *start);
bool contains(struct bytes text, const char *part);
/* In any letter case. `words` has a space on each side of each. */
bool is_word_among(struct bytes word, const char *words);
/* Whether it ends in the extension of an image. */
bool is_image_name(struct bytes name);

#endif
