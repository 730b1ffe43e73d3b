#include "geometry/extent.h"
