/* The places in cells that node tags hold. */
#include "mesh/tags.h"
