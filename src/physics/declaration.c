#include "physics/declaration.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "physics/scanner.h"

static const char *const role_keywords[ROLE_COUNT] = {
    [ROLE_TRIAL] = "SUMAC_TRIAL", [ROLE_FIELD] = "SUMAC_FIELD",   [ROLE_PARAMETER] = "SUMAC_PARAMETER",
    [ROLE_TEST] = "SUMAC_TEST",   [ROLE_OUTPUT] = "SUMAC_OUTPUT", [ROLE_INTEGRAL] = "SUMAC_INTEGRAL",
};

typedef struct {
    const char *word; /* NULL ends a list */
    bool *flag;
} flag_word;

static sumac_status unexpected(const scanner *scan, const char *wanted)
{
    if (!scan->length) return FAIL(SUMAC_ERROR_COMPILE, "expected %s, but the file ends", wanted);
    return FAIL(SUMAC_ERROR_COMPILE, "expected %s, not '%.*s'", wanted, scan->length < 60 ? scan->length : 60,
                scan->token);
}

/* `mark` must be the current token. */
static sumac_status step_over(scanner *scan, const char *mark, const char *wanted)
{
    if (!scanner_is(scan, mark)) return unexpected(scan, wanted);
    scanner_next(scan);
    return SUMAC_OK;
}

static sumac_status parse_flags(scanner *scan, const flag_word *words, const char *wanted)
{
    for (;;) {
        const flag_word *match = words;
        while (match->word && !scanner_is(scan, match->word)) match++;
        if (!match->word) return unexpected(scan, wanted);
        *match->flag = true;
        scanner_next(scan);
        if (!scanner_is(scan, ",")) return SUMAC_OK;
        scanner_next(scan);
    }
}

static sumac_status parse_number(scanner *scan, const char *wanted, double *number)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory");
    char *end = NULL;
    *number = strtod_l(scan->token, &end, plain);
    freelocale(plain);
    if (!scan->length || end != scan->at || !isfinite(*number)) return unexpected(scan, wanted);
    scanner_next(scan);
    return SUMAC_OK;
}

static sumac_status parse_name(scanner *scan, const physics_declaration *declaration, physics_item *item)
{
    const char first = (char)(*scan->token | ('a' ^ 'A'));
    if (*scan->token != '_' && (first < 'a' || first > 'z')) return unexpected(scan, "a name");
    if (scan->length >= PHYSICS_MAX_NAME)
        return FAIL(SUMAC_ERROR_LIMIT, "a name has at most %d characters", PHYSICS_MAX_NAME - 1);
    memcpy(item->name, scan->token, (size_t)scan->length);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (physics_find(declaration, (physics_role)role, item->name) >= 0)
            return FAIL(SUMAC_ERROR_COMPILE, "'%s' is declared twice", item->name);
    scanner_next(scan);
    return SUMAC_OK;
}

static sumac_status parse_type(scanner *scan, physics_item *item)
{
    static const char *const names[] = {"scalar", "vector", "matrix"};
    for (item->type = ITEM_SCALAR; item->type < ITEM_ARRAY; item->type++)
        if (scanner_is(scan, names[item->type])) return step_over(scan, names[item->type], "a type");
    double count = 0;
    const sumac_status status = parse_number(scan, "scalar, vector, matrix or a count", &count);
    if (status) return status;
    if (count < 1 || count > PHYSICS_MAX_COUNT || count != floor(count))
        return FAIL(SUMAC_ERROR_LIMIT, "the count of '%s' must be a whole number from 1 to %d", item->name,
                    PHYSICS_MAX_COUNT);
    item->count = (int)count;
    return SUMAC_OK;
}

static sumac_status parse_evaluation(scanner *scan, physics_item *item)
{
    const flag_word words[] = {{"value", &item->value}, {"gradient", &item->gradient}, {0}};
    sumac_status status = step_over(scan, ",", "', value' or ', gradient'");
    if (!status) status = parse_flags(scan, words, "value or gradient");
    if (!status && item->gradient && item->type == ITEM_MATRIX)
        status =
            FAIL(SUMAC_ERROR_COMPILE, "the matrix '%s' has no gradient: declare it by a count", item->name);
    return status;
}

static sumac_status parse_item(scanner *scan, physics_role role, physics_declaration *declaration)
{
    const int limit = role == ROLE_PARAMETER ? PHYSICS_MAX_PARAMETERS : PHYSICS_MAX_FIELDS;
    if (declaration->n_items[role] == limit)
        return FAIL(SUMAC_ERROR_LIMIT, "a physics has at most %d of %s", limit, role_keywords[role]);
    const bool on_space = role == ROLE_TRIAL || role == ROLE_TEST || role == ROLE_FIELD;
    physics_item item = {.value = !on_space};
    sumac_status status = parse_name(scan, declaration, &item);
    if (!status) status = step_over(scan, ",", "a comma and a type");
    if (!status) status = parse_type(scan, &item);
    if (!status && on_space) status = parse_evaluation(scan, &item);
    if (!status && role == ROLE_PARAMETER && scanner_is(scan, ",")) {
        scanner_next(scan);
        status = parse_number(scan, "a plain number", &item.initial);
    }
    if (!status) declaration->items[role][declaration->n_items[role]++] = item;
    return status;
}

