/* From source text to what the driver loads, through the disk cache and NVRTC. */
#include <stdio.h>
#include <string.h>

#include "device/cuda/context.h"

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

static sumac_status check(const nvrtc_library *nvrtc, nvrtcResult result)
{
    if (result == NVRTC_SUCCESS) return SUMAC_OK;
    return FAIL(result == NVRTC_ERROR_OUT_OF_MEMORY ? SUMAC_ERROR_MEMORY : SUMAC_ERROR_COMPILE,
                "NVRTC failed: %s", nvrtc->GetErrorString(result));
}

/* All that a compilation depends on. The strings are borrowed. */
typedef struct {
    const compile_target *target;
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
    cache_key_add(&key, job->target->nvrtc.identity);
    for (int i = 0; i < job->n_options; i++) cache_key_add(&key, job->options[i]);
    cache_key_add(&key, job->text);
    for (int i = 0; i < job->n_files; i++) {
        cache_key_add(&key, job->names[i]);
        cache_key_add(&key, job->texts[i]);
    }
    return key;
}

static sumac_status fail_with_log(const nvrtc_library *nvrtc, nvrtcProgram program, nvrtcResult result)
{
    const sumac_status status = check(nvrtc, result);
    size_t size = 0;
    char *log = NULL;
    if (!nvrtc->GetProgramLogSize(program, &size) && size > 1 && !ALLOCATE(log, (int64_t)size) &&
        !nvrtc->GetProgramLog(program, log))
        error_set("the GPU code does not compile:\n%s", log);
    free(log);
    return status;
}

static sumac_status compile(const compilation *job, module_image *image)
{
    const nvrtc_library *nvrtc = &job->target->nvrtc;
    const bool ptx = job->target->ptx;
    nvrtcProgram program = NULL;
    sumac_status status = check(
        nvrtc, nvrtc->CreateProgram(&program, job->text, "sumac.cu", job->n_files, job->texts, job->names));
    if (status) return status;
    const nvrtcResult result = nvrtc->CompileProgram(program, job->n_options, job->options);
    if (result) status = fail_with_log(nvrtc, program, result);
    if (!status)
        status = check(nvrtc, (ptx ? nvrtc->GetPTXSize : nvrtc->GetCUBINSize)(program, &image->size));
    if (!status) status = ALLOCATE(image->bytes, (int64_t)image->size);
    if (!status) status = check(nvrtc, (ptx ? nvrtc->GetPTX : nvrtc->GetCUBIN)(program, image->bytes));
    (void)nvrtc->DestroyProgram(&program);
    if (status) {
        free(image->bytes);
        *image = (module_image){0};
    }
    return status;
}

sumac_status compiler_make_image(const compile_target *target, const char *text, const source_file *embedded,
                                 const source_file *generated, module_image *image)
{
    *image = (module_image){0};
    char architecture[32];
    (void)snprintf(architecture, sizeof architecture, "-arch=%s_%d", target->ptx ? "compute" : "sm",
                   target->architecture);
    /* C++20 has C's designated initializers. */
    const char *standard = target->nvrtc.major >= 12 ? "-std=c++20" : "-std=c++17";
    /* Warnings would crowd the errors out of a message. `restrict` is for physics, which is C. */
    const char *const options[] = {architecture, standard, "-default-device", "-w",
                                   "-Drestrict=__restrict__"};
    const source_file *const lists[] = {generated, embedded, device_sources, c_headers};
    compilation job = {
        .target = target, .text = text, .n_options = sizeof options / sizeof *options, .options = options};
    sumac_status status = collect_files(lists, 4, &job);
    const cache_key key = key_of(&job);
    if (!status && !cache_read(key, image)) {
        status = compile(&job, image);
        if (!status) cache_write(key, image);
    }
    free(job.names);
    free(job.texts);
    return status;
}
