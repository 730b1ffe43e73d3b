/* What identify is asked, and what it finds. Nothing here prints. */
#ifndef DIAGNOSE_IDENTIFY_REQUEST_H
#define DIAGNOSE_IDENTIFY_REQUEST_H

#include "diagnose/compare/causes.h"
#include "diagnose/identify/matches.h"

struct identify_request {
    struct decode_options decode;
    enum layout resized_layout;
    const char *model;

    struct source files[2];
    struct trials trials;
    struct matches matches;
    bool model_is_exact;
    struct causes model_causes; /* how the target differs from what the model makes */
};

/* Fills a struct identify_request. */
extern const struct option_group identify_options;

/* On zeros. */
void identify_request_init(struct identify_request *request);
void identify_request_free(struct identify_request *request);
/* From the original and the resized one. `culprit` gets the index of the one that failed, or -1. */
bool identify_request_run(struct identify_request *request, const samepix_input inputs[2], int *culprit,
                          samepix_error *error);

#endif
