#include "device/cuda/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "device/cuda/driver.h"
#include "device/cuda/library.h"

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
    X(GetCUBIN)

enum {
    OLDEST_ARCHITECTURE = 70 /* for __grid_constant__ */
};

extern const source_file device_sources[];

/* NVRTC has the functions of C's library, but none of its headers. */
#define C_LIBRARY "#include \"device/cuda/c_library.cuh\"\n"
static const source_file c_headers[] = {{"float.h", C_LIBRARY},
                                        {"math.h", C_LIBRARY},
                                        {"stdbool.h", C_LIBRARY},
                                        {"stddef.h", C_LIBRARY},
                                        {"stdint.h", C_LIBRARY},
                                        {"tgmath.h", C_LIBRARY},
                                        {NULL, NULL}};

/* Constant once it is loaded. */
static struct {
    library_outcome outcome;
    int major;
    int minor;
    char identity[96];
#define DECLARE(name) __typeof__(&nvrtc##name) name; // NOLINT(bugprone-macro-parentheses)
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} nvrtc;

/* NVRTC opens its builtins by soname, which fails off the loader's path unless they are loaded already. */
static void load_builtins(const char *nvrtc_path)
{
    const char *slash = strrchr(nvrtc_path, '/');
    char path[PATH_MAX];
    if (slash && snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc_path),
                          nvrtc_path, nvrtc.major, nvrtc.minor) < PATH_MAX)
        (void)dlopen(path, RTLD_NOW);
}

/* nvrtcVersion leaves out the patch level, for which the file's size and date stand in. */
static void identify(void *library)
{
    Dl_info place = {0};
    struct stat file = {0};
    (void)nvrtc.Version(&nvrtc.major, &nvrtc.minor);
    if (dladdr(dlsym(library, "nvrtcVersion"), &place) && !stat(place.dli_fname, &file))
        load_builtins(place.dli_fname);
    (void)snprintf(nvrtc.identity, sizeof nvrtc.identity, "%d.%d %lld %lld", nvrtc.major, nvrtc.minor,
                   (long long)file.st_size, (long long)file.st_mtime);
}

static void load(void)
{
    /* A driver cannot load cubins of a later major version than its own. */
    static const char *const sonames[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", NULL};
    const int too_new = (driver->version < 13000) + (driver->version < 12000);
    void *library = NULL;
    sumac_status status = library_open("SUMAC_NVRTC_LIBRARY", sonames + too_new, &library);
#define FIND(name) library_find(library, "nvrtc" #name, &nvrtc.name, &status);
    NVRTC_FUNCTIONS(FIND)
#undef FIND
    if (status)
        error_set("the GPU needs NVRTC, the run-time compiler of the CUDA toolkit: %s", sumac_last_error());
    else
        identify(library);
    library_record(&nvrtc.outcome, status);
}

static sumac_status check(nvrtcResult result)
{
    if (result == NVRTC_SUCCESS) return SUMAC_OK;
    return FAIL(result == NVRTC_ERROR_OUT_OF_MEMORY ? SUMAC_ERROR_MEMORY : SUMAC_ERROR_COMPILE,
                "NVRTC failed: %s", nvrtc.GetErrorString(result));
}

sumac_status compiler_choose_target(int *architecture)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    int count = 0;
    int *known = NULL;
    sumac_status status = library_recall(&nvrtc.outcome);
    if (!status) status = check(nvrtc.GetNumSupportedArchs(&count));
    if (!status) status = ALLOCATE(known, count);
    if (!status) status = check(nvrtc.GetSupportedArchs(known));
    int best = 0;
    for (int i = 0; !status && i < count; i++)
        if (known[i] / 10 == *architecture / 10 && known[i] <= *architecture && known[i] > best)
            best = known[i];
    free(known);
    if (status) return status;
    if (*architecture < OLDEST_ARCHITECTURE)
        return FAIL(SUMAC_ERROR_DEVICE, "the GPU is sm_%d, and sm_%d or newer is needed", *architecture,
                    OLDEST_ARCHITECTURE);
    if (!best)
        return FAIL(
            SUMAC_ERROR_DEVICE,
            "NVRTC %d.%d cannot compile for this GPU, sm_%d: set SUMAC_NVRTC_LIBRARY to a version that can",
            nvrtc.major, nvrtc.minor, *architecture);
    *architecture = best;
    return SUMAC_OK;
}

