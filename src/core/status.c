#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[4096];

void error_set(const char *format, ...)
{
    char text[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *sumac_last_error(void)
{
    return message;
}

const char *sumac_status_name(sumac_status status)
{
    static const char *const names[] = {
        [SUMAC_OK] = "success",
        [SUMAC_ERROR_ARGUMENT] = "invalid argument",
        [SUMAC_ERROR_FILE] = "unusable file",
        [SUMAC_ERROR_MESH] = "invalid mesh",
        [SUMAC_ERROR_MEMORY] = "out of memory",
        [SUMAC_ERROR_LIMIT] = "past a limit",
        [SUMAC_ERROR_DEVICE] = "device failure",
        [SUMAC_ERROR_UNSUPPORTED] = "not supported",
        [SUMAC_ERROR_COMPILE] = "compilation failed",
        [SUMAC_ERROR_SOLVE] = "solve failed",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *sumac_version(void)
{
    return SUMAC_VERSION_STRING;
}
