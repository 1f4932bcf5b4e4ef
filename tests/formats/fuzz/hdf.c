/* The readers of HDF5 layouts. Changing the bytes of an HDF5 file would test the HDF5 library, so the input
 * describes a file, which is then made. Each line has four fields, with tabs between them:
 *
 *     path, or path@attribute     i, f or t     columns     integers or reals with blanks between them, or a
 * text
 */
#include <string.h>

#include "formats/hdf_write.h"
#include "fuzz.h"

enum {
    MOST_VALUES = 4096
};

typedef union {
    int64_t integer;
    double real;
} number;

static value_table parse_numbers(char type, int64_t columns, char *text, number *values)
{
    int64_t count = 0;
    for (char *end = text; count < MOST_VALUES; count++, text = end) {
        values[count] =
            type == 'f' ? (number){.real = strtod(text, &end)} : (number){strtoll(text, &end, 10)};
        if (end == text) break;
    }
    if (columns < 0 || columns > MOST_VALUES) columns = 0;
    return (value_table){type == 'f' ? VALUES_FLOAT64 : VALUES_INT64, columns ? count / columns : count,
                         columns, values};
}

static void add_line(hdf_output *out, char *line)
{
    char *attribute = strsep(&line, "\t");
    const char *path = strsep(&attribute, "@"), *type = strsep(&line, "\t"), *columns = strsep(&line, "\t");
    if (!line) return;
    number values[MOST_VALUES];
    const value_table table = parse_numbers(*type, strtoll(columns, NULL, 10), line, values);
    if (attribute && *type == 't')
        hdf_write_text_attribute(out, path, attribute, line);
    else if (attribute && table.rows)
        hdf_write_attribute(out, path, attribute, table);
    else if (*type == 't')
        hdf_write_texts(out, path, 1, (const char *[]){line});
    else if (!attribute)
        hdf_write(out, path, table);
    /* A line that HDF5 rejects is left out. */
    out->status = SUMAC_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    const hdf_lock lock = hdf_enter();
    hdf_output out;
    hdf_create(FUZZ_FILE, &out);
    if (out.status) abort();
    for (char *rest = text; rest;) add_line(&out, strsep(&rest, "\n"));
    if (!hdf_finish(&out)) fuzz_read(out.file.temporary.chars);
    hdf_output_close(&out);
    hdf_leave(lock);
    free(text);
    return 0;
}
