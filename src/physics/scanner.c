#include "physics/scanner.h"

#include <string.h>

#define DIGITS "0123456789"
#define WORD_LETTERS DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

/* A backslash takes the next character with it, also a line end. */
static void advance(scanner *scan)
{
    if (scan->at[0] == '\\' && scan->at[1]) scan->at += starts_with(scan->at, "\\\r\n") ? 2 : 1;
    if (*scan->at == '\n') scan->line++;
    if (*scan->at) scan->at++;
}

static bool at_line_end(const scanner *scan)
{
    return !*scan->at || *scan->at == '\n';
}

static bool skip_comment_or_string(scanner *scan)
{
    const char first = *scan->at;
    if (starts_with(scan->at, "//")) {
        while (!at_line_end(scan)) advance(scan);
    } else if (starts_with(scan->at, "/*")) {
        const char *close = strstr(scan->at + 2, "*/");
        const char *end = close ? close + 2 : strchr(scan->at, 0);
        for (; scan->at < end; scan->at++) scan->line += *scan->at == '\n';
    } else if (first == '"' || first == '\'') {
        do advance(scan);
        while (!at_line_end(scan) && *scan->at != first);
        if (*scan->at == first) advance(scan); /* an apostrophe in a directive need not be closed */
    } else {
        return false;
    }
    return true;
}

static void skip_directive(scanner *scan)
{
    const char *name = scan->at + 1 + strspn(scan->at + 1, " \t");
    const char *argument = name + strspn(name, WORD_LETTERS);
    argument += strspn(argument, " \t");
    if (starts_with(name, "if")) scan->conditionals++;
    if (starts_with(name, "endif")) scan->conditionals--;
    if (starts_with(name, "include") && *argument == '"' && !starts_with(argument, "\"sumac/") &&
        !scan->own_include)
        scan->own_include = scan->line;
    while (!at_line_end(scan))
        if (!skip_comment_or_string(scan)) advance(scan);
}

void scanner_next(scanner *scan)
{
    while (*scan->at) {
        if (*scan->at == '#')
            skip_directive(scan);
        else if (strchr(" \t\r\n\f\v\\", *scan->at))
            advance(scan);
        else if (!skip_comment_or_string(scan))
            break;
    }
    size_t length = *scan->at ? 1 : 0;
    if (strspn(scan->at, DIGITS "+-."))
        length = strspn(scan->at, WORD_LETTERS "+-.");
    else if (strspn(scan->at, WORD_LETTERS))
        length = strspn(scan->at, WORD_LETTERS);
    scan->token = scan->at;
    scan->length = (int)length;
    scan->at += length;
}

bool scanner_is(const scanner *scan, const char *word)
{
    return strlen(word) == (size_t)scan->length && starts_with(scan->token, word);
}
