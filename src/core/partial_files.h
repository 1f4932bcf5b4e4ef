/* The names of files that are being written, where a signal handler can find them. */
#pragma once

/** Call it before the file is created. Returns the entry to forget, or -1 if the list has no room. */
int partial_file_note(const char *path);
void partial_file_forget(int entry);
