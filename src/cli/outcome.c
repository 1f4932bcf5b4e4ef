#include "outcome.h"

#include <stdarg.h>
#include <stdio.h>

#include "progress.h"
#include "ranks.h"

void say(const char *format, ...)
{
    progress_end();
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!ranks_hold_message(message)) fprintf(stderr, "sumac: %s\n", message);
}
