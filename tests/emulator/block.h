/* What an emulated kernel and the stand-in driver share. It is C and C++, and includes nothing. */
#pragma once

enum {
    EMULATOR_WARP = 32,
    EMULATOR_WARP_BARRIER = -2 /* in place of a line: a barrier among the threads of one warp */
};

typedef struct {
    unsigned x;
} emulator_index;

/** Each module has one, called emulator_current. The driver updates it before it resumes a thread. */
typedef struct {
    emulator_index thread;
    emulator_index block;
    emulator_index threads;
    emulator_index blocks;
    void *shared;
    void (*barrier)(int line);
    int waited; /* set by wait_for_previous_launch */
} emulator_thread;

/** A module has one for each kernel, called emulator_kernel_NAME. */
typedef struct {
    void (*run)(const void *argument);
    int argument_bytes;
    int most_threads;
} emulator_kernel;
