#include "api/guest.h"

#include <string.h>

#include "base/spelling.h"
#include "dataset/options.h"

bool visit_begin(struct visit *visit) {
    visit->keeps_dashes = false;
    visit->own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    visit->host = uselocale(visit->own);
    return visit->own || fail_memory(&visit->error);
}

static bool is_value(const char *name, const char *word) {
    bool negated;
    int unused;
    size_t offset;
    const struct option_spec *option = option_find_among(job_groups, name, &negated, &offset);
    return option && option->value_name &&
           (strspn(word, "0123456789") || (option->choices && name_find(option->choices, word, &unused)) ||
            strchr(word, '@') || !strcmp(word, "auto") || !strcmp(word, "latest"));
}

void respell_for_caller(char *message, size_t capacity) {
    respell_options(message, capacity, is_value);
}

samepix_status visit_end(struct visit *visit, bool done, samepix_error *error) {
    if (!done && error) {
        *error = visit->error;
        if (!visit->keeps_dashes)
            respell_for_caller(error->message, sizeof error->message);
    }
    uselocale(visit->host);
    if (visit->own)
        freelocale(visit->own);
    return done ? SAMEPIX_OK : visit->error.status;
}
