/* What lies behind the handles of samepix_pipeline.h. */
#ifndef API_OBJECTS_H
#define API_OBJECTS_H

#include <stdatomic.h>

#include "dataset/samples/driver.h"

struct samepix_recipe {
    atomic_long owners; /* the caller, and each pipeline */
    struct recipe plain;
    /* For pictures in a stack; or, as a model's are all alike there, for those that it is given decoded. */
    struct recipe other;
};

/* One thread's share of a pipeline. */
struct workspace {
    struct sample sample;
    struct pipeline *pipeline; /* of those, the one that made its result */
    struct source source;
    struct buffer gathered; /* an array that had gaps */
};

enum { KEPT_WORKSPACES = 256 };

struct samepix_pipeline {
    struct samepix_recipe *recipe;
    struct device *device;
    /* Those not in use. No lock guards them, since a fork() could leave one locked. */
    _Atomic(struct workspace *) idle[KEPT_WORKSPACES];
};

struct workspace *workspace_take(samepix_pipeline *pipeline, samepix_error *error);
/* Closes its input. Accepts NULL. */
void workspace_give_back(samepix_pipeline *pipeline, struct workspace *workspace);

#endif
