/* From the points and edges that a source tags to places in cells. */
#include "mesh/tags.h"
