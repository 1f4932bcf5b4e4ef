/* Which NVRTC compiles for a GPU, and to what. The driver must be loaded. */
#pragma once

#include <nvrtc.h>
#include <stdbool.h>

#include "core/status.h"

#define NVRTC_FUNCTIONS(X)                                                                                   \
    X(Version)                                                                                               \
    X(GetErrorString)                                                                                        \
    X(GetNumSupportedArchs)                                                                                  \
    X(GetSupportedArchs)                                                                                     \
    X(CreateProgram)                                                                                         \
    X(DestroyProgram)                                                                                        \
    X(CompileProgram)                                                                                        \
    X(GetProgramLogSize)                                                                                     \
    X(GetProgramLog)                                                                                         \
    X(GetCUBINSize)                                                                                          \
    X(GetCUBIN)                                                                                              \
    X(GetPTXSize)                                                                                            \
    X(GetPTX)

typedef struct {
    int major;
    int minor;
    char identity[96];                               /* tells one build from another */
#define DECLARE(name) __typeof__(&nvrtc##name) name; // NOLINT(bugprone-macro-parentheses)
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} nvrtc_library;

typedef struct {
    nvrtc_library nvrtc;
    int architecture; /* 90 for sm_90; it may be older than the GPU's */
    bool ptx;         /* the driver finishes the compilation; otherwise NVRTC makes a cubin */
} compile_target;

/** Takes the first NVRTC that makes cubins which this GPU and the driver run. Failing that, it takes the
 * first whose PTX they run. A failure says what is wrong with each NVRTC that was found. */
sumac_status target_choose(int gpu_architecture, compile_target *target);
