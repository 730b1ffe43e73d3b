#include "base/io/path.h"
#include "dataset/containers/kinds.h"
