/* The parts of explain's Python program that are no step's. */
#ifndef DIAGNOSE_EXPLAIN_PYTHON_H
#define DIAGNOSE_EXPLAIN_PYTHON_H

#include "diagnose/explain/explanation.h"
#include "steps/python.h"

/* The releases of its packages, as pip takes them. */
void python_add_needs(const samepix_spec *method, struct text *program);
void python_load(struct python *python, const struct explanation *explanation);

#endif
