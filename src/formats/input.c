#include "formats/input.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WINDOW_BYTES = 1 << 16,
    SAFE_DIGITS = 18 /* so many cannot overflow */
};

static sumac_status start(input *in)
{
    in->line = 1;
    in->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return in->locale ? SUMAC_OK : FAIL(SUMAC_ERROR_MEMORY, "out of host memory");
}

static sumac_status check_regular(int descriptor, int64_t *size)
{
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts))
        return FAIL(SUMAC_ERROR_FILE, "cannot be opened: %s", strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return FAIL(SUMAC_ERROR_FILE, "it is a %s, not a regular file",
                    S_ISDIR(facts.st_mode) ? "directory" : "pipe or device");
    *size = facts.st_size;
    return *size ? SUMAC_OK : FAIL(SUMAC_ERROR_FILE, "the file is empty (0 bytes)");
}

sumac_status input_open(const char *path, input *in)
{
    static const char pointer[] = "version https://git-lfs";
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    *in = (input){.descriptor = descriptor};
    sumac_status status = check_regular(descriptor, &in->size);
    if (!status) status = ALLOCATE(in->buffer, WINDOW_BYTES);
    in->window = in->buffer;
    if (!in->buffer && descriptor >= 0) close(descriptor);
    if (!status) status = start(in);
    if (!status && input_has_bytes(in, 0, pointer, strlen(pointer)))
        status = FAIL(SUMAC_ERROR_FILE, "it is a Git LFS pointer, not the file itself: run `git lfs pull`");
    if (status) input_close(in);
    return status;
}

sumac_status input_open_text(const char *text, input *in)
{
    const int64_t size = (int64_t)strlen(text);
    *in = (input){.window = text, .window_end = size, .size = size};
    const sumac_status status = start(in);
    if (status) input_close(in);
    return status;
}

void input_close(input *in)
{
    if (in->buffer) close(in->descriptor);
    free(in->buffer);
    if (in->locale) freelocale(in->locale);
    *in = (input){0};
}

void input_fail(input *in, const char *format, ...)
{
    if (in->status) return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    in->status = FAIL(SUMAC_ERROR_FILE, "%s %" PRId64 ": %s", in->line ? "line" : "byte",
                      in->line ? in->line : in->position, cause);
}

static void fail_at_end(input *in)
{
    input_fail(in, "the data ends early: the file is truncated");
}

static void move_window(input *in)
{
    const int64_t left = in->size - in->position, wanted = left < WINDOW_BYTES ? left : WINDOW_BYTES;
    in->window_start = in->window_end = in->position;
    while (!in->status && in->window_end - in->position < wanted) {
        const int64_t have = in->window_end - in->position;
        const ssize_t got = pread(in->descriptor, in->buffer + have, (size_t)(wanted - have), in->window_end);
        if (got > 0) in->window_end += got;
        if (got == 0) fail_at_end(in);
        if (got < 0 && errno != EINTR) input_fail(in, "reading failed");
    }
}

/* Returns how many bytes lie at `here`: at least `wanted` unless the data ends, and none after a failure. */
static inline int64_t bytes_at_hand(input *in, int wanted)
{
    if (in->window_end - in->position < wanted && in->window_end < in->size) move_window(in);
    return in->status ? 0 : in->window_end - in->position;
}

static inline const unsigned char *here(const input *in)
{
    return (const unsigned char *)in->window + (in->position - in->window_start);
}

static inline int next(input *in)
{
    if (!bytes_at_hand(in, 1)) return EOF;
    const int byte = *here(in);
    in->position++;
    in->line += in->line && byte == '\n';
    return byte;
}

static void put_back(input *in, int byte)
{
    if (byte == EOF) return;
    in->position--;
    in->line -= in->line && byte == '\n';
}

