#include "kernels/cpu/compile.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/lock.h"
#include "core/memory.h"
#include "kernels/sources.h"
#include "physics/generate.h"

static const char finder_name[] = "sumac_find_loop";

struct loop_library {
    text_buffer code; /* all that the compiler was given; the first line names the instruction set */
    void *handle;
    sumac_loop_finder *finder;
    int64_t users;
    loop_library *next;
};

/* A Jacobian, each level of multigrid and each set of a rank's cells would otherwise run the compiler again.
 */
static loop_library *in_use; /* a list, under LOCK_COMPILED_LOOPS */

/* A private temporary folder, and the paths in it. */
typedef struct {
    char folder[PATH_MAX], code[PATH_MAX + 16], library[PATH_MAX + 16], log[PATH_MAX + 16];
} build_paths;

/* Also makes the folders in `name`. */
static sumac_status write_file(const char *folder, const char *name, const char *text)
{
    char path[PATH_MAX + NAME_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = strchr(path + strlen(folder) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, S_IRWXU); /* a failure shows when the file is written */
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    const bool written = file && fputs(text, file) >= 0;
    if (file && !fclose(file) && written) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_FILE, "%s: %s", path, strerror(errno));
}

static sumac_status report_log(const physics_source *source, const char *path)
{
    char log[3500] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        log[fread(log, 1, sizeof log - 1, file)] = 0;
        fclose(file);
    }
    return FAIL(SUMAC_ERROR_COMPILE, "%s does not compile:\n%s", source->physics.file, log);
}

static sumac_status run_compiler(const physics_source *source, const build_paths *paths)
{
    const char *named = getenv("SUMAC_CC"), *compiler = named && *named ? named : "cc";
    const char *arguments[] = {compiler,
                               "-std=c11",
                               "-O3",
                               "-fno-math-errno",
                               "-fPIC",
                               "-shared",
                               "-Werror=implicit-function-declaration",
                               "-Wl,--no-undefined",
                               "-I",
                               paths->folder,
                               paths->code,
                               "-o",
                               paths->library,
                               "-lm",
                               NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory");
    error =
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, paths->log, O_WRONLY | O_CREAT, S_IRWXU);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!error) error = posix_spawnp(&child, compiler, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(
            SUMAC_ERROR_UNSUPPORTED,
            "%s: on the CPU a physics given as text needs a C compiler, and '%s' cannot be run (%s): name "
            "one in SUMAC_CC, or build the physics in with sumac-physics",
            source->physics.file, compiler, strerror(error));
    /* An application that ignores SIGCHLD takes the exit status away, so the output decides. */
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
    return access(paths->library, R_OK) ? report_log(source, paths->log) : SUMAC_OK;
}

static sumac_status load(const char *path, loop_library *library)
{
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library->handle) library->finder = (sumac_loop_finder *)dlsym(library->handle, finder_name);
    if (library->finder) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_COMPILE, "cannot load the compiled physics (TMPDIR must allow programs): %s",
                dlerror());
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static sumac_status compile(const physics_source *source, loop_library *library)
{
    const char *parent = getenv("TMPDIR");
    build_paths paths;
    (void)snprintf(paths.folder, sizeof paths.folder, "%s/sumac-XXXXXX",
                   parent && *parent == '/' ? parent : "/tmp");
    if (!mkdtemp(paths.folder)) return FAIL(SUMAC_ERROR_FILE, "%s: %s", paths.folder, strerror(errno));
    (void)snprintf(paths.code, sizeof paths.code, "%s/loops.c", paths.folder);
    (void)snprintf(paths.library, sizeof paths.library, "%s/loops.so", paths.folder);
    (void)snprintf(paths.log, sizeof paths.log, "%s/log", paths.folder);
    sumac_status status = write_file(paths.folder, "loops.c", library->code.chars);
    for (const source_file *file = kernel_sources; file->name && !status; file++)
        if (!strncmp(file->name, "sumac/", strlen("sumac/")))
            status = write_file(paths.folder, file->name, file->text);
    if (!status) status = run_compiler(source, &paths);
    if (!status) status = load(paths.library, library);
    nftw(paths.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status;
}

static loop_library *retain_library(const char *code, bool any_isa)
{
    const size_t skipped = any_isa ? strcspn(code, "\n") : 0;
    lock_acquire(LOCK_COMPILED_LOOPS);
    loop_library *library = in_use;
    while (library && strcmp(library->code.chars + skipped, code + skipped)) library = library->next;
    if (library) library->users++;
    lock_release(LOCK_COMPILED_LOOPS);
    return library;
}

static void destroy_library(loop_library *library)
{
    if (library->handle) dlclose(library->handle);
    text_free(&library->code);
    free(library);
}

/* Two threads may both miss, and then each keeps its own. */
static sumac_status find_library(const physics_source *source, int dim, sumac_precision precision, int isa,
                                 loop_library **out)
{
    loop_library *fresh = NULL;
    sumac_status status = ALLOCATE(fresh, 1);
    if (status) return status;
    text_append(&fresh->code, "#define SUMAC_ONLY_ISA %d\n", isa == ANY_ISA ? SUMAC_ISA_BASELINE : isa);
    physics_generate_loops(source, dim, precision, finder_name, &fresh->code);
    status = fresh->code.status;
    if (!status) *out = retain_library(fresh->code.chars, isa == ANY_ISA);
    if (!status && !*out) status = compile(source, fresh);
    if (status || *out) {
        destroy_library(fresh);
        return status;
    }
    lock_acquire(LOCK_COMPILED_LOOPS);
    fresh->users = 1;
    fresh->next = in_use;
    *out = in_use = fresh;
    lock_release(LOCK_COMPILED_LOOPS);
    return SUMAC_OK;
}

sumac_status compiled_loop_find(const physics_source *source, int dim, sumac_precision precision, int isa,
                                compiled_loop *out)
{
    sumac_loop_finder *built_in = source->physics.loops[dim - 2][precision];
    *out = (compiled_loop){0};
    const sumac_status status =
        built_in ? SUMAC_OK : find_library(source, dim, precision, isa, &out->library);
    if (!status) out->loop = (built_in ? built_in : out->library->finder)(isa);
    return status;
}

void compiled_loop_free(compiled_loop *loop)
{
    loop_library *library = loop->library;
    *loop = (compiled_loop){0};
    if (!library) return;
    lock_acquire(LOCK_COMPILED_LOOPS);
    const bool was_last = --library->users == 0;
    loop_library **link = &in_use;
    while (*link != library) link = &(*link)->next;
    if (was_last) *link = library->next;
    lock_release(LOCK_COMPILED_LOOPS);
    if (was_last) destroy_library(library);
}
