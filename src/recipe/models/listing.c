#include "recipe/models/listing.h"

#include <string.h>

#include "recipe/models/classes.h"

static const char *backends_of(const struct model_class *entry) {
    return !(entry->traits & HAS_PIL)        ? "torchvision"
           : entry->traits & HAS_TORCHVISION ? "torchvision pil"
                                             : "pil";
}

static json_t *words_json(const char *words) {
    json_t *list = json_array();
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        json_push(&list, json_stringn(words, length));
    return list;
}

json_t *model_classes_json(void) {
    json_t *list = json_array();
    for (const struct model_class *entry = model_classes; entry->name; entry++)
        json_push(&list,
                  json_pack("{ss+ so so}", "class", entry->name, "ImageProcessor", "backends",
                            words_json(backends_of(entry)), "model_types", words_json(entry->model_types)));
    return list;
}

void model_classes_text(struct text *text) {
    text_add(text,
             "--model reads the files of timm and open_clip, and these image processors of transformers:\n");
    for (const struct model_class *entry = model_classes; entry->name; entry++)
        text_add(text, "  %-28s %-16s %s\n", entry->name, backends_of(entry), entry->model_types);
}