static bool is_blank(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool input_at_end(input *in)
{
    int byte = next(in);
    while (is_blank(byte)) byte = next(in);
    put_back(in, byte);
    return byte == EOF;
}

bool input_skip_to_text(input *in)
{
    if (input_has_bytes(in, 0, "\xef\xbb\xbf", 3)) input_seek(in, 3);
    return !input_at_end(in);
}

bool input_word(input *in, char word[INPUT_WORD])
{
    if (input_at_end(in)) fail_at_end(in);
    int length = 0, byte = next(in);
    for (; byte != EOF && !is_blank(byte); byte = next(in))
        if (length < INPUT_WORD - 1) word[length++] = (char)(byte ? byte : '?');
    put_back(in, byte);
    word[length] = 0;
    /* A file ends with the mark of a section, such as $EndElements. Any other word was cut. */
    if (byte == EOF && *word != '$' && in->buffer) fail_at_end(in);
    return length < INPUT_WORD - 1;
}

static void fail_at_word(input *in, const char *word, const char *expected)
{
    input_fail(in, "\"%s\" stands where %s belongs%s", word, expected,
               strchr(word, ',') ? " (numbers need a decimal point, and blanks between them)" : "");
}

/* Most of a text file is a blank and then a few digits. False, and nothing is read, for anything else. */
static inline bool read_plain_digits(input *in, int64_t *value)
{
    if (bytes_at_hand(in, SAFE_DIGITS + 4) < SAFE_DIGITS + 4) return false;
    const unsigned char *const first = here(in), *digit = first;
    int lines = 0;
    for (; is_blank(*digit) && digit < first + 3; digit++) lines += *digit == '\n';
    const unsigned char *const start = digit;
    int64_t sum = 0;
    for (; *digit >= '0' && *digit <= '9' && digit < start + SAFE_DIGITS; digit++)
        sum = 10 * sum + (*digit - '0');
    if (digit == start || !is_blank(*digit)) return false;
    in->position += digit - first;
    if (in->line) in->line += lines;
    *value = sum;
    return true;
}

int64_t input_integer(input *in)
{
    int64_t plain = 0;
    if (read_plain_digits(in, &plain)) return plain;
    char word[INPUT_WORD], *end = NULL;
    const bool whole = input_word(in, word);
    errno = 0;
    const int64_t value = strtoll_l(word, &end, 10, in->locale);
    if (*end || errno || !whole) fail_at_word(in, word, "an integer");
    return in->status ? 0 : value;
}

double input_real(input *in)
{
    char word[INPUT_WORD], *end = NULL;
    const bool whole = input_word(in, word);
    const double value = strtod_l(word, &end, in->locale);
    if (*end || !whole) fail_at_word(in, word, "a number");
    return in->status ? 0 : value;
}

void input_line(input *in, char *line, size_t size)
{
    size_t length = 0;
    int byte = next(in);
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next(in))
        if (length + 1 < size) line[length++] = (char)byte;
    if (byte == '\r') byte = next(in);
    if (byte != '\n') put_back(in, byte);
    line[length] = 0;
}

void input_end_line(input *in)
{
    char nothing[1];
    input_line(in, nothing, sizeof nothing);
}

void input_seek(input *in, int64_t position)
{
    if (position < 0 || position > in->size) fail_at_end(in);
    if (in->status) return;
    in->position = position;
    if (position < in->window_start || position > in->window_end)
        in->window_start = in->window_end = position;
}

int64_t input_bytes(input *in, char *bytes, int64_t room)
{
    int64_t length = 0;
    for (int64_t step = 0; length < room && (step = bytes_at_hand(in, 1)); length += step) {
        if (step > room - length) step = room - length;
        memcpy(bytes + length, here(in), (size_t)step);
        in->position += step;
    }
    return length;
}

static inline uint64_t read_unsigned(input *in, int width, bool big_endian)
{
    in->line = 0;
    const int64_t left = bytes_at_hand(in, sizeof(uint64_t));
    if (left < width) {
        in->position += left;
        fail_at_end(in);
        return 0;
    }
    uint64_t bits = 0;
    if (left >= (int64_t)sizeof bits)
        memcpy(&bits, here(in), sizeof bits); /* of a known size, so it is one load */
    else
        memcpy(&bits, here(in), (size_t)width);
    in->position += width;
    const int surplus = 64 - 8 * width;
    return (big_endian ? be64toh(bits) : le64toh(bits) << surplus) >> surplus;
}

static inline int64_t read_signed(input *in, int width, bool big_endian)
{
    const uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (int64_t)((read_unsigned(in, width, big_endian) ^ sign) - sign);
}

uint64_t input_unsigned(input *in, int width, bool big_endian)
{
    return read_unsigned(in, width, big_endian);
}

int64_t input_signed(input *in, int width, bool big_endian)
{
    return read_signed(in, width, big_endian);
}

void input_integers(input *in, int width, bool big_endian, int64_t count, int64_t *values)
{
    for (int64_t i = 0; i < count; i++)
        values[i] = width ? read_signed(in, width, big_endian) : input_integer(in);
}

double input_float(input *in, int width, bool big_endian)
{
    const uint64_t bits = input_unsigned(in, width, big_endian);
    double as_double = 0;
    float as_float = 0;
    memcpy(&as_double, &bits, sizeof as_double);
    memcpy(&as_float, &(uint32_t){(uint32_t)bits}, sizeof as_float);
    return width == sizeof as_float ? as_float : as_double;
}

int64_t input_check_count(input *in, int64_t count, int64_t bytes, const char *what)
{
    if (count < 0) input_fail(in, "the number of %s is out of range", what);
    if (size_product(count, bytes) > in->size - in->position + 1)
        input_fail(in,
                   "%" PRId64 " %s are declared, but the data ends early: the file is truncated or damaged",
                   count, what);
    return in->status ? 0 : count;
}

bool input_has_bytes(const input *in, int64_t offset, const char *bytes, size_t length)
{
    char found[32];
    return length <= sizeof found && in->buffer &&
           pread(in->descriptor, found, length, offset) == (ssize_t)length && !memcmp(found, bytes, length);
}
