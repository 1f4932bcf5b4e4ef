/* The header of netCDF's classic formats, CDF-1, CDF-2 and CDF-5. Its numbers are big-endian. */
#include <inttypes.h>

#include "formats/cdf.h"

enum {
    DIMENSIONS = 10, /* the marks of the three lists */
    VARIABLES = 11,
    ATTRIBUTES = 12,
    LONGEST_NAME = 256,
    MOST_AXES = 1024
};

typedef struct {
    input *in;
    int count_width, offset_width;
    int64_t n_dimensions;
    int64_t *lengths; /* 0 for the dimension of records */
} header;

static int64_t read_count(const header *head, int64_t bytes_each, const char *what)
{
    return input_check_count(head->in, input_signed(head->in, head->count_width, true), bytes_each, what);
}

static void skip_padded(const header *head, int64_t bytes)
{
    if (!head->in->status) input_seek(head->in, head->in->position + 4 * divide_up(bytes, 4));
}

static void skip_name(const header *head)
{
    const int64_t length = read_count(head, 1, "letters");
    if (length < 1 || length > LONGEST_NAME) input_fail(head->in, "a name in the netCDF header is damaged");
    skip_padded(head, length);
}

static int64_t start_list(const header *head, int mark, const char *what)
{
    const int64_t found = input_signed(head->in, 4, true), count = read_count(head, 8, what);
    if (found != mark && (found || count))
        input_fail(head->in, "the netCDF header's list of %s is damaged", what);
    return head->in->status ? 0 : count;
}

static int64_t read_type_size(const header *head)
{
    static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const int64_t type = input_signed(head->in, 4, true);
    if (type >= 1 && type <= (head->count_width == 8 ? 11 : 6)) return sizes[type];
    input_fail(head->in, "a type in the netCDF header is damaged");
    return 0;
}

static void skip_attributes(const header *head)
{
    for (int64_t left = start_list(head, ATTRIBUTES, "attributes"); !head->in->status && left > 0; left--) {
        skip_name(head);
        const int64_t size = read_type_size(head);
        skip_padded(head, size * read_count(head, size, "values"));
    }
}

static void read_dimensions(header *head)
{
    input *in = head->in;
    head->n_dimensions = start_list(head, DIMENSIONS, "dimensions");
    if (!in->status) in->status = ALLOCATE(head->lengths, head->n_dimensions);
    for (int64_t i = 0; !in->status && i < head->n_dimensions; i++) {
        skip_name(head);
        head->lengths[i] = (int64_t)input_unsigned(in, head->count_width, true);
        if (head->lengths[i] < 0) input_fail(in, "a dimension in the netCDF header is damaged");
    }
}

/* Variables in records hold results, and have a size of 0 here: a run may still be writing them. */
static void check_variable(const header *head)
{
    input *in = head->in;
    skip_name(head);
    int64_t values = 1;
    const int64_t axes = read_count(head, 4, "axes");
    for (int64_t a = 0; !in->status && a < axes; a++) {
        const int64_t dimension = input_signed(in, head->count_width, true);
        if (dimension < 0 || dimension >= head->n_dimensions || a >= MOST_AXES)
            input_fail(in, "a variable in the netCDF header is damaged");
        else
            values = size_product(values, head->lengths[dimension]);
    }
    skip_attributes(head);
    const int64_t bytes = size_product(values, read_type_size(head));
    input_unsigned(in, head->count_width, true);
    const int64_t start = input_signed(in, head->offset_width, true);
    if (start < 0 || (bytes && bytes > in->size - start))
        input_fail(in,
                   "a variable declares %" PRId64 " values, but the data ends early: the file is truncated",
                   values);
}

sumac_status cdf_check_classic(input *in)
{
    input_seek(in, 3);
    const uint64_t version = input_unsigned(in, 1, true);
    if (version != 1 && version != 2 && version != 5)
        input_fail(in, "netCDF has no such version of its format");
    header head = {.in = in, .count_width = version == 5 ? 8 : 4, .offset_width = version == 1 ? 4 : 8};
    input_unsigned(in, head.count_width, true);
    read_dimensions(&head);
    skip_attributes(&head);
    for (int64_t left = start_list(&head, VARIABLES, "variables"); !in->status && left > 0; left--)
        check_variable(&head);
    free(head.lengths);
    return in->status;
}
