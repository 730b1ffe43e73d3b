#include "diagnose/compare/causes.h"

#include <stdarg.h>
#include <stdio.h>

void causes_add(struct causes *causes, const char *kind, const char *format, ...) {
    if (causes->count == MAX_CAUSES)
        return;
    struct cause *cause = &causes->at[causes->count++];
    cause->kind = kind;
    cause->hint = NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause->text, sizeof cause->text, format, arguments);
    va_end(arguments);
}

void causes_hint(struct causes *causes, const char *hint) {
    causes->at[causes->count - 1].hint = hint;
}

void causes_add_mirror(struct causes *causes, samepix_flip flip) {
    causes_add(causes, "mirror", "mirrored from %s",
               flip == SAMEPIX_FLIP_VERTICAL ? "top to bottom" : "left to right");
}

bool causes_name_odd_one(struct causes *causes, const struct side *first, const struct side *other,
                         bool (*has_trait)(const struct side *), const char *kind, const char *trait) {
    const bool in_first = has_trait(first);
    if (in_first == has_trait(other))
        return false;
    causes_add(causes, kind, "%s %s", (in_first ? first : other)->name, trait);
    return true;
}

void causes_add_shapes(const struct image *first, const struct image *other, struct causes *causes) {
    const samepix_shape a = first->picture.shape, b = other->picture.shape;
    if (a.width != b.width || a.height != b.height)
        causes_add(causes, "size", "size %dx%d against %dx%d", b.width, b.height, a.width, a.height);
    if (a.channels != b.channels)
        causes_add(causes, "size", "%d channel%s against %d", b.channels, b.channels > 1 ? "s" : "",
                   a.channels);
    if (first->count != other->count)
        causes_add(causes, "size", "a batch of %lld against %lld", (long long)other->count,
                   (long long)first->count);
}
