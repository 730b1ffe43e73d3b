/* All that a step's own file needs. */
#ifndef STEPS_TYPE_H
#define STEPS_TYPE_H

#include "base/limits.h"
#include "steps/arguments.h"
#include "steps/bench.h"
#include "steps/planner.h"
#include "steps/python.h"
#include "steps/resolver.h"

#define AT(member) (offsetof(struct step, member) - offsetof(struct step, arguments))

#endif
