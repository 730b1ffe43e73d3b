/* Declaring a step's arguments, and steps as text: NAME[:KEY=VALUE,...]. */
#ifndef STEPS_ARGUMENTS_H
#define STEPS_ARGUMENTS_H

#include "base/number.h"
#include "steps/resolved.h"

typedef bool value_parser(void *field, const char *text, samepix_error *error);
typedef void value_writer(const void *field, struct text *text);

/* struct numbers; struct values. Numbers, or fractions, with commas or colons between. */
value_parser parse_numbers, parse_list;
value_writer show_numbers, show_list;
/* double */
value_parser parse_number, parse_chance;
value_writer show_number;
/* struct extent: N or WxH */
value_parser parse_sides;
value_writer show_sides;
/* struct sizing: a rule's name and its arguments, as in short:256 */
value_parser parse_rule;
value_writer show_rule;
/* With 17 digits, as resume state has always had them. */
void show_reals(const double *values, int count, struct text *text);
/* At *cursor, a number or a fraction that is no further from 0 than any step can use. */
bool scan_fraction(const char **cursor, double *value);

#define ARGUMENTS(...) ((const struct option_spec[]){__VA_ARGS__, {0}})
#define CHOICES(...) ((const struct name[]){__VA_ARGS__, {NULL, 0}})
#define WITH(value) .parse = parse_##value, .show = show_##value
#define CUSTOM(name, value_name, help, at, value)                                                            \
    { name, 0, value_name, help, OPTION_CUSTOM, at, WITH(value) }
/* From `least` to `most` of them. */
#define NUMBERS(name, value_name, help, at, least, most)                                                     \
    { name, 0, value_name, help, OPTION_CUSTOM, at, .low = (least), .high = (most), WITH(numbers) }
#define WHOLE(name, help, at, least, most)                                                                   \
    { name, 0, "N", help, OPTION_INT32, at, .low = (least), .high = (most) }
#define FLAG(name, help, at)                                                                                 \
    { name, 0, NULL, help, OPTION_FLAG, at }
#define FILL(at) NUMBERS("fill", "VALUES", "one for all channels, or one for each (0)", at, 1, 4)

/* Makes one number X the range from `centre` - X to `centre` + X, and checks that the range is in order and
 * from `least` to `most`. An absent one stays so. */
bool settle_range(struct numbers *range, const char *name, double centre, double least, double most,
                  samepix_error *error);
/* Fails unless the argument was given. */
bool need_argument(bool is_given, const char *name, samepix_error *error);

/* Sets the step to the defaults of that name. */
bool step_start(struct step *step, const char *name, size_t length, samepix_error *error);
/* `value` is NULL for a bare key. */
bool step_set(struct step *step, const char *key, const char *value, samepix_error *error);
/* Checks that the arguments go together. */
bool step_finish(struct step *step, samepix_error *error);
/* All three. */
bool step_parse(struct step *step, const char *text, samepix_error *error);

/* Calls `take` with the text of each argument that step_set() needs to make the step again. */
typedef void argument_taker(void *context, const char *key, const struct text *value);
void step_each_argument(const struct step *step, argument_taker *take, void *context);
/* The text that step_parse() reads back. */
void step_show(const struct step *step, struct text *text);
/* The same for a resolved step whose type has no words of its own. */
void resolved_step_show(const struct resolved_step *step, struct text *text);
/* What an option of any kind has stored in `target`; nothing if it is not in force. */
void option_show(const struct option_spec *option, const void *target, struct text *text);
/* Each step with its arguments, for help. */
void steps_list(struct text *text);

#endif
