/* The stand-in for NVRTC. It writes a program's files to a folder, and compiles them there with the host's
 * C++ compiler into a shared object. */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <nvrtc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device/cuda/launch.h"
#include "emulator/emulator.h"

#define PRELUDE "device/cuda/prelude.cuh"

extern const source_file emulator_sources[];

static const int architectures[] = {70, 75, 80, 86, 89, 90};

struct _nvrtcProgram {
    char folder[PATH_MAX / 2];
    bool only_ptx; /* it was compiled for a virtual architecture */
};

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = (int)SETTING("NVRTC", 0) / 1000;
    *minor = (int)SETTING("NVRTC", 0) % 1000 / 10;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
    return result == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION"
                                             : "the emulator cannot use its files";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs)
{
    *numArchs = sizeof architectures / sizeof *architectures;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs)
{
    memcpy(supportedArchs, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

static const char *path_of(nvrtcProgram program, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", program->folder, name);
    return path;
}

static bool write_file(nvrtcProgram program, const char *name, const char *text)
{
    if (strstr(name, "..")) return false;
    char path[PATH_MAX];
    path_of(program, name, path);
    for (char *at = path + strlen(program->folder) + 1; *at; at++) {
        if (*at != '/') continue;
        *at = 0;
        mkdir(path, S_IRWXU);
        *at = '/';
    }
    FILE *file = fopen(path, "we");
    if (!file) return false;
    const bool written = fputs(text, file) >= 0;
    return !fclose(file) && written;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
    return remove(path);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog)
{
    nftw((*prog)->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*prog);
    *prog = NULL;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name, int numHeaders,
                               const char *const *headers, const char *const *includeNames)
{
    nvrtcProgram program = allocate(sizeof *program);
    const char *root = getenv("TMPDIR");
    snprintf(program->folder, sizeof program->folder, "%s/sumac-emulator-XXXXXX",
             root && *root ? root : "/tmp");
    if (!mkdtemp(program->folder)) {
        free(program);
        return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
    }
    bool written = write_file(program, "sumac.cu", src);
    for (int i = 0; written && i < numHeaders; i++)
        written = write_file(program, includeNames[i], headers[i]);
    for (const source_file *file = emulator_sources; written && file->name; file++)
        written = write_file(program, file->name, file->text);
    written = written && write_file(program, PRELUDE, "#include \"emulator/prelude.cuh\"\n");
    if (!written) nvrtcDestroyProgram(&program);
    *prog = program;
    return written ? NVRTC_SUCCESS : NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
}

static bool run_in_folder(const char *folder, const char *const *command)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    pid_t child = 0;
    int status = 0;
    const bool ran = !posix_spawn(&child, command[0], &actions, NULL, (char *const *)command, environ) &&
                     waitpid(child, &status, 0) == child;
    posix_spawn_file_actions_destroy(&actions);
    return ran && !status;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options)
{
    // clang-format off
    const char *command[64] = {
        EMULATOR_COMPILER, "-O1", "-pipe", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-fno-rtti",
        "-fno-strict-aliasing", "-fsanitize=alignment,bounds", "-fsanitize-undefined-trap-on-error",
        "-nostdinc", "-I.", "-include", PRELUDE, "-D__CUDACC__", "-D__CUDACC_RTC__",
        "-o", "cubin", "-xc++", "sumac.cu", "-nodefaultlibs", "-lm", "-lc", "-lgcc"};
    // clang-format on
    int count = 0;
    while (command[count]) count++;
    char architecture[64];
    for (int i = 0; i < numOptions && count < 63; i++) {
        const char *option = options[i];
        if (!strncmp(option, "-arch=", strlen("-arch="))) {
            prog->only_ptx = strstr(option, "compute_") != NULL;
            snprintf(architecture, sizeof architecture, "-D__CUDA_ARCH__=%s0", strchr(option, '_') + 1);
            option = architecture;
        }
        if (strcmp(option, "-default-device") != 0) command[count++] = option;
    }
    return run_in_folder(prog->folder, command) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

static nvrtcResult measure_file(nvrtcProgram program, const char *name, size_t *size)
{
    char path[PATH_MAX];
    struct stat facts;
    if (stat(path_of(program, name, path), &facts)) return NVRTC_ERROR_INVALID_PROGRAM;
    *size = (size_t)facts.st_size + 1;
    return NVRTC_SUCCESS;
}

/* With a closing zero, which measure_file counts. */
static nvrtcResult read_file(nvrtcProgram program, const char *name, char *bytes)
{
    char path[PATH_MAX];
    size_t size = 0;
    FILE *file = measure_file(program, name, &size) ? NULL : fopen(path_of(program, name, path), "rbe");
    if (!file) return NVRTC_ERROR_INVALID_PROGRAM;
    bytes[fread(bytes, 1, size - 1, file)] = 0;
    fclose(file);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet)
{
    return measure_file(prog, "log", logSizeRet);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log)
{
    return read_file(prog, "log", log);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet)
{
    *cubinSizeRet = 0;
    return prog->only_ptx ? NVRTC_SUCCESS : measure_file(prog, "cubin", cubinSizeRet);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin)
{
    return prog->only_ptx ? NVRTC_SUCCESS : read_file(prog, "cubin", cubin);
}

/* The stand-in for PTX is text too: two letters from a to p for each byte of the shared object. */
nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet)
{
    const nvrtcResult result = measure_file(prog, "cubin", ptxSizeRet);
    *ptxSizeRet = 2 * *ptxSizeRet - 1;
    return result;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx)
{
    size_t size = 0;
    if (measure_file(prog, "cubin", &size) || read_file(prog, "cubin", ptx))
        return NVRTC_ERROR_INVALID_PROGRAM;
    ptx[2 * --size] = 0;
    while (size--) {
        const unsigned char byte = (unsigned char)ptx[size];
        ptx[2 * size] = (char)('a' + byte / 16);
        ptx[2 * size + 1] = (char)('a' + byte % 16);
    }
    return NVRTC_SUCCESS;
}
