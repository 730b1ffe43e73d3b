/* The parts of explain's Python program that are no step's. */
#ifndef TOOLS_EXPLAIN_PYTHON_H
#define TOOLS_EXPLAIN_PYTHON_H

#include "steps/python.h"
#include "tools/explain/explanation.h"

/* The releases of its packages, as pip takes them. */
void python_add_needs(const samepix_spec *method, struct text *program);
void python_load(struct python *python, const struct explanation *explanation);

#endif
