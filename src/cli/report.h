/* What a command has found, kept both as a JSON object and as lines for people. Nothing is printed until the
 * command has succeeded, so a failure never leaves half a report.
 *
 * An entry has a `key` in the object and a `label` for people; either may be NULL to leave it out there. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sumac/device.h>

#include "outcome.h"

typedef struct {
    json_t *object;
    FILE *lines; /* writes into `text` */
    char *text;
    size_t length;
    bool as_json;    /* the object is printed, and not the lines */
    bool incomplete; /* an entry found no memory */
} report;

outcome report_open(report *out, bool as_json);
void report_close(report *out);

void report_integer(report *out, const char *key, const char *label, int64_t value);
/** In JSON, a value that is not finite becomes null. */
void report_real(report *out, const char *key, const char *label, double value);
void report_text(report *out, const char *key, const char *label, const char *value);
/** Where the work ran, and why there. */
void report_device(report *out, const sumac_device_info *device);

/** For JSON only. Takes over `value`, which is NULL if jansson could not make it. */
void report_json(report *out, const char *key, json_t *value);
/** The same for an entry of an object that is still being built, or with a NULL key for one of an array. */
void report_insert(report *out, json_t *container, const char *key, json_t *value);
/** For people only. */
void report_line(report *out, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** A JSON string of users' text. If that is not UTF-8, it is read as Latin-1. */
json_t *json_of_text(const char *text);

outcome report_print(report *out);
