/* The formulas in which a family's rows name settings.
 *
 *     size.height     a setting, or a part of one. Of a list of three, that of the channel at hand
 *     margins.0       an item of a list
 *     mode.center     whether a text setting is that word
 *     a*b  a/b        left to right, in binary64
 *     a<b  a=b  !a    1 or 0
 *     a?b             a, or b if a is null
 *     a|b             whether either holds
 *     int(a) round(a) float(a) sum(a,b) min(a,b) max(a,b)
 *
 * A space ends a formula. Each name is declared in ranges.c. A setting is checked when it is read, so one
 * that no row uses may hold anything. */
#ifndef RECIPE_MODELS_FORMULA_H
#define RECIPE_MODELS_FORMULA_H

#include "base/io/json.h"

enum { KEY_SIZE = 64 };

/* The first failure is kept in `error`, and all results after it mean nothing. */
struct formulas {
    const json_t *settings;
    samepix_error *error;
    bool failed;
    char missing[KEY_SIZE]; /* the last setting that was null */
};

/* Reads all of the text with no settings, to find a fault in its syntax or names. */
bool formulas_check(const char *text, samepix_error *error);
/* Whether each formula of `text` is neither null nor 0. NULL and "" hold. */
bool formulas_hold(struct formulas *formulas, const char *text);
/* The value of each formula, and of each number in a list of pairs. Returns their count, or -1 for a null. */
int formulas_try(struct formulas *formulas, const char *text, int channel, double *values, int capacity);
/* The same, but a null is a failure, which names the setting. */
int formulas_need(struct formulas *formulas, const char *text, int channel, double *values, int capacity);
double formula_value(struct formulas *formulas, const char *text, int channel);

/* Whether `text` matches one of the shell patterns, which have spaces between them. */
bool words_match(const char *patterns, const char *text);

void formulas_refuse(struct formulas *formulas, const char *format, ...) PRINTF_LIKE(2);

#endif
