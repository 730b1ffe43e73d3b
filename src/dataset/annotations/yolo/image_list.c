/* A list with the path of an image on each line, as Darknet's train.txt is. A class or a caption may go with
 * it. */
#include "dataset/annotations/lines.h"
#include "dataset/annotations/yolo/links.h"

#define GAPS " \t,;|#\""

/* A path may have any of those in it, so it counts from the line's start. Empty if the line has none. */
static struct bytes first_path(struct bytes line) {
    line = trim_spaces(line);
    for (struct bytes rest = line, word; (word = take_word(&rest, GAPS)).size;)
        if (is_image_name(word))
            return bytes_between(line.data, end_of(word));
    return (struct bytes){0};
}

/* A caption may be the name of a file too, or an address. A table has a header. */
static bool probe(const char *name, struct bytes start) {
    enum { LINES = 16 };
    int paths = 0;
    bool has_folder = false;
    for (bool is_first = true; start.size && paths < LINES; is_first = false) {
        const struct bytes line = trim_spaces(take_line(&start)), path = first_path(line);
        if (line.size && (!path.size || contains(path, "://")) && !is_first)
            return false;
        paths += path.size > 0;
        has_folder |= is_first && path.size == line.size && !contains(path, " ") && !contains(path, "://") &&
                      (contains(path, "/") || contains(path, "\\"));
    }
    return *extension_of(name) && paths > !has_folder;
}

static size_t stem_size(struct bytes path) {
    return (size_t)((const uint8_t *)memrchr(path.data, '.', path.size) - path.data);
}

/* A relative path keeps the folders that its reader starts from. Ultralytics reads "./" as the list's own. */
static bool append_path(struct bytes old, const struct path *moved, struct buffer *output,
                        samepix_error *error) {
    const struct path written = path_of("%.*s", (int)old.size, old.data);
    const char *name = base_name(moved->text);
    const size_t stem = stem_size(old), new_stem = (size_t)(extension_of(name) - name);
    const bool is_absolute =
        *written.text == '/' || (written.text[1] == ':' && strchr("/\\", written.text[2]));
    if (!is_absolute && stem >= new_stem && !memcmp(old.data + stem - new_stem, name, new_stem))
        return buffer_printf(output, error, "%.*s%s", (int)stem, written.text, extension_of(name));
    return buffer_printf(output, error, "./%s", moved->text);
}

/* A name may follow other cells, and its reader may know the folder. */
static enum link_fate follow(const struct relocation *relocation, struct bytes path, struct path *moved,
                             bool *is_direct) {
    const struct path text = path_of("%.*s", (int)MIN(path.size, PATH_MAX), path.data);
    if (strlen(text.text) != path.size)
        return LINK_UNKNOWN;
    const enum link_fate fate = follow_link(relocation, "", text.text, moved, is_direct);
    for (const char *name = base_name(text.text);
         !fate && *name && *text.text != '/' && !contains(path, "://");
         name += strcspn(name, GAPS "\\"), name += *name != 0)
        if (relocation->rename(relocation->context, name, moved))
            return LINK_KEPT;
    return fate;
}

static bool relink_line(struct bytes line, const struct relocation *relocation, struct buffer *output,
                        samepix_error *error) {
    const size_t start = output->size;
    const uint8_t *copied = line.data;
    for (struct bytes path; (path = first_path(bytes_between(copied, end_of(line)))).size;
         copied = end_of(path)) {
        struct path moved;
        bool is_direct = false;
        const enum link_fate fate = follow(relocation, path, &moved, &is_direct);
        if (fate == LINK_LEFT_OUT) {
            output->size = start;
            return true;
        }
        if (!buffer_append(output, copied, (size_t)(path.data - copied), error) ||
            !(fate && !is_direct ? append_path(path, &moved, output, error)
                                 : buffer_append(output, path.data, path.size, error)))
            return false;
    }
    return buffer_append(output, copied, (size_t)(end_of(line) - copied), error);
}

static bool relink(struct bytes content, const struct relocation *relocation, struct buffer *output,
                   samepix_error *error) {
    while (content.size) {
        const uint8_t *start = take_line(&content).data;
        if (!relink_line(bytes_between(start, content.data), relocation, output, error))
            return false;
    }
    return true;
}

const struct annotation_type image_list_type = {
    "a list of images",
    SCOPE_DATASET,
    "list.txt",
    .has_rows = true,
    .format = &(const struct annotation_format){" txt csv tsv ", probe, .relink = relink},
};
