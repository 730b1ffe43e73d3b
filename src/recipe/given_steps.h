/* The steps that --step and --recipe name one by one. */
#ifndef RECIPE_GIVEN_STEPS_H
#define RECIPE_GIVEN_STEPS_H

#include "recipe/recipe.h"

enum { MAX_GIVEN_STEPS = 36, MAX_RECIPE_FILE_BYTES = 1 << 18 };

/* Plain data. All zeros is none. */
struct given_steps {
    int count;
    size_t size;
    char texts[16384]; /* each step as step_show() writes it, with its NUL */
    char model[16384]; /* the text of a recipe file's model, which the options only borrow */
};

struct options;

/* struct given_steps */
bool parse_step(void *field, const char *text, samepix_error *error);
void show_steps(const void *field, struct text *text);
bool given_steps_add(struct given_steps *steps, const struct step *step, samepix_error *error);
/* Names each resize's library, release and mode, which by default are those of `asked`. Checks the groups. */
bool given_steps_finish(struct options *options, const samepix_spec *asked, samepix_error *error);
/* Appends them to the recipe. */
bool given_steps_lower(const struct options *options, struct recipe *recipe, samepix_error *error);
bool given_steps_have(const struct given_steps *steps, const char *name);

/* struct options. The text is a path, or the file's contents if it starts with {. */
bool parse_recipe(void *field, const char *text, samepix_error *error);
/* Appends the contents of a recipe file. */
bool recipe_file_read(const char *path, struct buffer *text, samepix_error *error);
/* Appends a recipe file that stands for the options anywhere. They are not finished yet. */
bool recipe_file_write(const struct options *options, struct buffer *file, samepix_error *error);

#endif
