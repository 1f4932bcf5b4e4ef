/* The part of XPath that XDMF's writers use. */
#include <string.h>

#include "formats/xml.h"

enum {
    MOST_VISITS = 30000000,
    MOST_STEPS = 16,
    MOST_CONDITIONS = 4,
    LONGEST_TOKEN = 256
};

typedef struct {
    long position; /* from 1; 0 for the other kinds */
    char attribute[LONGEST_TOKEN];
    char value[LONGEST_TOKEN];
    name_list names; /* one of which the element must have */
} condition;

typedef struct {
    bool any_depth;
    char name[LONGEST_TOKEN]; /* empty for any */
    int n_conditions;
    condition conditions[MOST_CONDITIONS];
} step;

typedef struct {
    const char *rest; /* of the text; NULL after a fault */
    int n_steps;
    step steps[MOST_STEPS];
} xml_path;

sumac_status xml_visit(xml_document *document)
{
    if (++document->visits <= MOST_VISITS) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT, "following the XML's references takes more than the limit of %d steps",
                MOST_VISITS);
}

static bool take(xml_path *path, const char *token)
{
    if (!path->rest) return false;
    path->rest += strspn(path->rest, " \t\r\n");
    if (strncmp(path->rest, token, strlen(token)) != 0) return false;
    path->rest += strlen(token);
    return true;
}

static void expect(xml_path *path, const char *token)
{
    if (!take(path, token)) path->rest = NULL;
}

static void take_until(xml_path *path, const char *stops, char token[LONGEST_TOKEN])
{
    const size_t length = path->rest ? strcspn(path->rest, stops) : LONGEST_TOKEN;
    if (length < LONGEST_TOKEN) memcpy(token, path->rest, length);
    token[length < LONGEST_TOKEN ? length : 0] = 0;
    path->rest = length < LONGEST_TOKEN ? path->rest + length : NULL;
}

static void take_name(xml_path *path, char name[LONGEST_TOKEN])
{
    take_until(path, "/[]()= \t\r\n", name);
    if (!*name) path->rest = NULL;
}

static long as_position(const char *token)
{
    char *end = NULL;
    const long position = strtol(token, &end, 10);
    return *end || position < 0 ? 0 : position;
}

static sumac_status parse_condition(xml_path *path, condition *test)
{
    sumac_status status = SUMAC_OK;
    char token[LONGEST_TOKEN];
    if (take(path, "@")) {
        take_name(path, test->attribute);
        expect(path, "=");
        const char *quote = take(path, "'") ? "'" : (expect(path, "\""), "\"");
        take_until(path, quote, test->value);
        expect(path, quote);
    } else if (take(path, "self::")) {
        do {
            take_name(path, token);
            status = name_list_add(&test->names, token);
        } while (!status && test->names.count < MOST_STEPS && take(path, "or self::"));
    } else {
        take_name(path, token);
        test->position = as_position(token);
        if (!test->position) path->rest = NULL;
    }
    expect(path, "]");
    return status;
}

static sumac_status parse_step(xml_path *path, step *next)
{
    next->any_depth = take(path, "/");
    if (!take(path, "*")) take_name(path, next->name);
    if (as_position(next->name)) {
        next->conditions[next->n_conditions++].position = as_position(next->name);
        *next->name = 0;
    }
    sumac_status status = SUMAC_OK;
    while (!status && next->n_conditions < MOST_CONDITIONS && take(path, "["))
        status = parse_condition(path, &next->conditions[next->n_conditions++]);
    return status;
}

static sumac_status parse_path(const char *text, xml_path *path)
{
    sumac_status status = SUMAC_OK;
    path->rest = text;
    const bool wrapped = take(path, "xpointer(") || take(path, "element(");
    while (!status && path->n_steps < MOST_STEPS && take(path, "/"))
        status = parse_step(path, &path->steps[path->n_steps++]);
    if (wrapped) expect(path, ")");
    if (!status && (!take(path, "") || *path->rest || !path->n_steps))
        status = FAIL(
            SUMAC_ERROR_UNSUPPORTED,
            "the XPath \"%s\" is not supported: write it as /Xdmf/Domain/Grid[@Name='mesh']/Geometry", text);
    return status;
}

/* `seen` counts, for each condition, the siblings that have come as far as it. */
static bool matches(const step *current, const xml_node *node, long *seen)
{
    bool match = !*current->name || xml_is(node, current->name);
    for (int c = 0; match && c < current->n_conditions; c++) {
        const condition *test = &current->conditions[c];
        match = ++seen[c] == test->position;
        if (*test->attribute) match = name_equals(xml_attribute(node, test->attribute, ""), test->value);
        for (int64_t i = 0; i < test->names.count; i++) match |= xml_is(node, test->names.names[i]);
    }
    return match;
}

/* Recurses as deep as the document, whose depth is limited */
static sumac_status search(xml_document *document, const xml_node *parent, const step *current,
                           const step *last, const char *name, const xml_node **found)
{
    sumac_status status = SUMAC_OK;
    long seen[MOST_CONDITIONS] = {0};
    for (const xml_node *node = parent->first_child; node && !status && !*found; node = node->next_sibling) {
        status = xml_visit(document);
        if (!status && matches(current, node, seen)) {
            if (current != last)
                status = search(document, node, current + 1, last, name, found);
            else if (xml_is(node, name))
                *found = node;
        }
        if (!status && current->any_depth) status = search(document, node, current, last, name, found);
    }
    return status;
}

sumac_status xml_select(xml_document *document, const char *text, const char *name, const xml_node **found)
{
    xml_path *path = NULL;
    *found = NULL;
    sumac_status status = ALLOCATE(path, 1);
    if (status) return status;
    status = parse_path(text, path);
    if (!status)
        status = search(document, &document->top, path->steps, &path->steps[path->n_steps - 1], name, found);
    for (int s = 0; s < path->n_steps; s++)
        for (int c = 0; c < MOST_CONDITIONS; c++) name_list_free(&path->steps[s].conditions[c].names);
    free(path);
    return status;
}
