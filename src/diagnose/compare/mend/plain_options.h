/* Options cannot change the steps of a recipe file, so the usual ones are turned back into options. */
#ifndef DIAGNOSE_COMPARE_MEND_PLAIN_OPTIONS_H
#define DIAGNOSE_COMPARE_MEND_PLAIN_OPTIONS_H

#include "diagnose/option_set.h"

/* The method and the size stand apart, so that others can take their place. */
struct plain_options {
    struct option_set method, size, rest;
};

/* On zeros. Passes over what options cannot say, so the caller must check that they give the same result. */
void plain_options_of(const struct recipe *recipe, struct plain_options *plain);

#endif