/* All that a compilation depends on. The strings are borrowed. */
typedef struct {
    const char *text;
    int n_options;
    const char *const *options;
    int n_files;
    const char **names; /* owned */
    const char **texts; /* owned */
} compilation;

/* Of two files with one name, that of the earlier list counts. */
static sumac_status collect_files(const source_file *const *lists, int n_lists, compilation *job)
{
    int64_t total = 0;
    for (int i = 0; i < n_lists; i++)
        for (const source_file *file = lists[i]; file && file->name; file++) total++;
    sumac_status status = ALLOCATE(job->names, total);
    if (!status) status = ALLOCATE(job->texts, total);
    for (int i = 0; !status && i < n_lists; i++)
        for (const source_file *file = lists[i]; file && file->name; file++) {
            int at = 0;
            while (at < job->n_files && strcmp(job->names[at], file->name) != 0) at++;
            if (at < job->n_files) continue;
            job->names[at] = file->name;
            job->texts[at] = file->text;
            job->n_files++;
        }
    return status;
}

static cache_key key_of(const compilation *job)
{
    cache_key key = {0};
    cache_key_add(&key, nvrtc.identity);
    for (int i = 0; i < job->n_options; i++) cache_key_add(&key, job->options[i]);
    cache_key_add(&key, job->text);
    for (int i = 0; i < job->n_files; i++) {
        cache_key_add(&key, job->names[i]);
        cache_key_add(&key, job->texts[i]);
    }
    return key;
}

static sumac_status fail_with_log(nvrtcProgram program, nvrtcResult result)
{
    const sumac_status status = check(result);
    size_t size = 0;
    char *log = NULL;
    if (!nvrtc.GetProgramLogSize(program, &size) && size > 1 && !ALLOCATE(log, (int64_t)size) &&
        !nvrtc.GetProgramLog(program, log))
        error_set("the GPU code does not compile:\n%s", log);
    free(log);
    return status;
}

static sumac_status compile(const compilation *job, cubin *binary)
{
    nvrtcProgram program = NULL;
    sumac_status status =
        check(nvrtc.CreateProgram(&program, job->text, "sumac.cu", job->n_files, job->texts, job->names));
    if (status) return status;
    const nvrtcResult result = nvrtc.CompileProgram(program, job->n_options, job->options);
    if (result) status = fail_with_log(program, result);
    if (!status) status = check(nvrtc.GetCUBINSize(program, &binary->size));
    if (!status) status = ALLOCATE(binary->bytes, (int64_t)binary->size);
    if (!status) status = check(nvrtc.GetCUBIN(program, binary->bytes));
    (void)nvrtc.DestroyProgram(&program);
    if (status) {
        free(binary->bytes);
        *binary = (cubin){0};
    }
    return status;
}

sumac_status compiler_make_cubin(int architecture, const char *text, const source_file *embedded,
                                 const source_file *generated, cubin *binary)
{
    *binary = (cubin){0};
    char target[32];
    (void)snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    /* C++20 has C's designated initializers. */
    const char *standard = nvrtc.major >= 12 ? "-std=c++20" : "-std=c++17";
    /* Warnings would crowd the errors out of a message. `restrict` is for physics, which is C. */
    const char *const options[] = {target, standard, "-default-device", "-w", "-Drestrict=__restrict__"};
    const source_file *const lists[] = {generated, embedded, device_sources, c_headers};
    compilation job = {.text = text, .n_options = sizeof options / sizeof *options, .options = options};
    sumac_status status = collect_files(lists, 4, &job);
    const cache_key key = key_of(&job);
    if (!status && !cache_read(key, binary)) {
        status = compile(&job, binary);
        if (!status) cache_write(key, binary);
    }
    free(job.names);
    free(job.texts);
    return status;
}