/* Parses the declaration that starts at the current token, if one does, and stops at its last token. */
static sumac_status parse_statement(scanner *scan, physics_declaration *out)
{
    const flag_word uses[] = {
        {"position", &out->position}, {"normal", &out->normal}, {"tag", &out->tag}, {0}};
    const flag_word properties[] = {{"linear", &out->linear},
                                    {"isotropic", &out->isotropic},
                                    {"only_2d", &out->only_2d},
                                    {"only_3d", &out->only_3d},
                                    {0}};
    const bool is_uses = scanner_is(scan, "SUMAC_USES"), is_properties = scanner_is(scan, "SUMAC_PROPERTIES");
    int role = 0;
    while (role < ROLE_COUNT && !scanner_is(scan, role_keywords[role])) role++;
    if (role == ROLE_COUNT && !is_uses && !is_properties) return SUMAC_OK;
    if (scan->conditionals) return FAIL(SUMAC_ERROR_COMPILE, "a declaration cannot stand under #if");

    scanner_next(scan);
    sumac_status status = step_over(scan, "(", "'('");
    if (status) return status;
    if (is_uses)
        status = parse_flags(scan, uses, "position, normal or tag");
    else if (is_properties)
        status = parse_flags(scan, properties, "linear, isotropic, only_2d or only_3d");
    else
        status = parse_item(scan, (physics_role)role, out);
    if (!status && !scanner_is(scan, ")")) status = unexpected(scan, "')'");
    return status;
}

static bool has_direction(const physics_declaration *declaration)
{
    for (int role = 0; role < ROLE_COUNT; role++)
        for (int i = 0; i < declaration->n_items[role]; i++) {
            const physics_type type = declaration->items[role][i].type;
            if (type == ITEM_VECTOR || type == ITEM_MATRIX) return true;
        }
    return declaration->normal;
}

/* What is wrong with the declarations as a whole, or NULL. */
static const char *find_conflict(const physics_declaration *declaration)
{
    const int *n = declaration->n_items;
    if (!n[ROLE_TEST] && !n[ROLE_OUTPUT] && !n[ROLE_INTEGRAL])
        return "it gives no result: declare a SUMAC_TEST, SUMAC_OUTPUT or SUMAC_INTEGRAL";
    if (declaration->linear && !n[ROLE_TRIAL]) return "it is declared linear, but has no SUMAC_TRIAL";
    if (declaration->isotropic && has_direction(declaration))
        return "a physics with vectors, matrices or the normal cannot be declared isotropic";
    if (declaration->only_2d && declaration->only_3d) return "it is declared both only_2d and only_3d";
    if ((declaration->position && physics_find(declaration, ROLE_PARAMETER, "x") >= 0) ||
        (declaration->normal && physics_find(declaration, ROLE_PARAMETER, "normal") >= 0) ||
        (declaration->tag && physics_find(declaration, ROLE_PARAMETER, "tag") >= 0))
        return "a parameter has the name of something in SUMAC_USES";
    return NULL;
}

sumac_status physics_parse(const char *file, const char *text, physics_declaration *out)
{
    *out = (physics_declaration){0};
    scanner scan = {.at = text, .line = 1};
    bool has_function = false;
    for (scanner_next(&scan); scan.length; scanner_next(&scan)) {
        has_function |= scanner_is(&scan, "SUMAC_POINTWISE");
        const sumac_status status = parse_statement(&scan, out);
        if (status) return FAIL(status, "%s:%d: %s", file, scan.line, sumac_last_error());
    }
    if (scan.own_include)
        return FAIL(SUMAC_ERROR_COMPILE,
                    "%s:%d: a physics is one file, since its text is compiled again for the GPU: paste the "
                    "header in",
                    file, scan.own_include);
    const char *conflict = has_function ? find_conflict(out) : "it has no SUMAC_POINTWISE function";
    return conflict ? FAIL(SUMAC_ERROR_COMPILE, "%s: %s", file, conflict) : SUMAC_OK;
}

int physics_components(const physics_item *item, int dim)
{
    const int counts[] = {1, dim, dim * dim, item->count};
    return counts[item->type];
}

int physics_numbers(const physics_declaration *declaration, physics_role role, int dim)
{
    int sum = 0;
    for (int i = 0; i < declaration->n_items[role]; i++) {
        const physics_item *item = &declaration->items[role][i];
        sum += physics_components(item, dim) * (item->value + item->gradient * dim);
    }
    return sum;
}

bool physics_has_dimension(const physics_declaration *declaration, int dim)
{
    return dim == 2 ? !declaration->only_3d : !declaration->only_2d;
}

int physics_find(const physics_declaration *declaration, physics_role role, const char *name)
{
    for (int i = 0; i < declaration->n_items[role]; i++)
        if (!strcmp(declaration->items[role][i].name, name)) return i;
    return -1;
}
