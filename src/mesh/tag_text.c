/* Which tags a text stands for. */
#include "mesh/tags.h"
