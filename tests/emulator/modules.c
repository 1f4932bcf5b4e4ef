/* The stand-in driver's modules. A cubin is a shared object of the stand-in compiler, which runs, or a real
 * one, in which kernels can only be looked up. The same goes for PTX. */
#include <dlfcn.h>
#include <elf.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/emulator.h"

enum {
    SHARED_WITHOUT_OPT_IN = 48 << 10
};

struct CUfunc_st {
    CUfunction next;
    CUmodule module;
    const emulator_kernel *kernel; /* NULL in a real cubin */
    int most_shared;
    char name[256];
};

struct CUmod_st {
    int gpu;
    char *cubin; /* a real one, or real PTX */
    int file;    /* open while the library is loaded, since its number is the library's name */
    void *library;
    CUfunction functions;
};

/* In both kinds a table of headers comes last. */
static size_t image_size(const Elf64_Ehdr *header)
{
    const size_t sections = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    const size_t segments = header->e_phoff + (size_t)header->e_phnum * header->e_phentsize;
    return sections > segments ? sections : segments;
}

static bool has_symbol(const char *cubin, const char *name)
{
    char entry[300];
    snprintf(entry, sizeof entry, ".entry %s(", name);
    if (*cubin != ELFMAG0) return strstr(cubin, entry) != NULL;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(cubin + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB) continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(cubin + table->sh_offset);
        const char *names = cubin + sections[table->sh_link].sh_offset;
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (!strcmp(names + symbols[i].st_name, name)) return true;
    }
    return false;
}

static bool load_library(CUmodule module, const void *image, size_t size)
{
    char path[64];
    module->file = memfd_create("kernels", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", module->file);
    if (write(module->file, image, size) == (ssize_t)size) module->library = dlopen(path, RTLD_NOW);
    if (module->library) return true;
    fault("a module does not load: %s", dlerror());
    close(module->file);
    return false;
}

static bool load_ptx(CUmodule module, const char *text)
{
    const size_t length = strlen(text);
    if (strstr(text, ".target sm_")) {
        module->cubin = memcpy(allocate(length + 1), text, length);
        return true;
    }
    char *bytes = allocate(length / 2 + 1);
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (char)((text[2 * i] - 'a') * 16 + text[2 * i + 1] - 'a');
    const bool loaded = load_library(module, bytes, length / 2);
    free(bytes);
    return loaded;
}

static bool load_cubin(CUmodule module, const Elf64_Ehdr *header)
{
    const size_t size = image_size(header);
    if (header->e_machine != EM_CUDA) return load_library(module, header, size);
    module->cubin = memcpy(allocate(size), header, size);
    return true;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    IN_CONTEXT;
    if (capture_status()) return capture_status();
    CUmodule loaded = allocate(sizeof *loaded);
    loaded->gpu = current_gpu();
    if (!(strncmp(image, ELFMAG, SELFMAG) ? load_ptx(loaded, image) : load_cubin(loaded, image))) {
        free(loaded);
        return context_status();
    }
    *module = loaded;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    LOCKED;
    if (context_status() == CUDA_ERROR_INVALID_CONTEXT) return context_status();
    while (hmod->functions) {
        CUfunction function = hmod->functions;
        hmod->functions = function->next;
        free(function);
    }
    if (hmod->library) {
        dlclose(hmod->library);
        close(hmod->file);
    }
    free(hmod->cubin);
    free(hmod);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    IN_CONTEXT;
    for (*hfunc = hmod->functions; *hfunc; *hfunc = (*hfunc)->next)
        if (!strcmp((*hfunc)->name, name)) return CUDA_SUCCESS;
    char symbol[300];
    snprintf(symbol, sizeof symbol, "emulator_kernel_%s", name);
    const emulator_kernel *kernel = hmod->library ? dlsym(hmod->library, symbol) : NULL;
    if (hmod->library ? !kernel : !has_symbol(hmod->cubin, name)) return CUDA_ERROR_NOT_FOUND;
    CUfunction function = allocate(sizeof *function);
    *function = (struct CUfunc_st){hmod->functions, hmod, kernel, SHARED_WITHOUT_OPT_IN, ""};
    snprintf(function->name, sizeof function->name, "%s", name);
    *hfunc = hmod->functions = function;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    IN_CONTEXT;
    if (attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        *pi = hfunc->kernel && hfunc->kernel->most_threads < MOST_THREADS ? hfunc->kernel->most_threads
                                                                          : MOST_THREADS;
    else if (attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        *pi = hfunc->most_shared;
    else
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    IN_CONTEXT;
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > shared_memory_limit())
        return CUDA_ERROR_INVALID_VALUE;
    hfunc->most_shared = value;
    return CUDA_SUCCESS;
}

static bool is_within_limits(const CUlaunchConfig *config, CUfunction function)
{
    const bool is_flat =
        config->gridDimY == 1 && config->gridDimZ == 1 && config->blockDimY == 1 && config->blockDimZ == 1;
    return is_flat && config->gridDimX >= 1 && config->gridDimX <= INT32_MAX && config->blockDimX >= 1 &&
           config->blockDimX <= MOST_THREADS &&
           config->blockDimX <= (unsigned)function->kernel->most_threads &&
           config->sharedMemBytes <= (unsigned)function->most_shared &&
           (size_t)function->kernel->argument_bytes <= sizeof((launch *)0)->argument;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams, void **extra)
{
    IN_CONTEXT;
    if (f->module->gpu != current_gpu()) return CUDA_ERROR_INVALID_HANDLE;
    if (!f->kernel) return SETTING("SKIP_LAUNCHES", 0) ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
    if (!is_within_limits(config, f)) return CUDA_ERROR_INVALID_VALUE;
    launch job = {
        .name = f->name,
        .kernel = f->kernel,
        .current = dlsym(f->module->library, "emulator_current"),
        .blocks = config->gridDimX,
        .threads = config->blockDimX,
        .shared_bytes = config->sharedMemBytes,
        .dependent = config->numAttrs && config->attrs->value.programmaticStreamSerializationAllowed,
        .reversed = SETTING("REVERSE", 0),
    };
    const size_t bytes = (size_t)f->kernel->argument_bytes;
    memcpy(job.argument, kernelParams[0], bytes);
    return stream_enqueue(config->hStream, launch_run, &job, offsetof(launch, argument) + bytes);
}
