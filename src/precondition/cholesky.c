#include "precondition/cholesky.h"

#include <cholmod.h>
#include <dlfcn.h>
#include <string.h>

#define TEXT_OF(number) #number
#define SONAME(version) "libcholmod.so." TEXT_OF(version)
#define FUNCTIONS(X)                                                                                         \
    X(start) X(finish) X(analyze) X(factorize) X(rcond) X(solve2) X(free_factor) X(free_dense)

struct cholesky {
#define POINTER(name) __typeof__ (&cholmod_l_##name)(name);
    FUNCTIONS(POINTER)
    cholmod_common common;
    cholmod_factor *factor;
    cholmod_dense *solution, *work[2];
};

static bool find_function(void *library, const char *name, void *slot)
{
    void *address = dlsym(library, name);
    memcpy(slot, (void *)&address, sizeof address);
    return address != NULL;
}

/* The soname is that of the header's version, since the structs change between versions. */
static sumac_status load(cholesky *made)
{
    void *library = dlopen(SONAME(CHOLMOD_MAIN_VERSION), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    bool complete = library != NULL;
#define FIND(name) complete = complete && find_function(library, "cholmod_l_" #name, (void *)&made->name);
    FUNCTIONS(FIND)
    const sumac_status status =
        complete ? SUMAC_OK : FAIL(SUMAC_ERROR_UNSUPPORTED, "CHOLMOD cannot be loaded: %s", dlerror());
    if (library) dlclose(library);
    return status;
}

sumac_status cholesky_create(cholesky **out)
{
    cholesky *made = NULL;
    sumac_status status = ALLOCATE(made, 1);
    if (!status) status = load(made);
    if (status) {
        free(made);
        return status;
    }
    made->start(&made->common);
    made->common.print = 0;
    made->common.final_ll = true;
    /* The supernodal method calls the BLAS, whose sums may depend on its threads. METIS has global state. */
    made->common.supernodal = CHOLMOD_SIMPLICIAL;
    made->common.nmethods = 1;
    made->common.method[0].ordering = CHOLMOD_AMD;
    *out = made;
    return SUMAC_OK;
}

void cholesky_destroy(cholesky *factor)
{
    if (!factor) return;
    factor->free_factor(&factor->factor, &factor->common);
    factor->free_dense(&factor->solution, &factor->common);
    for (int k = 0; k < 2; k++) factor->free_dense(&factor->work[k], &factor->common);
    factor->finish(&factor->common);
    free(factor);
}

static sumac_status check_call(const cholesky *factor)
{
    const int code = factor->common.status;
    if (code >= CHOLMOD_OK) return SUMAC_OK;
    return code == CHOLMOD_OUT_OF_MEMORY
               ? FAIL(SUMAC_ERROR_MEMORY, "too little memory for the Cholesky factor")
               : FAIL(SUMAC_ERROR_LIMIT, "CHOLMOD failed with the status %d", code);
}

sumac_status cholesky_factor(cholesky *factor, const sumac_csr *matrix, double most_flops, double least_pivot)
{
    cholmod_sparse view = {.nrow = (size_t)matrix->rows,
                           .ncol = (size_t)matrix->rows,
                           .nzmax = (size_t)matrix->entries,
                           .p = (void *)matrix->offsets,
                           .i = (void *)matrix->indices,
                           .x = (void *)matrix->values,
                           .stype = 1,
                           .itype = CHOLMOD_LONG,
                           .xtype = CHOLMOD_REAL,
                           .dtype = CHOLMOD_DOUBLE,
                           .sorted = true,
                           .packed = true};
    factor->free_factor(&factor->factor, &factor->common);
    factor->factor = factor->analyze(&view, &factor->common);
    sumac_status status = check_call(factor);
    if (!status && factor->common.fl > most_flops)
        status = FAIL(SUMAC_ERROR_LIMIT, "the Cholesky factor would take %.2g operations", factor->common.fl);
    if (status) return status;
    factor->factorize(&view, factor->factor, &factor->common);
    status = check_call(factor);
    if (!status && !(factor->rcond(factor->factor, &factor->common) >= least_pivot))
        status = FAIL(SUMAC_ERROR_SOLVE, "the coarsest level's matrix is not positive definite");
    return status;
}

sumac_status cholesky_solve(cholesky *factor, double *values)
{
    const size_t n = factor->factor->n;
    cholmod_dense view = {.nrow = n,
                          .ncol = 1,
                          .nzmax = n,
                          .d = n,
                          .x = values,
                          .xtype = CHOLMOD_REAL,
                          .dtype = CHOLMOD_DOUBLE};
    factor->solve2(CHOLMOD_A, factor->factor, &view, NULL, &factor->solution, NULL, &factor->work[0],
                   &factor->work[1], &factor->common);
    const sumac_status status = check_call(factor);
    if (!status) memcpy(values, factor->solution->x, n * sizeof *values);
    return status;
}
