#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

outcome report_open(report *out, bool as_json)
{
    *out = (report){.object = json_object(), .as_json = as_json};
    out->lines = open_memstream(&out->text, &out->length);
    return out->object && out->lines ? OUTCOME_OK : REFUSE("too little memory for the report");
}

void report_close(report *out)
{
    if (out->lines) fclose(out->lines);
    free(out->text);
    json_decref(out->object);
}

void report_insert(report *out, json_t *container, const char *key, json_t *value)
{
    out->incomplete |=
        key ? json_object_set_new(container, key, value) : json_array_append_new(container, value);
}

void report_json(report *out, const char *key, json_t *value)
{
    if (key)
        report_insert(out, out->object, key, value);
    else
        json_decref(value);
}

void report_line(report *out, const char *label, const char *format, ...)
{
    if (!label) return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(out->lines, "%-16s ", label);
    vfprintf(out->lines, format, arguments);
    fputc('\n', out->lines);
    va_end(arguments);
}

void report_integer(report *out, const char *key, const char *label, int64_t value)
{
    report_json(out, key, json_integer(value));
    report_line(out, label, "%" PRId64, value);
}

void report_real(report *out, const char *key, const char *label, double value)
{
    report_json(out, key, isfinite(value) ? json_real(value) : json_null());
    report_line(out, label, "%.12g", value);
}

void report_text(report *out, const char *key, const char *label, const char *value)
{
    report_json(out, key, json_of_text(value));
    report_line(out, label, "%s", value);
}

void report_device(report *out, const sumac_device_info *device)
{
    report_text(out, "backend", NULL, device->backend);
    report_text(out, "device", NULL, device->description);
    report_line(out, "device", "%s: %s", device->name, device->description);
    if (*device->note) {
        report_text(out, "backend_note", NULL, device->note);
        report_line(out, "", "auto took the CPU: %s", device->note);
    }
}

json_t *json_of_text(const char *text)
{
    json_t *string = json_string(text);
    if (string) return string;

    unsigned char *utf8 = malloc(2 * strlen(text) + 1);
    if (!utf8) return NULL;
    size_t length = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte >= 0x80) utf8[length++] = 0xC0 | *byte >> 6;
        utf8[length++] = *byte >= 0x80 ? *byte & 0xBF : *byte;
    }
    string = json_stringn((const char *)utf8, length);
    free(utf8);
    return string;
}

outcome report_print(report *out)
{
    char *json = out->as_json ? json_dumps(out->object, JSON_INDENT(2) | JSON_REAL_PRECISION(17)) : NULL;
    outcome result = OUTCOME_OK;
    if (out->incomplete || (out->as_json && !json) || fflush(out->lines) != 0 || ferror(out->lines))
        result = REFUSE("too little memory for the report");
    else if (out->as_json)
        puts(json);
    else
        fputs(out->text, stdout);
    free(json);
    return result;
}
