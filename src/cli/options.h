/* The command line, described by tables. One row gives an option's parsing, default and help, and points to
 * the variable that takes its value. A table and its variables belong to the file that uses them. */
#pragma once

#include <stdbool.h>

#include "outcome.h"

enum {
    MAX_REPEATS = 64
};

/** The values of an option that can be repeated, in their order. */
typedef struct {
    int count;
    const char *items[MAX_REPEATS];
} text_list;

/** Each kind stores one type. */
typedef enum {
    OPTION_HEADING, /* nothing: its name is a title in the help */
    OPTION_FLAG,    /* int: 1 if it is given */
    OPTION_INTEGER, /* int, from `least` to `most` */
    OPTION_REAL,    /* double, from `least` to `most` */
    OPTION_CHOICE,  /* int: the place of a word in `value`, "first|second|third", counted from `least` */
    OPTION_TEXT,    /* const char * */
    OPTION_LIST,    /* text_list */
    OPTION_OPERAND  /* const char *: an argument that must be given, without a name, in the tables' order */
} option_kind;

/** A table ends with a row without a name. */
typedef struct {
    const char *name; /* without the dashes; an operand's is what the help calls it */
    option_kind kind;
    void *variable;
    const char *value; /* what the help shows after the name */
    const char *help;
    const char *initial; /* the default, as a user would write it; without one the variable stays zero */
    double least, most;
    const char *excludes; /* options that cannot be given with this one, as "first|second" */
} option_row;

/** The options that every command has. */
extern int wants_json, wants_help;

/** Reads the arguments after argv[0], which is the command's name. `tables` ends with NULL. At --help it
 * stops, and prints the usage line, `summary` and the options. */
outcome options_parse(const option_row *const *tables, const char *summary, int argc, char **argv);

/** Reads a whole number in decimal at `*text`, and moves past it. It is clamped to int64_t's range. */
bool read_integer(const char **text, int64_t *value);
