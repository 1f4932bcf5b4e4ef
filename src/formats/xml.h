/* XML documents and XPath, through libxml2, for files that cannot be trusted. Nothing is printed, no other
 * file is loaded, and the application's own use of libxml2 is left as it was. */
#pragma once

#include <libxml/xpath.h>

#include "formats/input.h"
#include "formats/names.h"

#define XML_BLANKS " \t\r\n"

/** The tree has only elements: walk it by `children`, `next` and `parent`. Its names and values are in lower
 *  case, so that XPath ignores case. The functions below give them as they were written. */
typedef xmlNode xml_node;

/** Starts zeroed. */
typedef struct {
    xmlDoc *tree;
    int64_t n_elements;
    xmlXPathContext *search; /* counts the steps of all searches, which are limited */
    text_buffer latest_path; /* files repeat their references, so the latest result is kept */
    xmlXPathObject *latest_result;
} xml_document;

/** The error handlers and the latest error that libxml2 keeps for the calling thread. */
typedef struct {
    xmlStructuredErrorFunc structured;
    xmlGenericErrorFunc generic;
    void *structured_data, *generic_data;
    xmlError *place, error;
} xml_state;

/** Calls of libxml2 that can fail lie between these two, since some errors bypass a context's handlers. */
xml_state xml_enter(void (*on_error)(void *data, const xmlError *error), void *data);
void xml_leave(xml_state saved);

/** Whether the file goes on as XML does, in any encoding. */
bool xml_starts_here(const input *in);

/** Parses the rest of `in`. Free the document also after a failure. */
sumac_status xml_parse(input *in, xml_document *document);
void xml_free(xml_document *document);

static inline xml_node *xml_root(const xml_document *document)
{
    return document->tree ? document->tree->children : NULL;
}

/** The element that starts next in the document, or NULL. */
xml_node *xml_following(const xml_node *node);

/* Names have no namespace prefix, and are compared without regard to case. */
const char *xml_name(const xml_node *node);
bool xml_is(const xml_node *node, const char *name);
const char *xml_attribute(const xml_node *node, const char *name, const char *absent);

/** The text directly inside a node, less the blanks around it. */
const char *xml_text(const xml_node *node);

/** Appends `chars` so that they stay text, in an element or in an attribute's value. */
void xml_append_escaped(text_buffer *text, const char *chars);

/** Counts steps of a search, and fails past the limit. */
sumac_status xml_count_steps(xml_document *document, int64_t steps);

/** The first element called `name` that an XPath selects, or NULL. The path may stand inside XPointer's
 *  xpointer(), or be its sequence of children, element(/1/2/1). */
sumac_status xml_select(xml_document *document, const char *path, const char *name, const xml_node **found);
