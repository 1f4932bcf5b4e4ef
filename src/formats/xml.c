/* The tree is built from the parser's SAX events. libxml2's own builder refuses texts above 10 MB unless
 * XML_PARSE_HUGE is set, and before version 2.11 that also lifts its bound on entities. With SAX, every
 * expansion passes through find_entity. */
#include "formats/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>

#include "core/lock.h"

enum {
    DEEPEST = 64,
    MOST_ELEMENTS = 4000000,
    MOST_ATTRIBUTES = 10000
};

/** What a node's `psvi` points to. An application's node callbacks may claim `_private`. */
typedef struct {
    name_list words; /* the name, and then the name and the value of each attribute */
    text_buffer text;
} written_element;

static void ignore_message(void *data, const char *format, ...)
{
    (void)data, (void)format;
}

/* The lock covers libxml2's start-up, and keeps a fork from finding libxml2's own locks taken. */
xml_state xml_enter(void (*on_error)(void *, const xmlError *), void *data)
{
    lock_acquire(LOCK_HDF5);
    xmlInitParser();
    xml_state saved = {xmlStructuredError, xmlGenericError, xmlStructuredErrorContext, xmlGenericErrorContext,
                       .place = (xmlError *)xmlGetLastError()};
    if (saved.place) saved.error = *saved.place;
    if (saved.place) *saved.place = (xmlError){0};
    xmlSetStructuredErrorFunc(data, (xmlStructuredErrorFunc)on_error);
    xmlSetGenericErrorFunc(NULL, ignore_message);
    return saved;
}

void xml_leave(xml_state saved)
{
    xmlResetLastError();
    if (saved.place) *saved.place = saved.error;
    xmlSetStructuredErrorFunc(saved.structured_data, saved.structured);
    xmlSetGenericErrorFunc(saved.generic_data, saved.generic);
    lock_release(LOCK_HDF5);
}

static sumac_status check_allocated(const void *pointer)
{
    return pointer ? SUMAC_OK : FAIL(SUMAC_ERROR_MEMORY, "out of host memory");
}

static void make_lower_case(xmlChar *text)
{
    for (; *text; text++) *text = (xmlChar)name_lower_case((char)*text);
}

typedef struct {
    input *in;
    xmlParserCtxt *parser;
    xml_document *document;
    xml_node *open; /* the element that the parser is in */
    int depth;
    int equal_signs;   /* since the latest '<' */
    int64_t allowance; /* of bytes for entities and attributes, which a DTD can multiply */
    sumac_status status;
} builder;

/* Each entity is parsed in a context of its own, and each of those must be stopped. */
static builder *builder_or_stop(xmlParserCtxt *parser)
{
    builder *tree = parser->_private;
    if (tree->status) xmlStopParser(parser);
    return tree->status ? NULL : tree;
}

static sumac_status spend(builder *tree, int64_t bytes)
{
    tree->allowance -= bytes;
    if (tree->allowance >= 0) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT,
                "the XML's entities expand past the limit of 1 MB plus four times the file");
}

/* SAX2 gives the local name, the prefix, the URI, and the start and the end of the value. */
static sumac_status add_attribute(builder *tree, const xmlChar *const attribute[5], name_list *words)
{
    const int64_t length = attribute[4] - attribute[3];
    sumac_status status = spend(tree, xmlStrlen(attribute[0]) + length);
    if (status || attribute[1]) return status;
    status = name_list_add(words, (const char *)attribute[0]);
    if (!status) status = name_list_add_part(words, (const char *)attribute[3], length);
    if (status) return status;
    xmlAttr *copy = xmlNewProp(tree->open, attribute[0], BAD_CAST words->names[words->count - 1]);
    status = check_allocated(copy && copy->name && copy->children ? copy->children->content : NULL);
    if (!status) make_lower_case(BAD_CAST copy->name);
    if (!status) make_lower_case(copy->children->content);
    return status;
}

