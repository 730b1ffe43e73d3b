/* Finding a model's configuration files. Nothing is downloaded. */
#ifndef RECIPE_MODELS_FOLDER_H
#define RECIPE_MODELS_FOLDER_H

#include "base/io/json.h"

/* Each is an object, or NULL if there is none. */
struct model_files {
    json_t *main;    /* the file that describes the preprocessing */
    json_t *config;  /* config.json, which is read only if `main` names no class */
    json_t *wrapper; /* processor_config.json */
    bool has_open_clip_too;
};

static inline bool is_model_text(const char *source) {
    return *source == '{';
}

/* `source` is a folder, a file, a file's text, or NAME[@REVISION] in the Hugging Face cache. Free them after
 * a failure too. */
bool model_files_read(const char *source, struct model_files *files, samepix_error *error);
void model_files_free(struct model_files *files);
/* Appends a text that stands for those files wherever it is taken. */
bool model_files_pack(const char *source, struct buffer *text, samepix_error *error);

bool parse_json_object(const char *text, size_t size, json_t **object, samepix_error *error);
bool is_timm_config(const json_t *file);
bool is_open_clip_config(const json_t *file);
/* The settings of a transformers image processor, in a file of either kind. */
json_t *processor_settings(json_t *file);
/* The class that settings or config.json name, or NULL. */
const char *processor_type(const json_t *settings);

#endif
