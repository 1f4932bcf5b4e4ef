/* Opening a file, and reading words, numbers and bytes from it whatever the application's locale. */
#pragma once

#include <locale.h>
#include <stdio.h>

#include "core/memory.h"

enum {
    INPUT_WORD = 128 /* room for a word */
};

/** Starts zeroed. After a failure further reads give zeros, so check `status` once after several, and in the
 *  condition of every loop. */
typedef struct {
    char *buffer; /* owned; NULL unless a file is open */
    int descriptor;
    const char *window; /* the bytes from `window_start` up to `window_end`, in the buffer or in a text */
    int64_t window_start, window_end;
    int64_t size;
    int64_t position;
    int64_t line; /* from 1; 0 once bytes have been read, when lines mean nothing */
    locale_t locale;
    sumac_status status;
} input;

/** Opens a regular file that has bytes, and is no Git LFS pointer. The message does not name it. */
sumac_status input_open(const char *path, input *in);

/** Reads from `text`, which it borrows. */
sumac_status input_open_text(const char *text, input *in);
void input_close(input *in);

/** Sets the status, unless it is set already, with the line or byte before the message. */
void input_fail(input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Passes over blanks and line ends, and says whether that was all. */
bool input_at_end(input *in);

/** Passes over a byte-order mark and blanks at the start of a file, and says whether anything follows. */
bool input_skip_to_text(input *in);

/** The next run of characters other than blanks, cut to fit. Returns false if it was cut. */
bool input_word(input *in, char word[INPUT_WORD]);
int64_t input_integer(input *in);
double input_real(input *in);

/** The rest of the line, cut to fit, without its end. */
void input_line(input *in, char *line, size_t size);

/** Passes over the rest of the line and its end, but no further: binary data may follow. */
void input_end_line(input *in);

void input_seek(input *in, int64_t position);

/** Reads up to `room` bytes, and returns how many it got. */
int64_t input_bytes(input *in, char *bytes, int64_t room);

/** Binary numbers of 1, 2, 4 or 8 bytes. */
uint64_t input_unsigned(input *in, int width, bool big_endian);
int64_t input_signed(input *in, int width, bool big_endian);
double input_float(input *in, int width, bool big_endian);

/** Reads `count` signed binary integers or, with a `width` of 0, integers in text. */
void input_integers(input *in, int width, bool big_endian, int64_t count, int64_t *values);

/** Gives `count` if the rest of the file has room for as many items of `bytes` each; if not, fails. */
int64_t input_check_count(input *in, int64_t count, int64_t bytes, const char *what);

/** Whether the file has these bytes at `offset`. It does not move the position. */
bool input_has_bytes(const input *in, int64_t offset, const char *bytes, size_t length);
