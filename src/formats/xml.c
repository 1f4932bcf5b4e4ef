#include "formats/xml.h"

#include <expat.h>
#include <string.h>

enum {
    DEEPEST = 64,
    MOST_ELEMENTS = 4000000,
    PIECE = 1 << 16
};

typedef struct {
    XML_Parser parser;
    xml_node *open; /* the element that the parser is in */
    xml_node *last;
    int64_t elements;
    int64_t allowance; /* of bytes: the file's, and some more for entities */
    sumac_status status;
} builder;

static void stop_on(builder *tree, sumac_status status)
{
    if (!status) return;
    tree->status = status;
    XML_StopParser(tree->parser, XML_FALSE);
}

static sumac_status spend(builder *tree, size_t bytes)
{
    tree->allowance -= (int64_t)bytes;
    if (tree->allowance >= 0) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_LIMIT,
                "the XML's entities expand past the limit of 1 MB plus four times the file");
}

static sumac_status add_element(builder *tree, const char *name, const char **attributes)
{
    if (tree->open->depth == DEEPEST)
        return FAIL(SUMAC_ERROR_LIMIT, "the XML is nested deeper than the limit of %d levels", DEEPEST);
    if (++tree->elements > MOST_ELEMENTS)
        return FAIL(SUMAC_ERROR_LIMIT, "the XML has more elements than the limit of %d", MOST_ELEMENTS);
    xml_node *node = NULL, *parent = tree->open;
    sumac_status status = ALLOCATE(node, 1);
    if (status) return status;
    *node = (xml_node){.parent = parent, .depth = parent->depth + 1};
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
    tree->open = tree->last = tree->last->next = parent->last_child = node;
    const char *colon = strrchr(name, ':');
    status = spend(tree, strlen(name) + strlen("</>"));
    if (!status) status = text_copy(colon ? colon + 1 : name, &node->name);
    for (; !status && *attributes; attributes++) {
        status = spend(tree, strlen(*attributes) + 2);
        if (!status) status = name_list_add(&node->attributes, *attributes);
    }
    return status;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static void on_start(void *data, const char *name, const char **attributes)
{
    builder *tree = data;
    if (!tree->status) stop_on(tree, add_element(tree, name, attributes));
}

static void on_end(void *data, const char *name)
{
    (void)name;
    builder *tree = data;
    if (tree->status) return;
    text_buffer *text = &tree->open->text;
    while (text->length && is_blank(text->chars[text->length - 1])) text->chars[--text->length] = 0;
    tree->open = tree->open->parent;
}

static void on_text(void *data, const char *chars, int length)
{
    builder *tree = data;
    if (!tree->status) stop_on(tree, spend(tree, length));
    if (tree->status) return;
    text_buffer *text = &tree->open->text;
    for (; !text->length && length && is_blank(*chars); length--) chars++;
    if (length) stop_on(tree, RESERVE(text->chars, text->capacity, text->length + length + 1));
    if (!length || tree->status) return;
    memcpy(text->chars + text->length, chars, length);
    text->length += length;
    text->chars[text->length] = 0;
}

static int on_external_entity(XML_Parser parser, const char *context, const char *base, const char *file,
                              const char *public_name)
{
    (void)context, (void)base, (void)public_name;
    builder *tree = XML_GetUserData(parser);
    tree->status =
        FAIL(SUMAC_ERROR_UNSUPPORTED,
             "an XML entity stands for the file %s, which is not loaded: put its text in its place", file);
    return XML_STATUS_ERROR;
}

static sumac_status explain(const builder *tree)
{
    if (tree->status) return tree->status;
    const enum XML_Error error = XML_GetErrorCode(tree->parser);
    const bool cut = error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN ||
                     error == XML_ERROR_PARTIAL_CHAR || error == XML_ERROR_UNCLOSED_CDATA_SECTION;
    return FAIL(error == XML_ERROR_NO_MEMORY ? SUMAC_ERROR_MEMORY : SUMAC_ERROR_FILE,
                "line %lu of the XML: %s", (unsigned long)XML_GetCurrentLineNumber(tree->parser),
                cut ? "it ends early: the file is truncated" : XML_ErrorString(error));
}

static sumac_status feed(builder *tree, input *in)
{
    for (int64_t left = in->size - in->position;;) {
        void *piece = XML_GetBuffer(tree->parser, PIECE);
        if (!piece) return explain(tree);
        const size_t length = fread(piece, 1, left < PIECE ? left : PIECE, in->stream);
        left -= (int64_t)length;
        if (XML_ParseBuffer(tree->parser, (int)length, !length) != XML_STATUS_OK) return explain(tree);
        if (!length) return SUMAC_OK;
    }
}

bool xml_starts_here(const input *in)
{
    return input_has_bytes(in, in->position, "<", 1) || input_has_bytes(in, in->position, "\xff\xfe<", 3) ||
           input_has_bytes(in, in->position, "\xfe\xff\0<", 4);
}

sumac_status xml_parse(input *in, xml_document *document)
{
    builder tree = {.parser = XML_ParserCreate(NULL),
                    .open = &document->top,
                    .last = &document->top,
                    .allowance = 4 * in->size + 1000000};
    if (!tree.parser) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory");
    XML_SetUserData(tree.parser, &tree);
    XML_SetElementHandler(tree.parser, on_start, on_end);
    XML_SetCharacterDataHandler(tree.parser, on_text);
    XML_SetExternalEntityRefHandler(tree.parser, on_external_entity);
    const sumac_status status = feed(&tree, in);
    XML_ParserFree(tree.parser);
    return status;
}

void xml_free(xml_document *document)
{
    for (xml_node *node = document->top.next, *next = NULL; node; node = next) {
        next = node->next;
        free(node->name);
        name_list_free(&node->attributes);
        text_free(&node->text);
        free(node);
    }
    *document = (xml_document){0};
}

bool xml_is(const xml_node *node, const char *name)
{
    return node->name && name_equals(node->name, name);
}

const char *xml_attribute(const xml_node *node, const char *name, const char *absent)
{
    for (int64_t i = 0; i < node->attributes.count; i += 2)
        if (name_equals(node->attributes.names[i], name)) return node->attributes.names[i + 1];
    return absent;
}

const char *xml_text(const xml_node *node)
{
    return node->text.chars ? node->text.chars : "";
}

void xml_append_escaped(text_buffer *text, const char *chars)
{
    for (; *chars; chars++) text_append(text, strchr("&<>\"'\t\r\n", *chars) ? "&#%d;" : "%c", *chars);
}
