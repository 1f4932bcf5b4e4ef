/* XDMF's references, and the arrays of its DataItems. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/xdmf.h"

enum {
    LONGEST_CHAIN = 16 /* of references */
};

static sumac_status follow_references(xdmf_file *file, const xml_node **node)
{
    for (int hops = 0; hops < LONGEST_CHAIN; hops++) {
        const char *path = xml_attribute(*node, "Reference", NULL), *name = xml_name(*node);
        if (!path) return SUMAC_OK;
        if (name_equals(path, "XML")) path = xml_text(*node);
        const sumac_status status = xml_select(&file->xml, path, name, node);
        if (status) return status;
        if (!*node) return FAIL(SUMAC_ERROR_FILE, "the reference \"%s\" leads to no %s", path, name);
    }
    return FAIL(SUMAC_ERROR_LIMIT, "references go in a circle, or past the limit of %d in a row",
                LONGEST_CHAIN);
}

sumac_status xdmf_check_include(const xml_node *node)
{
    const char *other = xml_attribute(node, "href", "");
    if (!*other || !xml_is(node, "include")) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "it includes the file %s, which is not loaded: open the file that has the mesh", other);
}

/* The XML element called `name` that `child` is, includes or refers to; NULL if it is something else. */
static sumac_status stand_in(xdmf_file *file, const xml_node *child, const char *name, const xml_node **found)
{
    sumac_status status = xml_count_steps(&file->xml, 1);
    *found = xml_is(child, name) ? child : NULL;
    if (!status && xml_is(child, "include")) {
        status = xdmf_check_include(child);
        if (!status) status = xml_select(&file->xml, xml_attribute(child, "xpointer", ""), name, found);
    }
    return status || !*found ? status : follow_references(file, found);
}

sumac_status xdmf_child(xdmf_file *file, const xml_node *parent, const char *name, int position,
                        const xml_node **found)
{
    for (const xml_node *child = parent->children; child; child = child->next) {
        const sumac_status status = stand_in(file, child, name, found);
        if (status || (*found && position-- == 0)) return status;
    }
    *found = NULL;
    return SUMAC_OK;
}

static sumac_status read_extents(const xml_node *node, const char *name, number_array *shape)
{
    const char *text = xml_attribute(node, name, "");
    input in;
    sumac_status status = input_open_text(text, &in);
    *shape = (number_array){.count = -1, .columns = 1};
    for (int rank = 0; !status && !input_at_end(&in); rank++) {
        const int64_t extent = input_integer(&in);
        if (in.status || extent < 0)
            status = FAIL(SUMAC_ERROR_FILE, "%s=\"%s\" in a %s is not a size", name, text, xml_name(node));
        shape->count = rank ? size_product(shape->count, extent) : extent;
        if (rank) shape->columns = extent;
    }
    input_close(&in);
    return status;
}

sumac_status xdmf_number(const xml_node *node, const char *name, int64_t absent, int64_t *value)
{
    number_array shape;
    const sumac_status status = read_extents(node, name, &shape);
    *value = shape.count < 0 ? absent : shape.count;
    return status;
}

static bool has_format(const xml_node *item, const char *format)
{
    return name_starts_with(xml_attribute(item, "Format", "XML"), format);
}

static const char *number_type(const xml_node *item)
{
    return xml_attribute(item, "NumberType", xml_attribute(item, "DataType", ""));
}

/* The default is Float, but DOLFINx gives no type for its tags. */
static bool holds_integers(const xml_node *item)
{
    if (*number_type(item)) return !name_equals(number_type(item), "Float");
    const char *text = xml_text(item);
    return has_format(item, "XML") && !text[strspn(text, "0123456789+- \t\r\n")];
}

/* In "file.h5:/dataset" both names may have colons, and some writers leave out the slash. */
static const char *dataset_colon(const char *text)
{
    const char *colon = NULL;
    for (const char *next = text; (next = strstr(next, ":/")); next++) colon = next;
    if (!colon) colon = strrchr(text, ':');
    return colon ? colon : text + strlen(text);
}

file_path xdmf_item_file(const xdmf_file *file, const xml_node *item)
{
    if (has_format(item, "XML")) return (file_path){""};
    const char *text = xml_text(item);
    const size_t length = has_format(item, "HDF") ? (size_t)(dataset_colon(text) - text) : PATH_MAX;
    return path_beside(*text == '/' ? "" : file->path, "%.*s", length < PATH_MAX ? (int)length : PATH_MAX,
                       text);
}

static sumac_status read_hdf(const char *path, const xml_node *item, number_request request,
                             number_array *array)
{
    const char *dataset = dataset_colon(xml_text(item));
    if (!*dataset++)
        return FAIL(SUMAC_ERROR_FILE, "the XML names no dataset in it, as in \"file.h5:/dataset\"");
    const number_array declared = *array;
    hdf_file data = {0};
    sumac_status status = hdf_open(path, &data);
    if (!status) status = hdf_read(&data, dataset, AS_SHAPE, array);
    const bool reshaped = declared.columns > 1 && array->columns > 1 && declared.columns != array->columns;
    if (!status && declared.count >= 0 && (declared.count != array->count || reshaped))
        status = FAIL(SUMAC_ERROR_FILE,
                      "the XML declares the dimensions \"%s\" for %s, which is %" PRId64 " by %" PRId64
                      ": the two files do not belong together",
                      xml_attribute(item, "Dimensions", ""), dataset, numbers_rows(array), array->columns);
    if (!status) status = hdf_read(&data, dataset, request, array);
    if (declared.columns > 1) array->columns = declared.columns;
    hdf_close(&data);
    return status;
}

