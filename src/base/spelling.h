/* Messages name options as the command line does. A library's caller gets them as settings: "--max-size 5"
 * becomes "max_size=5". */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/common.h"

/* Whether `word`, which follows the option `name` in a message, is a value of it. */
typedef bool value_test(const char *name, const char *word);

/* In place. What stands in single quotes is the user's own text, and stays. */
void respell_options(char *message, size_t capacity, value_test *is_value);

#endif
