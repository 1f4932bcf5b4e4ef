/* The locks on what the whole process shares. A fork waits until no other thread holds one, so that the child
 * finds them free and the state behind them whole. */
#pragma once

/** A thread that holds one may take it again, or take a later one. */
typedef enum {
    LOCK_METIS,
    LOCK_HDF5,
    LOCK_COMPILED_LOOPS,
    LOCK_COUNT
} process_lock;

void lock_acquire(process_lock lock);
void lock_release(process_lock lock);

/** How many forks lie between this process and the one that loaded the library. What a child cannot inherit,
 * such as a communicator, records the number when it is made. */
int fork_depth(void);
