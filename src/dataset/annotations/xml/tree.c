#include "dataset/annotations/xml/tree.h"

#include <stdio.h>
#include <stdlib.h>

#include <expat.h>
#include <utf8proc.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/lines.h"

enum { MAX_DEPTH = 64, PIECE_BYTES = 1 << 20 };

struct reader {
    XML_Parser parser;
    struct bytes content;
    struct buffer *output;
    int depth, kept_depth;
    size_t open[MAX_DEPTH];
    const char *wanted; /* the attribute to decode */
    bool is_stopped;
    samepix_error *error;
};

static void stop(struct reader *reader) {
    reader->is_stopped = true;
    XML_StopParser(reader->parser, XML_FALSE);
}

static struct bytes text_in_hand(const struct reader *reader) {
    return (struct bytes){reader->content.data + XML_GetCurrentByteIndex(reader->parser),
                          (size_t)XML_GetCurrentByteCount(reader->parser)};
}

static void open_element(void *context, const char *name, const char **attributes) {
    struct reader *reader = context;
    if (reader->depth == MAX_DEPTH) {
        error_set(reader->error, SAMEPIX_TOO_LARGE, "it is nested past the limit of %d levels", MAX_DEPTH);
        stop(reader);
        return;
    }
    reader->open[reader->depth++] = reader->output->size / sizeof(struct element);
    if (reader->depth <= reader->kept_depth &&
        !buffer_append(reader->output, &(struct element){.tag = text_in_hand(reader)}, sizeof(struct element),
                       reader->error))
        stop(reader);
}

static void close_element(void *context, const char *name) {
    struct reader *reader = context;
    if (reader->is_stopped || reader->depth-- > reader->kept_depth)
        return;
    const size_t index = reader->open[reader->depth];
    struct element *element = (struct element *)reader->output->data + index;
    const bool is_empty = element->tag.data[element->tag.size - 2] == '/';
    element->descendants = reader->output->size / sizeof *element - index - 1;
    element->inside =
        is_empty ? (struct bytes){0} : bytes_between(end_of(element->tag), text_in_hand(reader).data);
    element->whole = is_empty ? element->tag : bytes_between(element->tag.data, end_of(text_in_hand(reader)));
}

/* What an entity stands for has no place in the text, and can be made to grow without bound. */
static void refuse_entity(void *context, const char *name, int is_parameter, const char *value, int length,
                          const char *base, const char *system_id, const char *public_id,
                          const char *notation) {
    struct reader *reader = context;
    error_set(reader->error, SAMEPIX_BAD_INPUT, "it declares entities, which samepix does not expand");
    stop(reader);
}

static bool feed(struct reader *reader, struct bytes text, bool is_last) {
    size_t at = 0;
    do {
        const size_t size = MIN(text.size - at, PIECE_BYTES);
        if (XML_Parse(reader->parser, (const char *)text.data + at, (int)size,
                      is_last && at + size == text.size) != XML_STATUS_OK) {
            const enum XML_Error code = XML_GetErrorCode(reader->parser);
            if (reader->is_stopped)
                return false;
            return code == XML_ERROR_NO_MEMORY
                       ? fail_memory(reader->error)
                       : fail(reader->error, SAMEPIX_BAD_INPUT,
                              "line %lu: this is not valid XML in UTF-8: %s",
                              (unsigned long)XML_GetCurrentLineNumber(reader->parser), XML_ErrorString(code));
        }
        at += size;
    } while (at < text.size);
    return true;
}

static bool begin(struct reader *reader, XML_StartElementHandler open, XML_EndElementHandler close) {
    if (!(reader->parser = XML_ParserCreate(NULL)))
        return fail_memory(reader->error);
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, open, close);
    XML_SetEntityDeclHandler(reader->parser, refuse_entity);
    return true;
}

