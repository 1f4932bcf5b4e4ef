/* The clock, and a line on standard error that shows the current stage of long work. The line appears only on
 * a terminal, after half a second, and is wiped when the work ends. */
#pragma once

/** Seconds since some fixed moment. */
double clock_seconds(void);

/** Names the work from now on. `stage` is a literal. */
void progress_stage(const char *stage);

/** Wipes the line. Call it before printing. */
void progress_end(void);
