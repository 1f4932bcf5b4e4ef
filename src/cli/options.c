#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPTIONS = 80,
    FIRST_CODE = 256, /* what getopt_long returns for the first option: past all characters */
    HELP_COLUMN = 26
};

int wants_json, wants_help;

static const option_row common_options[] = {
    {"Output", .kind = OPTION_HEADING},
    {"json", OPTION_FLAG, &wants_json, .help = "print one JSON object"},
    {"help", OPTION_FLAG, &wants_help, .help = "print this text"},
    {0}};

typedef struct {
    const char *command_name;
    int count;
    const option_row *rows[MAX_OPTIONS];
    bool given[MAX_OPTIONS];
} parser;

bool read_integer(const char **text, int64_t *value)
{
    const char *digits = *text + (**text == '-' || **text == '+');
    if (!isdigit((unsigned char)*digits)) return false;
    char *end = NULL;
    *value = strtoll(*text, &end, 10);
    *text = end;
    return true;
}

/* The place of `word` in "first|second|third", or -1. */
static int place_among(const char *words, const char *word)
{
    for (int place = 0; *words; place++) {
        const size_t length = strcspn(words, "|");
        if (strlen(word) == length && strncmp(words, word, length) == 0) return place;
        words += length + (words[length] == '|');
    }
    return -1;
}

static outcome store_number(const option_row *row, const char *text)
{
    const bool is_real = row->kind == OPTION_REAL;
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || text[strspn(text, is_real ? "0123456789+-.eE" : "0123456789+-")] ||
        (is_real && !isfinite(value)))
        return MISUSE("--%s takes %s, not '%s'", row->name,
                      is_real ? "a finite number such as 0.25" : "a whole number", text);
    if (value < row->least || value > row->most)
        return REFUSE("--%s %s is out of range: it must be from %.10g to %.10g", row->name, text, row->least,
                      row->most);
    if (is_real)
        *(double *)row->variable = value;
    else
        *(int *)row->variable = (int)value;
    return OUTCOME_OK;
}

static outcome store(const option_row *row, const char *text)
{
    if (row->kind == OPTION_INTEGER || row->kind == OPTION_REAL) return store_number(row, text);
    if (row->kind == OPTION_FLAG) {
        *(int *)row->variable = 1;
    } else if (row->kind == OPTION_CHOICE) {
        const int place = place_among(row->value, text);
        if (place < 0) return MISUSE("--%s takes %s, not '%s'", row->name, row->value, text);
        *(int *)row->variable = (int)row->least + place;
    } else if (row->kind == OPTION_LIST) {
        text_list *list = row->variable;
        if (list->count == MAX_REPEATS)
            return MISUSE("--%s can be given at most %d times", row->name, MAX_REPEATS);
        list->items[list->count++] = text;
    } else {
        *(const char **)row->variable = text;
    }
    return OUTCOME_OK;
}

/* Adds a table's options to the parser, and gives them their defaults. */
static outcome add_table(parser *state, const option_row *table)
{
    outcome result = OUTCOME_OK;
    for (const option_row *row = table; row->name && !result; row++) {
        if (state->count == MAX_OPTIONS) return REFUSE("%s has too many options", state->command_name);
        state->rows[state->count++] = row;
        if (row->initial) result = store(row, row->initial);
    }
    return result;
}

/* The place of the first operand that has not been given, or -1. */
static int next_operand(const parser *state)
{
    for (int i = 0; i < state->count; i++)
        if (state->rows[i]->kind == OPTION_OPERAND && !state->given[i]) return i;
    return -1;
}

static outcome give(parser *state, int place, const char *text)
{
    if (place < 0)
        return MISUSE("unexpected argument '%s'; see 'sumac %s --help'", text, state->command_name);
    state->given[place] = true;
    return store(state->rows[place], text);
}

static outcome explain_bad_option(const parser *state, int code, const char *argument)
{
    if (code == ':') return MISUSE("%s needs a value", argument);
    if (optopt >= FIRST_CODE) return MISUSE("%.*s takes no value", (int)strcspn(argument, "="), argument);
    return MISUSE("unknown option '%s'; see 'sumac %s --help'", argument, state->command_name);
}

static outcome read_arguments(parser *state, int argc, char **argv)
{
    struct option table[MAX_OPTIONS + 1] = {0};
    for (int i = 0, n = 0; i < state->count; i++) {
        const option_row *row = state->rows[i];
        const int takes = row->kind == OPTION_FLAG ? no_argument : required_argument;
        if (row->kind != OPTION_OPERAND && row->kind != OPTION_HEADING)
            table[n++] = (struct option){row->name, takes, NULL, FIRST_CODE + i};
    }

    outcome result = OUTCOME_OK;
    while (!result && !wants_help) {
        const char *argument = argv[optind];
        /* '-' hands over operands in their place, as the code 1; ':' keeps getopt from printing. */
        const int code = getopt_long(argc, argv, "-:h", table, NULL);
        if (code == -1) break;
        if (code == 'h')
            wants_help = 1;
        else if (code == 1)
            result = give(state, next_operand(state), optarg);
        else if (code >= FIRST_CODE)
            result = give(state, code - FIRST_CODE, optarg);
        else
            result = explain_bad_option(state, code, argument);
    }
    while (!result && !wants_help && optind < argc) result = give(state, next_operand(state), argv[optind++]);
    return result;
}

static outcome check_complete_and_compatible(const parser *state)
{
    const option_row *const *rows = state->rows;
    const int missing = next_operand(state);
    if (missing >= 0)
        return MISUSE("%s is missing; see 'sumac %s --help'", rows[missing]->name, state->command_name);
    for (int one = 0; one < state->count; one++)
        for (int other = 0; other < state->count && state->given[one] && rows[one]->excludes; other++)
            if (state->given[other] && place_among(rows[one]->excludes, rows[other]->name) >= 0)
                return MISUSE("--%s cannot be given with --%s", rows[other]->name, rows[one]->name);
    return OUTCOME_OK;
}

static void print_help(const parser *state, const char *summary)
{
    printf("usage: sumac %s", state->command_name);
    for (int i = 0; i < state->count; i++)
        if (state->rows[i]->kind == OPTION_OPERAND) printf(" %s", state->rows[i]->name);
    printf(" [options]\n\n%s.\n", summary);
    for (int i = 0; i < state->count; i++) {
        const option_row *row = state->rows[i];
        if (row->kind == OPTION_HEADING) {
            printf("\n%s:\n", row->name);
            continue;
        }
        int column = printf("  %s%s", row->kind == OPTION_OPERAND ? "" : "--", row->name);
        if (row->value) column += printf(" %s", row->value);
        if (column >= HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        printf("%*s%s", HELP_COLUMN - column, "", row->help);
        if (row->initial) printf(" (default: %s)", row->initial);
        puts(row->kind == OPTION_LIST ? " (can be repeated)" : "");
    }
}

outcome options_parse(const option_row *const *tables, const char *summary, int argc, char **argv)
{
    parser state = {.command_name = argv[0]};
    outcome result = OUTCOME_OK;
    while (*tables && !result) result = add_table(&state, *tables++);
    if (!result) result = add_table(&state, common_options);
    if (!result) result = read_arguments(&state, argc, argv);
    if (!result && wants_help) print_help(&state, summary);
    return result || wants_help ? result : check_complete_and_compatible(&state);
}
