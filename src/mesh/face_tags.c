/* The faces that a tag selects, each once and with its normal. */
#include "mesh/tags.h"
