/* Strict reading of numbers that people type. It needs the C locale, which the command never leaves and the
 * pipeline library enters for each call. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/error.h"

/* These two read a number at *cursor and step past it. They fail, and stay, if there is none. */
bool scan_integer(const char **cursor, int64_t *value);
bool scan_real(const char **cursor, double *value); /* decimal and finite */

bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, samepix_error *error);
bool parse_real(const char *text, double *value, samepix_error *error);
/* Numbers between commas, with optional spaces and one optional pair of brackets, as Python prints them. */
bool parse_real_list(const char *text, double *values, int capacity, int *count, samepix_error *error);

enum { REAL_TEXT_SIZE = 40 };
/* The shortest text that reads back as the same binary64 or, if `single`, binary32 number. */
const char *format_real(double value, bool single, char text[REAL_TEXT_SIZE]);

#endif
