#include "outcome.h"

#include <stdarg.h>
#include <stdio.h>

#include "progress.h"

void say(const char *format, ...)
{
    progress_end();
    va_list arguments;
    va_start(arguments, format);
    fputs("sumac: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
