/* XPath and XPointer. libxml2 evaluates them; this file bounds the work. */
#include <string.h>

#include "formats/xml.h"

enum {
    MOST_STEPS = 30000000,
    OPERATIONS_PER_STEP = 10 /* about what libxml2 counts for testing one element against a condition */
};

sumac_status xml_count_steps(xml_document *document, int64_t steps)
{
    document->search->opLimit = (unsigned long)MOST_STEPS * OPERATIONS_PER_STEP;
    document->search->opCount += steps * OPERATIONS_PER_STEP;
    if (document->search->opCount < document->search->opLimit) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT, "following the XML's references takes more than the limit of %d steps",
                MOST_STEPS);
}

/* Plain XPath in lower case. What XPointer's scheme leaves, its parentheses, changes nothing. */
static void translate_path(const char *path, text_buffer *xpath)
{
    path += strspn(path, XML_BLANKS);
    if (name_starts_with(path, "xpointer(") || name_starts_with(path, "element(")) path = strchr(path, '(');
    const bool only_numbers = !path[strspn(path, "()/0123456789" XML_BLANKS)];
    while (*path) {
        const int digits = only_numbers ? (int)strspn(path, "0123456789") : 0;
        if (digits) text_append(xpath, "*[%.*s]", digits, path);
        if (!digits) text_append(xpath, "%c", name_lower_case(*path));
        path += digits ? digits : 1;
    }
}

/* Steps other than to children can reach a node twice, and libxml2 does not count its search for those. */
static bool may_repeat_nodes(const char *xpath)
{
    for (const char *axis = xpath; (axis = strstr(axis, "::")); axis++)
        if (axis - xpath < 4 || !name_starts_with(axis - 4, "self")) return true;
    return strstr(xpath + strspn(xpath, "(/"), "//") || strstr(xpath, "..") || strstr(xpath, "-or-self");
}

static void on_search_error(void *status, const xmlError *error)
{
    if (error->code == XML_ERR_NO_MEMORY || error->code == XML_XPATH_MEMORY_ERROR)
        *(sumac_status *)status = FAIL(SUMAC_ERROR_MEMORY, "out of host memory");
}

static sumac_status evaluate(xml_document *document, const char *path)
{
    text_buffer xpath = {0};
    text_append(&xpath, "%s", "");
    translate_path(path, &xpath);
    text_free(&document->latest_path);
    sumac_status status = xpath.status;
    const int64_t pairs = document->n_elements * document->n_elements;
    if (!status) status = xml_count_steps(document, may_repeat_nodes(xpath.chars) ? pairs / 256 : 0);
    const xml_state saved = xml_enter(on_search_error, &status);
    xmlXPathFreeObject(document->latest_result);
    document->search->node = (xml_node *)document->tree;
    document->latest_result = status ? NULL : xmlXPathEval(BAD_CAST xpath.chars, document->search);
    xml_leave(saved);
    text_free(&xpath);
    if (!status) status = xml_count_steps(document, 1);
    if (!status && (!document->latest_result || document->latest_result->type != XPATH_NODESET))
        status =
            FAIL(SUMAC_ERROR_UNSUPPORTED,
                 "the XPath \"%s\" is not valid: write it as /Xdmf/Domain/Grid[@Name='mesh']/Geometry", path);
    if (!status) text_append(&document->latest_path, "%s", path);
    return status ? status : document->latest_path.status;
}

sumac_status xml_select(xml_document *document, const char *path, const char *name, const xml_node **found)
{
    const bool known = document->latest_path.length && !strcmp(document->latest_path.chars, path);
    sumac_status status = known ? SUMAC_OK : evaluate(document, path);
    const xmlNodeSet *nodes = status ? NULL : document->latest_result->nodesetval;
    *found = NULL;
    for (int i = 0; !status && nodes && !*found && i < nodes->nodeNr; i++) {
        status = xml_count_steps(document, 1);
        if (xml_is(nodes->nodeTab[i], name)) *found = nodes->nodeTab[i];
    }
    return status;
}