static sumac_status add_element(builder *tree, const xmlChar *name, int n_attributes,
                                const xmlChar **attributes)
{
    if (++tree->depth > DEEPEST)
        return FAIL(SUMAC_ERROR_LIMIT, "the XML is nested deeper than the limit of %d levels", DEEPEST);
    if (++tree->document->n_elements > MOST_ELEMENTS)
        return FAIL(SUMAC_ERROR_LIMIT, "the XML has more elements than the limit of %d", MOST_ELEMENTS);
    written_element *written = NULL;
    tree->open = xmlNewChild(tree->open, NULL, name, NULL);
    sumac_status status = check_allocated(tree->open ? tree->open->name : NULL);
    if (!status) status = ALLOCATE(written, 1);
    if (status) return status;
    tree->open->psvi = written;
    make_lower_case(BAD_CAST tree->open->name);
    status = name_list_add(&written->words, (const char *)name);
    for (int64_t i = 0; !status && i < n_attributes; i++)
        status = add_attribute(tree, attributes + 5 * i, &written->words);
    return status;
}

static void on_start(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int n_namespaces, const xmlChar **namespaces, int n_attributes, int n_defaults,
                     const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)n_namespaces, (void)namespaces, (void)n_defaults;
    builder *tree = builder_or_stop(parser);
    if (tree) tree->status = add_element(tree, name, n_attributes, attributes);
}

static void on_end(void *parser, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    builder *tree = builder_or_stop(parser);
    if (!tree) return;
    text_buffer *text = &((written_element *)tree->open->psvi)->text;
    while (text->length && strchr(XML_BLANKS, text->chars[text->length - 1])) text->chars[--text->length] = 0;
    tree->open = tree->open->parent;
    tree->depth--;
}

static void on_text(void *parser, const xmlChar *chars, int length)
{
    builder *tree = ((xmlParserCtxt *)parser)->_private;
    if (tree->status || !tree->depth) return;
    text_buffer *text = &((written_element *)tree->open->psvi)->text;
    for (; !text->length && length && strchr(XML_BLANKS, *chars); length--) chars++;
    if (length) text_append(text, "%.*s", length, (const char *)chars);
    tree->status = text->status;
}

/* An external entity is declared as an empty internal one, so the parser never has a file to load. */
static void declare_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_name,
                           const xmlChar *file, xmlChar *content)
{
    const bool is_parameter = type == XML_INTERNAL_PARAMETER_ENTITY || type == XML_EXTERNAL_PARAMETER_ENTITY;
    xmlSAX2EntityDecl(parser, name,
                      is_parameter ? XML_INTERNAL_PARAMETER_ENTITY : XML_INTERNAL_GENERAL_ENTITY, public_name,
                      file, content ? content : BAD_CAST "");
}

/* An expansion costs 20 bytes more than its text, for the time that it takes to start. */
static xmlEntity *admit_entity(void *parser, xmlEntity *entity)
{
    builder *tree = builder_or_stop(parser);
    if (!tree || !entity) return NULL;
    if (entity->SystemID && entity->etype == XML_INTERNAL_GENERAL_ENTITY)
        tree->status =
            FAIL(SUMAC_ERROR_UNSUPPORTED,
                 "an XML entity stands for the file %s, which is not loaded: put its text in its place",
                 (const char *)entity->SystemID);
    else
        tree->status = spend(tree, entity->length + 20);
    return builder_or_stop(parser) ? entity : NULL;
}

static xmlEntity *find_entity(void *parser, const xmlChar *name)
{
    return admit_entity(parser, xmlSAX2GetEntity(parser, name));
}

static xmlEntity *find_parameter_entity(void *parser, const xmlChar *name)
{
    return admit_entity(parser, xmlSAX2GetParameterEntity(parser, name));
}

/* libxml2 compares each attribute of an element with every other, so their number is bounded beforehand. */
static int read_bytes(void *data, char *bytes, int room)
{
    builder *tree = data;
    const int length = tree->status ? 0 : (int)input_bytes(tree->in, bytes, room);
    for (int i = 0; !tree->status && i < length; i++) {
        tree->equal_signs = bytes[i] == '<' ? 0 : tree->equal_signs + (bytes[i] == '=');
        if (tree->equal_signs > MOST_ATTRIBUTES)
            tree->status = FAIL(SUMAC_ERROR_LIMIT, "an XML element has more attributes than the limit of %d",
                                MOST_ATTRIBUTES);
    }
    return length;
}

