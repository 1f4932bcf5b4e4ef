#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPTIONS = 64,
    FIRST_CODE = 256, /* what getopt_long returns for the first option: past all characters */
    HELP_COLUMN = 26
};

static const option_group common_options = {
    "Output", (const option_row[]){
                  {"json", OPTION_FLAG, offsetof(common_settings, json), .help = "print one JSON object"},
                  {"help", OPTION_FLAG, offsetof(common_settings, help), .help = "print this text"},
                  {0}}};

typedef struct {
    const option_row *row;
    void *field;
    bool given;
} bound_option;

typedef struct {
    const char *command_name;
    int count;
    bound_option options[MAX_OPTIONS];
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

static outcome check_range(const option_row *row, const char *text, double value)
{
    if (value >= row->least && value <= row->most) return OUTCOME_OK;
    return REFUSE("--%s %s is out of range: it must be from %.10g to %.10g", row->name, text, row->least,
                  row->most);
}

static outcome store_integer(const option_row *row, const char *text, int *field)
{
    const char *end = text;
    int64_t value = 0;
    if (!read_integer(&end, &value) || *end)
        return MISUSE("--%s takes a whole number, not '%s'", row->name, text);
    const outcome result = check_range(row, text, (double)value);
    if (!result) *field = (int)value;
    return result;
}

static outcome store_real(const option_row *row, const char *text, double *field)
{
    char *end = NULL;
    *field = strtod(text, &end);
    const bool is_decimal = text[strspn(text, "0123456789+-.eE")] == '\0';
    if (end == text || *end || !is_decimal || !isfinite(*field))
        return MISUSE("--%s takes a finite number such as 0.25, not '%s'", row->name, text);
    return check_range(row, text, *field);
}

static outcome store_choice(const option_row *row, const char *text, int *field)
{
    const int place = place_among(row->value, text);
    if (place < 0) return MISUSE("--%s takes %s, not '%s'", row->name, row->value, text);
    *field = (int)row->least + place;
    return OUTCOME_OK;
}

static outcome store_item(const option_row *row, const char *text, text_list *field)
{
    if (field->count == MAX_REPEATS)
        return MISUSE("--%s can be given at most %d times", row->name, MAX_REPEATS);
    field->items[field->count++] = text;
    return OUTCOME_OK;
}

static outcome store(const bound_option *option, const char *text)
{
    switch (option->row->kind) {
    case OPTION_INTEGER:
        return store_integer(option->row, text, option->field);
    case OPTION_REAL:
        return store_real(option->row, text, option->field);
    case OPTION_CHOICE:
        return store_choice(option->row, text, option->field);
    case OPTION_LIST:
        return store_item(option->row, text, option->field);
    case OPTION_FLAG:
        *(bool *)option->field = true;
        break;
    case OPTION_TEXT:
    case OPTION_OPERAND:
        *(const char **)option->field = text;
        break;
    }
    return OUTCOME_OK;
}

/* Adds a group's options to the parser, and gives them their defaults. */
static outcome bind_group(parser *state, const option_group *group, char *fields)
{
    outcome result = OUTCOME_OK;
    for (const option_row *row = group->rows; row->name && !result; row++) {
        if (state->count == MAX_OPTIONS) return REFUSE("%s has too many options", state->command_name);
        bound_option *option = &state->options[state->count++];
        *option = (bound_option){.row = row, .field = fields + row->offset};
        if (row->initial) result = store(option, row->initial);
    }
    return result;
}

static bound_option *next_operand(parser *state)
{
    for (bound_option *option = state->options; option < state->options + state->count; option++)
        if (option->row->kind == OPTION_OPERAND && !option->given) return option;
    return NULL;
}

static outcome give(bound_option *option, const char *text)
{
    option->given = true;
    return store(option, text);
}

static outcome give_operand(parser *state, const char *text)
{
    bound_option *operand = next_operand(state);
    if (operand) return give(operand, text);
    return MISUSE("unexpected argument '%s'; see 'sumac %s --help'", text, state->command_name);
}

static outcome explain_bad_option(const parser *state, int code, const char *argument)
{
    if (code == ':') return MISUSE("%s needs a value", argument);
    if (optopt >= FIRST_CODE) return MISUSE("%.*s takes no value", (int)strcspn(argument, "="), argument);
    return MISUSE("unknown option '%s'; see 'sumac %s --help'", argument, state->command_name);
}

static outcome read_arguments(parser *state, int argc, char **argv, common_settings *common)
{
    struct option table[MAX_OPTIONS + 1] = {0};
    for (int i = 0, n = 0; i < state->count; i++) {
        const option_row *row = state->options[i].row;
        const int takes = row->kind == OPTION_FLAG ? no_argument : required_argument;
        if (row->kind != OPTION_OPERAND) table[n++] = (struct option){row->name, takes, NULL, FIRST_CODE + i};
    }

    outcome result = OUTCOME_OK;
    while (!result && !common->help) {
        const char *argument = argv[optind];
        /* '-' hands over operands in their place, as the code 1; ':' keeps getopt from printing. */
        const int code = getopt_long(argc, argv, "-:h", table, NULL);
        if (code == -1) break;
        if (code == 'h')
            common->help = true;
        else if (code == 1)
            result = give_operand(state, optarg);
        else if (code >= FIRST_CODE)
            result = give(&state->options[code - FIRST_CODE], optarg);
        else
            result = explain_bad_option(state, code, argument);
    }
    while (!result && !common->help && optind < argc) result = give_operand(state, argv[optind++]);
    return result;
}

static outcome check_complete_and_compatible(parser *state)
{
    const bound_option *missing = next_operand(state);
    if (missing)
        return MISUSE("%s is missing; see 'sumac %s --help'", missing->row->name, state->command_name);

    const bound_option *end = state->options + state->count;
    for (const bound_option *one = state->options; one < end; one++) {
        if (!one->given || !one->row->excludes) continue;
        for (const bound_option *other = state->options; other < end; other++)
            if (other->given && place_among(one->row->excludes, other->row->name) >= 0)
                return MISUSE("--%s cannot be given with --%s", other->row->name, one->row->name);
    }
    return OUTCOME_OK;
}

outcome options_parse(const placed_group *groups, int argc, char **argv, void *settings,
                      common_settings *common)
{
    parser state = {.command_name = argv[0]};
    outcome result = bind_group(&state, &common_options, (char *)common);
    for (const placed_group *placed = groups; placed->group && !result; placed++)
        result = bind_group(&state, placed->group, (char *)settings + placed->offset);
    if (!result) result = read_arguments(&state, argc, argv, common);
    if (!result && !common->help) result = check_complete_and_compatible(&state);
    return result;
}

static void print_group(const option_group *group)
{
    printf("\n%s:\n", group->title);
    for (const option_row *row = group->rows; row->name; row++) {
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

void options_print_help(const placed_group *groups, const char *command_name, const char *description)
{
    printf("usage: sumac %s", command_name);
    for (const placed_group *placed = groups; placed->group; placed++)
        for (const option_row *row = placed->group->rows; row->name; row++)
            if (row->kind == OPTION_OPERAND) printf(" %s", row->name);
    printf(" [options]\n\n%s.\n", description);
    for (const placed_group *placed = groups; placed->group; placed++) print_group(placed->group);
    print_group(&common_options);
}
