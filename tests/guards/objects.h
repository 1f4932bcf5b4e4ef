/* Small objects for the table of calls. Each is made when it is first asked for, and lasts until
 * destroy_objects. */
#pragma once

#include <stdbool.h>
#include <sumac/sumac.h>

/* The mesh is 2D, with hanging nodes and two levels of refinement. The space has degree 2. */
enum {
    N_CELLS = 11,
    N_UNKNOWNS = 57,
    N_NODES = 9, /* of a cell, and as many quadrature points */
    N_POINTS = N_CELLS * N_NODES
};

enum {
    N_SOLID_POINTS = 14,
    N_BISECTED = 12
};

/** cmocka's fixtures for a group of tests: they hold the back end open. */
int objects_start(void **state);
int objects_end(void **state);

/** Whether the device and the mesh span a communicator. */
extern bool on_ranks;
bool is_on_gpu(void);

void destroy_objects(void);

sumac_comm *the_comm(void);
sumac_device *the_device(void);
sumac_device *the_cpu(void);
sumac_mesh *the_whole_mesh(void);
sumac_mesh *the_mesh(void);
sumac_space *the_space(void);
sumac_constraints *the_constraints(void);

/** Spaces of degree 2 on other shapes: a pyramid with a prism and a curved tetrahedron, and the N_BISECTED
 *  tetrahedra of a periodic cube. */
sumac_mesh *the_solids(void);
sumac_mesh *the_bisected_mesh(void);
sumac_space *solid_space(void);
sumac_space *bisected_space(void);
int64_t unknowns_of(const sumac_space *space);
/** A vector of the first, and Laplace's operator on it. */
sumac_vector *solid_vector(void);
sumac_operator *solid_operator(void);
extern const double solid_points[N_SOLID_POINTS][3];
extern const sumac_cell_block solid_blocks[3];

/** As the_space and its kin, on another mesh with as many cells. */
sumac_space *other_space(void);
sumac_constraints *other_constraints(void);
sumac_operator *other_operator(void);

/** Laplace's operator, a load, their difference, and the squared error. */
sumac_operator *the_operator(void);
sumac_operator *the_load(void);
sumac_operator *the_residual(void);
sumac_operator *the_error(void);
/** One with the read-only field "w" and the output "o". */
sumac_operator *the_probe(void);
/** Laplace's operator with data at its points, plus a mass on one side. */
sumac_operator *the_sum(void);
/** t^2, from square_text. */
sumac_physics *the_square(void);
extern const char square_text[];

sumac_cell_data *the_cell_data(void);
/** It has the field "u" and the cell data "error". */
sumac_writer *the_writer(void);
sumac_matrix *the_matrix(void);
sumac_matrix *empty_matrix(void);
sumac_solver *the_solver(void);
/** It starts from zero each time. */
sumac_newton *the_newton(void);

/** Vectors of the space, which hold ones at first, and of data for each cell and each point. */
sumac_vector *the_x(void);
sumac_vector *the_y(void);
sumac_vector *the_z(void);
sumac_vector *by_cell(void);
sumac_vector *by_point(void);
void *data_of(sumac_vector *vector);
/** It lasts until another one is asked for. */
sumac_vector *odd_vector(sumac_device *device, int64_t length, sumac_precision precision);

/** The paths of files that hold the whole mesh, and x. */
const char *mesh_file(const char *name);
const char *vector_file(void);

void ones(const double *x, double *values, void *context);
/** Host memory for any of the calls' arrays. Array 0 stays zero. */
void *host_array(int which);

/** Where the call under test puts what it makes. */
extern struct made_objects {
    sumac_comm *comm;
    sumac_device *device;
    sumac_mesh *mesh;
    sumac_space *space;
    sumac_constraints *constraints;
    sumac_physics *physics;
    sumac_operator *op;
    sumac_cell_data *cell_data;
    sumac_vector *vector;
    sumac_matrix *matrix;
    sumac_solver *solver;
    sumac_newton *newton;
    sumac_writer *writer;
} made;

void destroy_made(void);