/* What is not fatal does no harm here, such as a prefix without a namespace. */
static void on_parse_error(void *data, const xmlError *error)
{
    builder *tree = data;
    if (!tree->status && error->code == XML_ERR_NO_MEMORY) tree->status = check_allocated(NULL);
    if (tree->status || error->level != XML_ERR_FATAL) return;
    const xmlParserInput *rest = tree->parser ? tree->parser->input : NULL;
    const bool at_end = rest && tree->in->position == tree->in->size && !xmlStrchr(rest->cur, '>') &&
                        (tree->depth || !tree->document->n_elements);
    const char *cause = error->message ? error->message : "it is not well-formed";
    tree->status = FAIL(SUMAC_ERROR_FILE, "line %d of the XML: %s%.*s", rest ? rest->line : error->line,
                        at_end ? "the file is truncated, or its end is damaged: " : "",
                        (int)strcspn(cause, "\n"), cause);
}

bool xml_starts_here(const input *in)
{
    return input_has_bytes(in, in->position, "<", 1) || input_has_bytes(in, in->position, "\xff\xfe<", 3) ||
           input_has_bytes(in, in->position, "\xfe\xff\0<", 4);
}

/* The parser's own document only holds the entities. Without `externalSubset`, no DTD is loaded. */
sumac_status xml_parse(input *in, xml_document *document)
{
    xmlSAXHandler events = {.initialized = XML_SAX2_MAGIC,
                            .startDocument = xmlSAX2StartDocument,
                            .internalSubset = xmlSAX2InternalSubset,
                            .entityDecl = declare_entity,
                            .getEntity = find_entity,
                            .getParameterEntity = find_parameter_entity,
                            .startElementNs = on_start,
                            .endElementNs = on_end,
                            .characters = on_text,
                            .ignorableWhitespace = on_text};
    builder tree = {.in = in, .document = document, .allowance = 4 * in->size + 1000000};
    const xml_state saved = xml_enter(on_parse_error, &tree);
    tree.open = (xml_node *)(document->tree = xmlNewDoc(NULL));
    if (tree.open) document->search = xmlXPathNewContext(document->tree);
    if (document->search)
        tree.parser = xmlCreateIOParserCtxt(&events, NULL, read_bytes, NULL, &tree, XML_CHAR_ENCODING_NONE);
    if (!tree.status) tree.status = check_allocated(tree.parser);
    if (tree.parser) {
        tree.parser->_private = &tree;
        xmlCtxtUseOptions(tree.parser, XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_HUGE);
        if ((xmlParseDocument(tree.parser) || !xml_root(document)) && !tree.status)
            tree.status = FAIL(SUMAC_ERROR_FILE, "the XML is not well-formed");
        xmlFreeDoc(tree.parser->myDoc);
        xmlFreeParserCtxt(tree.parser);
        xmlXPathOrderDocElems(document->tree);
    }
    xml_leave(saved);
    return tree.status;
}

void xml_free(xml_document *document)
{
    for (xml_node *node = xml_root(document); node; node = xml_following(node)) {
        written_element *written = node->psvi;
        if (written) name_list_free(&written->words);
        if (written) text_free(&written->text);
        free(written);
    }
    xmlXPathFreeObject(document->latest_result);
    xmlXPathFreeContext(document->search);
    xmlFreeDoc(document->tree);
    text_free(&document->latest_path);
    *document = (xml_document){0};
}

xml_node *xml_following(const xml_node *node)
{
    if (node->children) return node->children;
    while (node && !node->next) node = node->parent;
    return node ? node->next : NULL;
}

const char *xml_name(const xml_node *node)
{
    return ((const written_element *)node->psvi)->words.names[0];
}

bool xml_is(const xml_node *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && name_equals(xml_name(node), name);
}

const char *xml_attribute(const xml_node *node, const char *name, const char *absent)
{
    const name_list *words = &((const written_element *)node->psvi)->words;
    for (int64_t i = 1; i < words->count; i += 2)
        if (name_equals(words->names[i], name)) return words->names[i + 1];
    return absent;
}

const char *xml_text(const xml_node *node)
{
    const char *text = ((const written_element *)node->psvi)->text.chars;
    return text ? text : "";
}

void xml_append_escaped(text_buffer *text, const char *chars)
{
    for (; *chars; chars++) text_append(text, strchr("&<>\"'\t\r\n", *chars) ? "&#%d;" : "%c", *chars);
}
