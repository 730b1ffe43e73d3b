/* What compare, identify, explain and check share. */
#ifndef CLI_DIAGNOSTIC_COMMANDS_H
#define CLI_DIAGNOSTIC_COMMANDS_H

#include <string.h>

#include "cli/command.h"
#include "diagnose/text.h"
#include "formats/json.h"

/* The "version" of each command's JSON. New fields do not change it. */
enum { REPORT_VERSION = 1 };

extern const struct command compare_command, identify_command, explain_command, check_command;

/* Fills a struct dataset. */
extern const struct option_group dataset_reading_options;

/* These three take over their arguments. After a failure the container is NULL, and stays so. */
void json_push(json_t **array, json_t *item);
void json_put(json_t **object, const char *key, json_t *value);
json_t *json_with_path(json_t *object, const char *path);
/* JSON has no infinity, so that is null. */
json_t *json_finite(double value);
json_t *json_words(const char *options);

/* These two release their argument, and return `status` unless the output failed. */
int print_text(struct text *text, int status);
int print_json_line(json_t *value, int status);

/* An option's `parse`, for a struct extent. */
bool parse_both_sides(void *field, const char *text, samepix_error *error);
/* For messages. */
const char *input_name(const char *path);

#endif
