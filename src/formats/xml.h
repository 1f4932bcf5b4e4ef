/* An XML document as a tree, and the part of XPath that XDMF's writers use. */
#pragma once

#include "core/text.h"
#include "formats/input.h"
#include "formats/names.h"

typedef struct xml_node {
    char *name;           /* without a namespace's prefix */
    name_list attributes; /* names and values in turn */
    text_buffer text;     /* all that stands directly inside */
    struct xml_node *parent, *first_child, *last_child, *next_sibling;
    struct xml_node *next; /* in the order of the document */
    int depth;
} xml_node;

/** Starts zeroed, and must not move. */
typedef struct {
    xml_node top;   /* above the root element */
    int64_t visits; /* of nodes by all searches so far, which is limited */
} xml_document;

/** Whether the file goes on as XML does, in any encoding. */
bool xml_starts_here(const input *in);

/** Entities expand within a bound, and load no other file. Free the document also after a failure. */
sumac_status xml_parse(input *in, xml_document *document);
void xml_free(xml_document *document);

/* Names are compared without regard to case. */
bool xml_is(const xml_node *node, const char *name);
const char *xml_attribute(const xml_node *node, const char *name, const char *absent);

/** A node's text, less the blanks around it. */
const char *xml_text(const xml_node *node);

/** Appends `chars` so that they stay text, in an element or in an attribute's value. */
void xml_append_escaped(text_buffer *text, const char *chars);

/** Counts a visit to a node, and fails past the limit. */
sumac_status xml_visit(xml_document *document);

/** The first element called `name` that the path `text` selects, or NULL. A path has steps /Name, //Name or
 * with a star, and conditions [2], [@Name='value'] or [self::Name or self::Name]; or it is XPointer's /1/2/1.
 */
sumac_status xml_select(xml_document *document, const char *text, const char *name, const xml_node **found);
