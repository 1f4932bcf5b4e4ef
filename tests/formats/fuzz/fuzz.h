/* What the libFuzzer targets share. They run in a scratch folder, as run.py starts them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FUZZ_FILE "input"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/** Makes FUZZ_FILE of `start` and then the data. `start` keeps the input to one format. */
void fuzz_write(const char *start, const uint8_t *data, size_t size);

/** Reads a mesh. It aborts unless that gives a mesh that can be measured, or a message that names the file.
 */
void fuzz_read(const char *path);
