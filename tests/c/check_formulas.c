/* Parses every formula of every model's rows, whatever the settings, and shows that faulty ones are refused.
 */
#include <stdio.h>

#include "recipe/models/builder.h"
#include "recipe/models/older.h"

static int checked, faults;

static void check(const char *owner, const char *text) {
    samepix_error error;
    checked += text && *text;
    if (!text || formulas_check(text, &error))
        return;
    printf("%s: %s\n", owner, error.message);
    faults++;
}

/* A word of a list of numbers may be a quantity of the image. */
static void check_numbers(const char *owner, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
        char word[256];
        int quantity;
        snprintf(word, sizeof word, "%.*s", (int)length, words);
        check(owner, name_find(quantity_names, word, &quantity) ? NULL : word);
    }
}

static void check_rows(const char *owner, const struct row *rows) {
    for (const struct row *row = rows; row && row->kind; row++) {
        const char *const texts[] = {row->when,  row->filter, row->multiple, row->fill,   row->std,
                                     row->slots, row->pads,   row->reversed, row->in_bf16};
        for (size_t index = 0; index < COUNT_OF(texts); index++)
            check(owner, texts[index]);
        (row->kind == ROW_OUTPUT && row->output == HOLDS_NUMBERS ? check_numbers : check)(owner,
                                                                                          row->arguments);
        for (const struct form *form = row->forms; form && form->rule; form++) {
            check(owner, form->arguments);
            check(owner, form->when);
        }
        check_rows(owner, row->rows);
    }
}

int main(void) {
    static const char *const faulty[] = {
        "do_resise", "size.heigth", "crop_mode.sqash", "floor(2)", "min(1)", "int(1,2)", "int(2", "1*", "1+2",
        "1  2",      "!",           "0 do_resise"};
    for (const struct model_class *class = model_classes; class->name; class ++)
        check_rows(class->name, class->family);
    check_rows(open_clip_class.name, open_clip_class.family);
    for (const struct older_rule *rule = older_rules; rule->classes; rule++)
        check(rule->classes, rule->refused_when);
    for (size_t index = 0; index < COUNT_OF(faulty); index++)
        if (formulas_check(faulty[index], &(samepix_error){0}))
            faults += printf("'%s' was taken\n", faulty[index]) > 0;
    printf("%d formulas, %d faults\n", checked, faults);
    return faults > 0;
}
