/* The usual ways from 8-bit levels to a model's input. */
#ifndef DIAGNOSE_COMPARE_NORMALISATIONS_H
#define DIAGNOSE_COMPARE_NORMALISATIONS_H

/* (level / 255 - mean) / std. */
struct normalisation {
    const char *name;
    double mean[3], std[3];
};

enum { NORMALISATIONS = 5 };
extern const struct normalisation normalisations[NORMALISATIONS];

#endif