bool xml_parse(struct bytes content, int depth, struct buffer *elements, samepix_error *error) {
    struct reader reader = {.content = content, .output = elements, .kept_depth = depth, .error = error};
    if (content.size && memchr(content.data, '\0', content.size))
        return fail(error, SAMEPIX_BAD_INPUT, "it holds NUL bytes; save UTF-16 text as UTF-8");
    const bool done = begin(&reader, open_element, close_element) && feed(&reader, content, true);
    XML_ParserFree(reader.parser);
    return done;
}

static void take_attribute(void *context, const char *name, const char **attributes) {
    struct reader *reader = context;
    for (; *attributes; attributes += 2)
        if (!strcmp(attributes[0], reader->wanted) &&
            !buffer_append(reader->output, attributes[1], strlen(attributes[1]) + 1, reader->error))
            stop(reader);
}

bool decode_attribute(struct bytes prolog, const struct element *element, const char *name,
                      struct buffer *output, samepix_error *error) {
    struct reader reader = {.output = output, .wanted = name, .error = error};
    const size_t start = output->size;
    const bool done = begin(&reader, take_attribute, NULL) && feed(&reader, prolog, false) &&
                      feed(&reader, element->tag, false);
    XML_ParserFree(reader.parser);
    return done && (output->size > start || fail(error, SAMEPIX_BAD_INPUT, "an element has no %s", name));
}

static void take_text(void *context, const char *text, int size) {
    struct reader *reader = context;
    if (!buffer_append(reader->output, text, (size_t)size, reader->error))
        stop(reader);
}

void name_object_in_xml(struct rewriter *rewriter, struct bytes spelling) {
    struct buffer name = {0};
    samepix_error error = {0};
    struct reader reader = {.output = &name, .error = &error};
    bool is_decoded =
        rewriter->draws && (contains(spelling, "&") || contains(spelling, "<")) && begin(&reader, NULL, NULL);
    if (is_decoded) {
        XML_SetCharacterDataHandler(reader.parser, take_text);
        is_decoded = feed(&reader, bytes_of_text("<a>"), false) && feed(&reader, spelling, false) &&
                     feed(&reader, bytes_of_text("</a>"), true);
        XML_ParserFree(reader.parser);
    }
    rewriter->lacks_memory |= error.status == SAMEPIX_NO_MEMORY;
    name_object(rewriter, -1, is_decoded ? bytes_of_buffer(&name) : spelling);
    buffer_free(&name);
}

static struct bytes name_in(struct bytes tag) {
    return take_word(&tag, "< \t\r\n/>");
}

bool xml_has_root(struct bytes start, const char *name) {
    while (starts_with(start = trim_spaces(start), "<?") || starts_with(start, "<!")) {
        struct bytes rest = start;
        const bool has_subset = contains(take_word(&rest, ">"), "[");
        const char *closing = starts_with(start, "<!--") ? "-->" : has_subset ? "]>" : ">";
        const uint8_t *end = memmem(start.data, start.size, closing, strlen(closing));
        if (!end)
            return false;
        start = bytes_between(end + strlen(closing), end_of(start));
    }
    return starts_with(start, "<") && bytes_equal(name_in(start), bytes_of_text(name));
}

struct bytes element_name(const struct element *element) {
    return name_in(element->tag);
}

bool is_element(const struct element *element, const char *names) {
    return is_word_among(element_name(element), names);
}

const struct element *find_child(const struct element *parent, const char *names) {
    if (parent)
        FOR_EACH_CHILD (child, parent)
            if (is_element(child, names))
                return child;
    return NULL;
}

struct bytes child_text(const struct element *parent, const char *names) {
    const struct element *child = find_child(parent, names);
    return child && !child->descendants ? trim_spaces(child->inside) : (struct bytes){0};
}

