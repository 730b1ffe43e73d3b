/* --model: from a model's own configuration to a recipe. */
#ifndef RECIPE_MODELS_MODEL_H
#define RECIPE_MODELS_MODEL_H

#include <limits.h>

#include "base/option.h"

enum backend { BACKEND_DEFAULT, BACKEND_TORCHVISION, BACKEND_PIL };
enum { SETTINGS_SIZE = 4096, MODEL_WARNINGS = 4 };

/* After the name of a class in resume state. */
#define OLDER_MARK " of transformers 4"

/* Plain data. All zeros is no model. */
struct model {
    /* The options. */
    char source[PATH_MAX];
    const char *text; /* of a configuration that is given in place of a source; borrowed until model_load() */
    enum backend backend;
    char overrides[SETTINGS_SIZE]; /* a JSON object, or empty */

    /* What model_load() found. It also settles `backend`. */
    const struct model_class *class;
    char settings[SETTINGS_SIZE]; /* a JSON object: each setting that the class reads */
    char warnings[MODEL_WARNINGS][256];
    bool is_older, follows_older_rule; /* see older.h */
    bool takes_pictures;               /* that are decoded already */
    bool implies_background;           /* for those, as the user gave none */
    bool rescales;                     /* its mean is taken from values of at most 1 */
    samepix_spec asked;                /* the resampling options, as they were given */
};

/* The Python package whose preprocessing a loaded model reproduces. */
struct model_package {
    const char *name;
    samepix_release installed; /* as in struct releases */
    samepix_release known;
    samepix_release first_alike; /* earlier ones have the rules of older.h */
    samepix_release oldest;
};

struct options;
struct recipe;

extern const struct option_group model_options; /* fills a struct options */
extern const struct name backend_names[];

/* Reads the model's files, if the options name one. Call it before anything fills in their defaults. */
bool model_load(struct options *options, samepix_error *error);
/* The processors of transformers treat an image that is decoded already otherwise than a file. */
void model_take_decoded_pictures(struct options *options);
/* Before model_load(): takes the rules and the back end that a job's state names. Both may be NULL. */
void model_take_stored(struct options *options, const char *class, const char *backend);
struct model_package model_package_of(const struct options *options);
/* Adds the loaded model's steps and outputs, with the changes that the other options ask for. */
bool model_add_steps(struct recipe *recipe, const struct options *options, samepix_error *error);

#endif
