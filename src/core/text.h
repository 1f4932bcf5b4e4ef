/* Strings that grow. */
#pragma once

#include "core/status.h"

/** Starts zeroed. After a failure further appends do nothing, so check `status` once at the end. */
typedef struct {
    char *chars; /* owned, ends in a zero; NULL until the first append */
    int64_t length;
    int64_t capacity;
    sumac_status status;
} text_buffer;

void text_append(text_buffer *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_free(text_buffer *text);

/** An owned copy, to release with free(). */
sumac_status text_copy(const char *chars, char **copy);
