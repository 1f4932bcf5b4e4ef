/* Tags as options give them. */
#include "problem.h"
