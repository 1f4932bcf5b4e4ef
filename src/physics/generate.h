/* The code that surrounds a physics when it is compiled. */
#pragma once

#include "core/text.h"
#include "physics/source.h"

/** The structs, the adapter, and last the user's text, so that its macros reach nothing of ours. The adapter
 * is
 *
 *   void sumac_point(const sumac_real *from, sumac_real *to, int stride, int32_t tag)
 *
 * with number k of the rows of declaration.h at from[k * stride] and to[k * stride]. */
void physics_generate_point(const physics_source *source, int dim, sumac_precision precision,
                            text_buffer *code);

/** A whole C file that defines the sumac_loop_finder called `finder`. */
void physics_generate_loops(const physics_source *source, int dim, sumac_precision precision,
                            const char *finder, text_buffer *code);

/** `chars` as a C string literal. */
void physics_generate_string(const char *chars, text_buffer *code);