/* expat has checked the tag. */
struct bytes attribute(const struct element *element, const char *name) {
    struct bytes rest = bytes_between(end_of(element_name(element)), end_of(element->tag));
    for (struct bytes key; (key = take_word(&rest, " \t\r\n=/>")).size;) {
        const uint8_t *opening = rest.data;
        while (*opening != '"' && *opening != '\'')
            opening++;
        const uint8_t *closing = memchr(opening + 1, *opening, (size_t)(end_of(rest) - opening - 1));
        if (bytes_equal(key, bytes_of_text(name)))
            return bytes_between(opening + 1, closing);
        rest = bytes_between(closing + 1, end_of(rest));
    }
    return (struct bytes){0};
}

struct bytes element_lines(const struct element *element, struct bytes content) {
    const uint8_t *start = element->whole.data;
    struct bytes rest = bytes_between(end_of(element->whole), end_of(content));
    while (start > content.data && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    if (start > content.data && start[-1] != '\n' && start[-1] != '\r')
        return element->whole;
    if (!starts_with(rest, "\n") && !starts_with(rest, "\r"))
        return element->whole;
    take_line(&rest);
    return bytes_between(start, rest.data);
}

struct change {
    struct bytes old;
    size_t start, end; /* in `texts` */
};

static void end_change(struct rewriter *rewriter, struct changes *changes, struct bytes old, size_t start) {
    if (old.data)
        put_into(rewriter, &changes->list, &(struct change){old, start, changes->texts.size},
                 sizeof(struct change));
}

void change_text(struct rewriter *rewriter, struct changes *changes, struct bytes old, const char *text) {
    const size_t start = changes->texts.size;
    put_into(rewriter, &changes->texts, text, strlen(text));
    end_change(rewriter, changes, old, start);
}

void change_number(struct rewriter *rewriter, struct changes *changes, struct bytes old, double value,
                   int places) {
    char text[DECIMAL_TEXT_SIZE + 1] = "";
    double given;
    decimal_format(value, places, text);
    if (!decimal_parse(old, &given) || given != value)
        change_text(rewriter, changes, old, text);
}

/* Numbers stand for all but plain ASCII, which holds in any encoding that the file declares. */
bool change_name(struct rewriter *rewriter, struct changes *changes, struct bytes old, const char *name,
                 samepix_error *error) {
    const size_t start = changes->texts.size;
    if (!old.data || bytes_equal(old, bytes_of_text(name)))
        return true;
    for (utf8proc_ssize_t length; *name; name += length) {
        utf8proc_int32_t letter;
        char text[16];
        if ((length = utf8proc_iterate((const uint8_t *)name, -1, &letter)) < 0 || letter < ' ' ||
            (letter | 1) == 0xffff)
            return fail(error, SAMEPIX_BAD_INPUT, "XML cannot hold the image's new name; rename it");
        const bool is_plain = letter < 0x7f && !strchr("<>&\"'", letter);
        put_into(rewriter, &changes->texts, text,
                 (size_t)(is_plain ? snprintf(text, sizeof text, "%c", letter)
                                   : snprintf(text, sizeof text, "&#%d;", letter)));
    }
    end_change(rewriter, changes, old, start);
    return true;
}

static int compare_places(const void *left, const void *right) {
    const struct bytes a = ((const struct change *)left)->old, b = ((const struct change *)right)->old;
    return a.data != b.data ? (a.data > b.data) - (a.data < b.data) : (a.size < b.size) - (a.size > b.size);
}

void put_changed(struct rewriter *rewriter, struct bytes text, struct changes *changes) {
    struct change *all = (struct change *)changes->list.data;
    const size_t count = changes->list.size / sizeof *all;
    const uint8_t *copied = text.data;
    if (count)
        qsort(all, count, sizeof *all, compare_places);
    for (size_t index = 0; index < count; index++) {
        if (all[index].old.data < copied)
            continue;
        put_range(rewriter, copied, all[index].old.data);
        if (all[index].end > all[index].start)
            put_range(rewriter, changes->texts.data + all[index].start, changes->texts.data + all[index].end);
        copied = end_of(all[index].old);
    }
    put_range(rewriter, copied, end_of(text));
    buffer_free(&changes->list);
    buffer_free(&changes->texts);
}
