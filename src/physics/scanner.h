/* Just enough of C's lexical rules to find declarations: words and marks outside comments, strings and
 * preprocessor lines. */
#pragma once

#include <stdbool.h>

/** Start it with the text and line 1. */
typedef struct {
    const char *at;
    int line;
    int conditionals;  /* open #if groups */
    int own_include;   /* the line of the first #include "...", or 0 */
    const char *token; /* the latest one: a word, a number or a single mark */
    int length;        /* 0 at the end of the text */
} scanner;

void scanner_next(scanner *scan);
bool scanner_is(const scanner *scan, const char *word);
