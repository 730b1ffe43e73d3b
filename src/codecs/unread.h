/* Files that no codec reads. Naming what one really is saves its owner a search. */
#ifndef CODECS_UNREAD_H
#define CODECS_UNREAD_H

#include "base/error.h"

/* Says what the first bytes look like. An image, which may well be sound, is SAMEPIX_UNAVAILABLE. */
bool fail_unread(const uint8_t *bytes, size_t size, samepix_error *error);

#endif
