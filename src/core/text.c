#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"

void text_append(text_buffer *text, const char *format, ...)
{
    if (text->status) return;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    text->status = length < 0 ? FAIL(SUMAC_ERROR_LIMIT, "a text is longer than 2 GB")
                              : RESERVE(text->chars, text->capacity, text->length + length + 1);
    if (text->status) return;
    va_start(arguments, format);
    (void)vsnprintf(text->chars + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

void text_free(text_buffer *text)
{
    free(text->chars);
    *text = (text_buffer){0};
}

sumac_status text_copy(const char *chars, char **copy)
{
    const size_t size = strlen(chars) + 1;
    const sumac_status status = ALLOCATE(*copy, (int64_t)size);
    if (!status) memcpy(*copy, chars, size);
    return status;
}
