/* Ctrl-C and its like, for work that must tidy up before it ends. */
#ifndef TOOLS_RESIZE_ENDINGS_H
#define TOOLS_RESIZE_ENDINGS_H

#include <stdatomic.h>

extern atomic_bool is_interrupted;

/* The first signal then only sets that flag. A second one ends the program at once. */
void endings_catch(void);
/* Ends the program by the signal that came, if one did. */
void endings_raise(void);

#endif
