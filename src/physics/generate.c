#include "physics/generate.h"

#include <ctype.h>

#include "physics/scanner.h"

enum {
    MAX_MEMBERS = 2 * PHYSICS_MAX_FIELDS + 2 + PHYSICS_MAX_PARAMETERS
};

/* The members of the input or of the output struct, in the order of their numbers. `list` starts zeroed, so
 * an item without a name ends it. */
static void list_members(const physics_declaration *declaration, physics_role first, physics_role last,
                         physics_item *list)
{
    for (physics_role role = first; role <= last; role++) {
        for (int i = 0; i < declaration->n_items[role]; i++) *list++ = declaration->items[role][i];
        if (role != ROLE_FIELD) continue;
        if (declaration->position) *list++ = (physics_item){"x", ITEM_VECTOR, .value = true};
        if (declaration->normal) *list++ = (physics_item){"normal", ITEM_VECTOR, .value = true};
    }
}

static void write_member(const physics_item *item, bool gradient, text_buffer *code)
{
    static const char *const types[] = {"sumac_real", "sumac_vec", "sumac_mat"};
    const int rank = (item->type == ITEM_ARRAY ? 0 : (int)item->type) + gradient;
    text_append(code, "    %s %s%s", types[rank], gradient ? "grad_" : "", item->name);
    if (item->type == ITEM_ARRAY) text_append(code, "[%d]", item->count);
    text_append(code, ";\n");
}

/* Leaves the struct open. */
static void write_members(const physics_item *list, text_buffer *code)
{
    text_append(code, "typedef struct {\n");
    for (const physics_item *item = list; *item->name; item++) {
        if (item->value) write_member(item, false, code);
        if (item->gradient) write_member(item, true, code);
    }
}

/* How C names component c of an item, or with axis >= 0 its derivative along that axis. */
static void write_entry(const physics_item *item, int dim, int c, int axis, text_buffer *code)
{
    text_append(code, "%s%s", axis >= 0 ? "grad_" : "", item->name);
    if (item->type == ITEM_VECTOR) text_append(code, ".at[%d]", c);
    if (item->type == ITEM_MATRIX) text_append(code, ".at[%d][%d]", c / dim, c % dim);
    if (item->type == ITEM_ARRAY) text_append(code, "[%d]", c);
    if (axis >= 0) text_append(code, "%s[%d]", item->type == ITEM_VECTOR ? "" : ".at", axis);
}

typedef enum {
    LOAD_INPUT,
    CLEAR_OUTPUT,
    STORE_OUTPUT
} adapter_step;

/* One statement for each number: straight-line code is what compilers keep in registers and vectorize. */
static void write_step(const physics_item *list, int dim, adapter_step step, text_buffer *code)
{
    int number = 0;
    for (const physics_item *item = list; *item->name; item++)
        for (int c = 0; c < physics_components(item, dim); c++)
            for (int axis = item->value ? -1 : 0; axis < (item->gradient ? dim : 0); axis++, number++) {
                if (step == STORE_OUTPUT) text_append(code, "    to[%d * stride] = out.", number);
                if (step != STORE_OUTPUT) text_append(code, step == LOAD_INPUT ? "    in." : "    out.");
                write_entry(item, dim, c, axis, code);
                if (step == LOAD_INPUT) text_append(code, " = from[%d * stride]", number);
                text_append(code, step == CLEAR_OUTPUT ? " = 0;\n" : ";\n");
            }
}

static void write_adapter(const physics_declaration *declaration, int dim, sumac_precision precision,
                          text_buffer *code)
{
    physics_item inputs[MAX_MEMBERS + 1] = {0}, outputs[MAX_MEMBERS + 1] = {0};
    list_members(declaration, ROLE_TRIAL, ROLE_PARAMETER, inputs);
    list_members(declaration, ROLE_TEST, ROLE_INTEGRAL, outputs);
    const char *tag = declaration->tag ? "tag" : "sumac_unused";
    text_append(code, "#define SUMAC_DIM %d\n#define SUMAC_REAL %s\n", dim,
                precision == SUMAC_FLOAT32 ? "float" : "double");
    text_append(code, "#include <stdint.h>\n#include <sumac/pointwise.h>\n\n");
    write_members(inputs, code);
    text_append(code, "    int32_t %s;\n} sumac_input;\n\n", tag);
    write_members(outputs, code);
    text_append(code, "} sumac_output;\n\nSUMAC_POINTWISE(in, out);\n\n"
                      "SUMAC_INLINE void sumac_point(const sumac_real *from, sumac_real *to, int stride, "
                      "int32_t tag)\n{\n    sumac_input in;\n    sumac_output out;\n    (void)from;\n");
    text_append(code, "    in.%s = tag;\n", tag);
    write_step(inputs, dim, LOAD_INPUT, code);
    write_step(outputs, dim, CLEAR_OUTPUT, code);
    text_append(code, "    sumac_pointwise(&in, &out);\n");
    write_step(outputs, dim, STORE_OUTPUT, code);
    text_append(code, "}\n\n");
}

static void write_users_text(const physics_source *source, text_buffer *code)
{
    text_append(code, "#line 1 ");
    physics_generate_string(source->physics.file, code);
    text_append(code, "\n%s\n", source->physics.text);
}

static bool is_word(const scanner *scan)
{
    const unsigned char last = scan->length ? (unsigned char)scan->token[scan->length - 1] : 0;
    return isalnum(last) || last == '_';
}

/* C's (type){...} is type{...} in C++. After a word other than return, such as if, the brace opens a block.
 */
static void respell_compound_literals(char *text)
{
    scanner before = {0};
    for (scanner scan = {.at = text}; scanner_next(&scan), scan.length; before = scan) {
        if (!scanner_is(&scan, "(") || (is_word(&before) && !scanner_is(&before, "return"))) continue;
        scanner ahead[3];
        for (int k = 0; k < 3; k++) {
            ahead[k] = k ? ahead[k - 1] : scan;
            scanner_next(&ahead[k]);
        }
        if (is_word(&ahead[0]) && scanner_is(&ahead[1], ")") && scanner_is(&ahead[2], "{"))
            text[scan.token - text] = text[ahead[1].token - text] = ' ';
    }
}

void physics_generate_point(const physics_source *source, int dim, sumac_precision precision,
                            text_buffer *code)
{
    write_adapter(&source->declaration, dim, precision, code);
    const int64_t start = code->length;
    write_users_text(source, code);
    if (!code->status) respell_compound_literals(code->chars + start);
}

void physics_generate_loops(const physics_source *source, int dim, sumac_precision precision,
                            const char *finder, text_buffer *code)
{
    text_append(code, "#include <sumac/compiled/options.h>\n");
    write_adapter(&source->declaration, dim, precision, code);
    text_append(code, "#define SUMAC_LOOP_FINDER %s\n#include <sumac/compiled/loops.h>\n\n", finder);
    write_users_text(source, code);
}

void physics_generate_string(const char *chars, text_buffer *code)
{
    text_append(code, "\"");
    for (const unsigned char *at = (const unsigned char *)chars; *at; at++) {
        const bool plain = *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\' && *at != '?';
        text_append(code, plain ? "%c" : "\\%03o", *at);
    }
    text_append(code, "\"");
}
