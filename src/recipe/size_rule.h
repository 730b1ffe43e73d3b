#include "steps/size_rule.h"