static void store_real(input *in, double value, number_request request, number_array *array, int64_t i)
{
    if (request == AS_REALS)
        array->reals[i] = value;
    else if (value == floor(value) && fabs(value) < 0x1p63)
        array->integers[i] = (int64_t)value;
    else
        input_fail(in, "a fraction or a value out of range stands where an integer belongs");
}

static sumac_status read_binary(const char *path, const xml_node *item, number_request request,
                                number_array *array)
{
    const char *type = number_type(item), *endian = xml_attribute(item, "Endian", "Native");
    const bool big =
        name_equals(endian, "Big") || (!name_equals(endian, "Little") && BYTE_ORDER == BIG_ENDIAN);
    const bool is_unsigned = name_starts_with(type, "U");
    int64_t width = 0, start = 0;
    input in = {0};
    sumac_status status =
        xdmf_number(item, "Precision", name_equals(type + is_unsigned, "Char") ? 1 : 4, &width);
    if (!status && width != 4 && width != 8 && !(array->stored_as_integers && (width == 1 || width == 2)))
        status =
            FAIL(SUMAC_ERROR_FILE, "a DataItem has the precision %" PRId64 ", which its type lacks", width);
    if (!status && !name_equals(xml_attribute(item, "Compression", "Raw"), "Raw"))
        status = FAIL(SUMAC_ERROR_UNSUPPORTED, "compressed binary data is not supported: save it as HDF5");
    if (!status) status = xdmf_number(item, "Seek", 0, &start);
    if (!status) status = input_open(path, &in);
    if (status) return status;
    in.line = 0;
    input_seek(&in, start);
    input_check_count(&in, array->count, width, "values");
    if (!in.status) in.status = ALLOCATE(array->reals, array->count);
    for (int64_t i = 0; !in.status && i < array->count; i++)
        store_real(&in,
                   !array->stored_as_integers ? input_float(&in, (int)width, big)
                   : is_unsigned              ? (double)input_unsigned(&in, (int)width, big)
                                              : (double)input_signed(&in, (int)width, big),
                   request, array, i);
    status = in.status;
    input_close(&in);
    return status;
}

static sumac_status read_inline(const xml_node *item, number_request request, number_array *array)
{
    input in;
    sumac_status status = input_open_text(xml_text(item), &in);
    if (status) return status;
    input_check_count(&in, array->count, 2, "values");
    if (!in.status) in.status = ALLOCATE(array->reals, array->count);
    for (int64_t i = 0; !in.status && i < array->count; i++)
        store_real(&in, input_real(&in), request, array, i);
    if (!input_at_end(&in)) input_fail(&in, "there are more values than the dimensions declare");
    if (in.status)
        status = FAIL(in.status, "in the values of a %s, %s", xml_name(item->parent), sumac_last_error());
    input_close(&in);
    return status;
}

static sumac_status read_values(const xdmf_file *file, const xml_node *item, number_request request,
                                number_array *array)
{
    if (!has_format(item, "HDF")) {
        if (array->count < 0) return FAIL(SUMAC_ERROR_FILE, "a DataItem has no Dimensions");
        if (request == AS_SHAPE) return SUMAC_OK;
        if (has_format(item, "XML")) return read_inline(item, request, array);
        if (!has_format(item, "Binary"))
            return FAIL(SUMAC_ERROR_UNSUPPORTED, "Format=\"%s\" is not supported: use HDF, XML or Binary",
                        xml_attribute(item, "Format", ""));
    }
    const file_path path = xdmf_item_file(file, item);
    return data_file_blame(
        (has_format(item, "HDF") ? read_hdf : read_binary)(path.chars, item, request, array), path.chars);
}

sumac_status xdmf_read_item(xdmf_file *file, const xml_node *parent, int position, number_request request,
                            number_array *array)
{
    const xml_node *item = NULL;
    *array = (number_array){0};
    sumac_status status = xdmf_child(file, parent, "DataItem", position, &item);
    if (status) return status;
    if (!item) return FAIL(SUMAC_ERROR_FILE, "a %s lacks a DataItem", xml_name(parent));
    const char *type = xml_attribute(item, "ItemType", xml_attribute(item, "Type", "Uniform"));
    if (!name_equals(type, "Uniform"))
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "a %s is given as a %s: save it as a whole dataset",
                    xml_name(parent), type);
    status = read_extents(item, "Dimensions", array);
    array->stored_as_integers = holds_integers(item);
    if (!status) status = read_values(file, item, request, array);
    if (status) numbers_free(array);
    return status;
}
