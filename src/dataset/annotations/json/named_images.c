/* Any other JSON that names images, such as captions or conversations. It follows their new extensions. */
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/lines.h"

/* The next string that names an image, without its quotes. Empty at the end. */
static struct bytes take_name(struct bytes *rest) {
    for (const uint8_t *quote; rest->size && (quote = memchr(rest->data, '"', rest->size));) {
        struct scanner scanner = scanner_of(bytes_between(quote, end_of(*rest)));
        const struct bytes string = scan_value(&scanner);
        *rest = bytes_between(string.size ? end_of(string) : end_of(*rest), end_of(*rest));
        if (is_image_name(unquoted(string)) && !contains(string, "://"))
            return unquoted(string);
    }
    return (struct bytes){0};
}

static bool probe(const char *name, struct bytes start) {
    return take_name(&start).size;
}

static bool relink(struct bytes content, const struct relocation *relocation, struct buffer *output,
                   samepix_error *error) {
    const uint8_t *copied = content.data;
    struct buffer name = {0};
    bool done = true;
    for (struct bytes rest = content, spelt; done && (spelt = take_name(&rest)).size;) {
        struct path renamed;
        name.size = 0;
        if (!scanned_string((struct bytes){spelt.data - 1, spelt.size + 2}, &name, error)) {
            done = error->status != SAMEPIX_NO_MEMORY;
            continue;
        }
        const char *base = base_name((const char *)name.data), *backslash = strrchr(base, '\\');
        if (!relocation->rename(relocation->context, backslash ? backslash + 1 : base, &renamed))
            continue;
        const uint8_t *dot = memrchr(spelt.data, '.', spelt.size);
        done = buffer_append(output, copied, (size_t)(dot - copied), error) &&
               buffer_printf(output, error, "%s", extension_of(renamed.text));
        copied = end_of(spelt);
    }
    buffer_free(&name);
    return done && buffer_append(output, copied, (size_t)(end_of(content) - copied), error);
}

const struct annotation_type named_images_type = {
    "JSON that names images",
    SCOPE_DATASET,
    "json",
    .is_incidental = true,
    .format = &(const struct annotation_format){" json jsonl ", probe, .relink = relink},
};
