/* An XML file as its own text and the places of its elements, so that all but new values keep their spelling.
 */
#ifndef DATASET_ANNOTATIONS_XML_TREE_H
#define DATASET_ANNOTATIONS_XML_TREE_H

#include "dataset/annotations/rewriter.h"

/* Elements are in the order of the file, so the first is the root, and an element's own follow it. */
struct element {
    struct bytes whole, tag, inside; /* `tag` is the opening one */
    size_t descendants;
};

/* Appends a struct element for each. Deeper than `depth` they are only checked. */
bool xml_parse(struct bytes content, int depth, struct buffer *elements, samepix_error *error);
/* Whether the first element of text that may end anywhere has that name. */
bool xml_has_root(struct bytes start, const char *name);

#define FOR_EACH_CHILD(child, parent)                                                                        \
    for (const struct element *(child) = (parent) + 1; (child) <= (parent) + (parent)->descendants;          \
         (child) += (child)->descendants + 1)

struct bytes element_name(const struct element *element);
/* `names` has a space on each side of each. */
bool is_element(const struct element *element, const char *names);
/* The first of that name, or NULL. `parent` may be NULL. */
const struct element *find_child(const struct element *parent, const char *names);
/* These two give text as it is spelt, without the spaces or quotes around it. It has no data if absent. */
struct bytes child_text(const struct element *parent, const char *names);
struct bytes attribute(const struct element *element, const char *name);
/* With the indent before it and the line break after it, if it has its lines to itself. */
struct bytes element_lines(const struct element *element, struct bytes content);
/* Appends what an attribute means, and a NUL. `prolog` is all before the root. */
bool decode_attribute(struct bytes prolog, const struct element *element, const char *name,
                      struct buffer *output, samepix_error *error);

/* As name_object(), for a name as an element or an attribute spells it. */
void name_object_in_xml(struct rewriter *rewriter, struct bytes spelling);

/* Changes to a text, in any order. Starts as zeros. */
struct changes {
    struct buffer list, texts;
};

/* These do nothing if `old` has no data. */
void change_text(struct rewriter *rewriter, struct changes *changes, struct bytes old, const char *text);
void change_number(struct rewriter *rewriter, struct changes *changes, struct bytes old, double value,
                   int places);
bool change_name(struct rewriter *rewriter, struct changes *changes, struct bytes old, const char *name,
                 samepix_error *error);
/* Puts the changed text, and frees the changes. One that lies inside another is left out. */
void put_changed(struct rewriter *rewriter, struct bytes text, struct changes *changes);

#endif
