#include "dataset/annotations/yolo/links.h"

/* Leaves single slashes between the components, none at the end, and no "./". */
static struct path tidied(const char *text) {
    struct path path = {"/"};
    size_t length = *text == '/';
    while (*(text += strspn(text, "/\\"))) {
        const size_t size = strcspn(text, "/\\");
        if ((size != 1 || *text != '.') && length + size + 2 <= PATH_MAX) {
            if (length && path.text[length - 1] != '/')
                path.text[length++] = '/';
            memcpy(path.text + length, text, size);
            length += size;
        }
        text += size;
    }
    path.text[length] = '\0';
    return length ? path : path_of(".");
}

enum link_fate follow_link(const struct relocation *relocation, const char *root, const char *written,
                           struct path *moved, bool *is_direct) {
    const struct path own = tidied(written),
                      whole = *root && *own.text != '/' ? tidied(path_of("%s/%s", root, own.text).text) : own;
    const char *shortest = own.text;
    while (!strncmp(shortest, "../", 3))
        shortest += 3;
    enum link_fate fate = LINK_UNKNOWN;
    /* A last component alone, such as "images", fits too many places. */
    for (const char *end = whole.text; !fate && end; end = strchr(end, '/') ? strchr(end, '/') + 1 : NULL)
        if (strchr(end, '/') || !strcmp(end, shortest))
            fate = relocation->find(relocation->context, end, moved);
    if (!fate && *root && !strcmp(own.text, "."))
        fate = relocation->find(relocation->context, ".", moved);
    if (fate == LINK_KEPT)
        *moved = tidied(moved->text);
    *is_direct = fate == LINK_KEPT && !strcmp(moved->text, own.text);
    return fate;
}
