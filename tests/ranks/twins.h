/* Every object twice: whole on each rank, where the rest of the suite vouches for it, and in parts. */
#pragma once

#include <sumac/sumac.h>

#include "support/support.h"

enum {
    WHOLE,
    PART
};

typedef struct {
    sumac_comm *comm;
    int rank, ranks;
    sumac_device *devices[2];
} test_world;

extern test_world world;

typedef struct {
    const struct CMUnitTest *tests;
    size_t count;
} test_group;
#define TEST_GROUP(tests)                                                                                    \
    {                                                                                                        \
        tests, sizeof(tests) / sizeof *(tests)                                                               \
    }

extern const test_group mesh_tests, operator_tests, solve_tests, file_tests, failure_tests;

/** By MPI itself. */
int64_t sum_over_ranks(int64_t count);

/** A file in a folder that all ranks share. It lasts until the next call. */
const char *shared_path(const char *name);

typedef struct {
    sumac_mesh *of[2];
} twin_mesh;

/** Takes over the whole one. METIS partitions it. */
twin_mesh twin_partition(sumac_mesh *whole);
/** The same, but each block goes to one rank, so ranks lack most shapes. */
twin_mesh twin_by_shapes(sumac_mesh *whole);
twin_mesh twin_box(int dim, int nx, int ny, int nz);
twin_mesh twin_read(const char *path);
void twin_mesh_destroy(twin_mesh mesh);

/** Gives each cell a rank at random, so that nearly all touch other ranks, and families are split. */
void twin_scatter(twin_mesh *mesh, uint64_t seed);
void twin_refine(twin_mesh *mesh, int times);
/** Marks these shares of the cells at random. */
void twin_adapt(twin_mesh *mesh, uint64_t seed, double refined, double coarsened);

sumac_mesh_info info_of_mesh(const sumac_mesh *mesh);
/** The caller frees them. */
int64_t *global_cells_of(const sumac_mesh *mesh);

typedef struct {
    sumac_space *of[2];
    int64_t lengths[2];
    int64_t n_ghosts;
    sumac_index *in_whole; /* for each of the part's unknowns and ghosts */
} twin_space;

/** Checks that each unknown has one owner, and that each cell has the unknowns and mask of its twin. */
twin_space twin_space_create(twin_mesh mesh, const sumac_space_options *options);
void twin_space_destroy(twin_space space);

typedef struct {
    sumac_vector *of[2];
} twin_vector;

/** The same random entries in both; NaN for a seed of 0. */
twin_vector twin_vector_create(const twin_space *space, sumac_precision precision, uint64_t seed);
void twin_vector_destroy(twin_vector vector);

/** The caller frees them. There is room for `spare` more. */
double *values_of(const sumac_vector *vector, int64_t spare);

/** Within `tolerance` times the largest entry. */
void assert_twins_agree(const twin_space *space, twin_vector vector, double tolerance);

#define FOR_TWINS(k) for (int(k) = WHOLE; (k) <= PART; (k)++)
