/* --model: from a model's own configuration to a recipe. */
#ifndef RECIPE_MODELS_MODEL_H
#define RECIPE_MODELS_MODEL_H

#include <limits.h>

#include "base/option.h"

enum backend { BACKEND_DEFAULT, BACKEND_TORCHVISION, BACKEND_PIL };
enum { SETTINGS_SIZE = 4096, MODEL_WARNINGS = 3 };

/* Plain data. All zeros is no model. */
struct model {
    /* The options. */
    char source[PATH_MAX];
    enum backend backend;
    char overrides[SETTINGS_SIZE]; /* a JSON object, or empty */

    /* What model_load() found. It also settles `backend`. */
    const struct model_class *class;
    char settings[SETTINGS_SIZE]; /* a JSON object: each setting that the class reads */
    char warnings[MODEL_WARNINGS][256];
    samepix_spec asked; /* the resampling options, as they were given */
};

struct options;
struct recipe;

extern const struct option_group model_options; /* fills a struct options */
extern const struct name backend_names[];

/* Reads the model's files, if the options name one. Call it before anything fills in their defaults. */
bool model_load(struct options *options, samepix_error *error);
/* The same from memory: `text` is one of the files that a model's folder can hold. */
bool model_load_text(struct options *options, const char *text, size_t size, samepix_error *error);
/* Adds the loaded model's steps and outputs, with the changes that the other options ask for. */
bool model_add_steps(struct recipe *recipe, const struct options *options, samepix_error *error);

#endif
