/* A matrix as text: a list, a table and Matrix Market. */
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <string.h>

#include "core/options.h"
#include "formats/names.h"
#include "formats/output.h"
#include "linalg/matrix.h"

enum {
    TABLE_DIGITS = 4,
    MOST_DIGITS = 17,
    MOST_WIDTH = 100,
    ROOM_BESIDE_DIGITS = 7 /* a sign, a point and an exponent */
};

typedef void layout(const sumac_csr *csr, const sumac_print_options *options, FILE *stream);

static void write_number(double value, int width, const sumac_print_options *options, FILE *stream)
{
    if (options->scientific)
        fprintf(stream, "%*.*e", width, options->digits - 1, value);
    else
        fprintf(stream, "%*.*g", width, options->digits, value);
}

static void write_list(const sumac_csr *csr, const sumac_print_options *options, FILE *stream)
{
    for (int64_t row = 0; row < csr->rows && !ferror(stream); row++)
        for (int early = 1; early >= 0; early--)
            for (int64_t at = csr_offset(csr, row); at < csr_offset(csr, row + 1); at++) {
                if (early != (options->diagonal_first && csr_index(csr, at) == row)) continue;
                fprintf(stream, "(%" PRId64 ", %" PRId64 ") ", row, csr_index(csr, at));
                write_number(csr_value(csr, at), 0, options, stream);
                fputc('\n', stream);
            }
}

static void write_table(const sumac_csr *csr, const sumac_print_options *options, FILE *stream)
{
    const int width = options->width ? options->width : options->digits + ROOM_BESIDE_DIGITS;
    for (int64_t row = 0, at = 0; row < csr->rows && !ferror(stream); row++) {
        for (int64_t column = 0; column < csr->columns; column++) {
            if (column) fputc(' ', stream);
            if (at < csr_offset(csr, row + 1) && csr_index(csr, at) == column)
                write_number(csr_value(csr, at++), width, options, stream);
            else
                fprintf(stream, "%*s", width, options->absent ? options->absent : ".");
        }
        fputc('\n', stream);
    }
}

/* With all the digits of a double, a float32 entry also reads back as exactly its value. */
static void write_market(const sumac_csr *csr, const sumac_print_options *options, FILE *stream)
{
    (void)options;
    fputs("%%MatrixMarket matrix coordinate real general\n", stream);
    fprintf(stream, "%" PRId64 " %" PRId64 " %" PRId64 "\n", csr->rows, csr->columns, csr->entries);
    for (int64_t row = 0, at = 0; row < csr->rows && !ferror(stream); row++)
        for (; at < csr_offset(csr, row + 1); at++)
            fprintf(stream, "%" PRId64 " %" PRId64 " %.17g\n", row + 1, csr_index(csr, at) + 1,
                    csr_value(csr, at));
}

static sumac_status fail_to_write(void)
{
    return FAIL(SUMAC_ERROR_FILE, "the matrix cannot be written: %s", strerror(errno));
}

static sumac_status write_text(const sumac_csr *csr, layout *write_layout, const sumac_print_options *options,
                               FILE *stream)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory for a locale");
    const locale_t previous = uselocale(plain);
    write_layout(csr, options, stream);
    uselocale(previous);
    const sumac_status status = ferror(stream) || fflush(stream) ? fail_to_write() : SUMAC_OK;
    freelocale(plain);
    return status;
}

static sumac_status print(const sumac_matrix *matrix, layout *write_layout, const sumac_print_options *given,
                          int digits, FILE *stream)
{
    sumac_print_options options = {0};
    sumac_status status =
        stream ? OPTIONS_READ(options, given) : FAIL(SUMAC_ERROR_ARGUMENT, "the stream is NULL");
    if (!status && (options.digits < 0 || options.digits > MOST_DIGITS || options.width < 0 ||
                    options.width > MOST_WIDTH))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "digits must be 0 to %d and width 0 to %d, not %d and %d",
                      MOST_DIGITS, MOST_WIDTH, options.digits, options.width);
    if (!options.digits) options.digits = digits;
    host_csr arrays = {0};
    if (!status) status = matrix_download(matrix, &arrays);
    if (!status) status = write_text(&arrays.csr, write_layout, &options, stream);
    csr_free(&arrays);
    return status;
}

sumac_status sumac_matrix_print_list(const sumac_matrix *matrix, const sumac_print_options *options,
                                     FILE *stream)
{
    if (!matrix) return REQUIRE(matrix);
    return print(matrix, write_list, options, matrix->options.precision == SUMAC_FLOAT32 ? 9 : MOST_DIGITS,
                 stream);
}

sumac_status sumac_matrix_print_table(const sumac_matrix *matrix, const sumac_print_options *options,
                                      FILE *stream)
{
    if (!matrix) return REQUIRE(matrix);
    const sumac_csr arrays = matrix_arrays(matrix), *csr = &arrays;
    if (size_product(csr->rows, csr->columns) > SUMAC_MAX_TABLE)
        return FAIL(SUMAC_ERROR_LIMIT,
                    "a table of %" PRId64 " by %" PRId64 " has more than %d places: print a list", csr->rows,
                    csr->columns, SUMAC_MAX_TABLE);
    return print(matrix, write_table, options, TABLE_DIGITS, stream);
}

static sumac_status write_market_file(const sumac_csr *csr, const char *path)
{
    output_file file;
    sumac_status status = output_open(path, &file);
    FILE *stream = status ? NULL : fopen(file.temporary.chars, "we");
    if (!status) status = stream ? write_text(csr, write_market, NULL, stream) : fail_to_write();
    if (stream && fclose(stream) && !status) status = fail_to_write();
    if (!status) status = output_commit(&file);
    output_close(&file);
    return status;
}

sumac_status sumac_matrix_write_market(const sumac_matrix *matrix, const char *path)
{
    sumac_comm *comm = matrix_comm(matrix);
    if (REQUIRE(matrix) || REQUIRE(path)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    host_csr own = {0}, all = {0};
    comm_enter(comm);
    sumac_status status = matrix_download(matrix, &own);
    if (comm) status = csr_gather(comm, status, &own.csr, false, &all);
    if (!status && comm_rank(comm) == 0) status = write_market_file(comm ? &all.csr : &own.csr, path);
    csr_free(&own);
    csr_free(&all);
    status = comm_agree(comm, status);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}
