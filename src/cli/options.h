/* The command line, described by tables. One row gives an option's parsing, default and help.
 *
 * A group of options fills one struct. A command's settings are a struct of such structs, which starts out as
 * zeros. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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
    OPTION_FLAG,    /* bool */
    OPTION_INTEGER, /* int, from `least` to `most` */
    OPTION_REAL,    /* double, from `least` to `most` */
    OPTION_CHOICE,  /* int: the place of a word in `value`, "first|second|third", counted from `least` */
    OPTION_TEXT,    /* const char * */
    OPTION_LIST,    /* text_list */
    OPTION_OPERAND  /* const char *: an argument that must be given, without a name, in the tables' order */
} option_kind;

typedef struct {
    const char *name; /* without the dashes; an operand's is what the help calls it */
    option_kind kind;
    size_t offset;     /* in the group's struct */
    const char *value; /* what the help shows after the name */
    const char *help;
    const char *initial; /* the default, as a user would write it; without one the field stays zero */
    double least, most;
    const char *excludes; /* options that cannot be given with this one, as "first|second" */
} option_row;

typedef struct {
    const char *title;
    const option_row *rows; /* ends with a row without a name */
} option_group;

/** A group, and where its struct lies in a command's settings. Lists of these end with a NULL group. */
typedef struct {
    const option_group *group;
    size_t offset;
} placed_group;

/** The options that every command has. */
typedef struct {
    bool json;
    bool help;
} common_settings;

/** Reads the arguments after argv[0], which is the command's name. With --help it stops early. */
outcome options_parse(const placed_group *groups, int argc, char **argv, void *settings,
                      common_settings *common);

/** Prints the usage line, `description` and the options. */
void options_print_help(const placed_group *groups, const char *command_name, const char *description);

/** Reads a whole number in decimal at `*text`, and moves past it. One past int64_t's range becomes its end.
 */
bool read_integer(const char **text, int64_t *value);
