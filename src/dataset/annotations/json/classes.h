/* The class that JSON gives an object: a number, or a name. */
#ifndef DATASET_ANNOTATIONS_JSON_CLASSES_H
#define DATASET_ANNOTATIONS_JSON_CLASSES_H

#include "dataset/annotations/rewriter.h"

/* Of a member's key or a column's title, such as "category". */
bool names_class(struct bytes key);
/* The value of the member that tells the class best; empty if there is none. It may be a list. */
struct bytes find_class(struct bytes object);
/* As name_object(). Any value but a string or a number is no class. */
void name_object_by(struct rewriter *rewriter, struct bytes value);

#endif
