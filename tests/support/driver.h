/* The functions of the CUDA driver that only tests call. */
#pragma once

#include "device/cuda/driver.h"

#define TEST_FUNCTIONS(X)                                                                                    \
    X(CtxGetCurrent, 4000)                                                                                   \
    X(MemAllocManaged, 6000)                                                                                 \
    X(StreamCreate, 2000)                                                                                    \
    X(StreamDestroy, 4000)                                                                                   \
    X(StreamBeginCapture, 10010)                                                                             \
    X(StreamEndCapture, 10000)                                                                               \
    X(GraphInstantiateWithFlags, 11040)                                                                      \
    X(GraphLaunch, 10000)                                                                                    \
    X(GraphDestroy, 10000)                                                                                   \
    X(GraphExecDestroy, 10000)

typedef struct {
#define DECLARE(name, version) PFN_cu##name##_v##version name;
    TEST_FUNCTIONS(DECLARE)
#undef DECLARE
} test_driver_functions;

const test_driver_functions *test_driver(void);
