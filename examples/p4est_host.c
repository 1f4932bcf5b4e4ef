/* A p4est program that applies the Laplace operator to its own vectors, in the numbering of its lnodes.
 *
 * The forest has six trees that are turned against each other. It lives on one process. To check the result,
 * the program also lets sumac number the same cells, and compares the two energies u . A u.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <p8est_bits.h>
#include <p8est_extended.h>
#include <p8est_lnodes.h>
#include <sumac/sumac.h>

enum {
    DEGREE = 3,
    FINEST_LEVEL = 4
};

static void check(sumac_status status)
{
    SC_CHECK_ABORT(status == SUMAC_OK, sumac_last_error());
}

/* A scattered choice, so that faces and lone edges hang in every way. */
static int wants_refining(p8est_t *forest, p4est_topidx_t tree, p8est_quadrant_t *cell)
{
    (void)forest;
    const uint64_t place =
        p8est_quadrant_linear_id(cell, cell->level) + 1000 * (uint64_t)(tree + cell->level);
    return cell->level < FINEST_LEVEL && (place * place * 2654435761U >> 16) % 100 < 15;
}

/* `corners` is [cells][8][3]. p4est counts corners and nodes in tensor order, as sumac does. */
static void list_corners(p8est_t *forest, double *corners)
{
    for (p4est_topidx_t t = forest->first_local_tree; t <= forest->last_local_tree; t++) {
        sc_array_t *cells = &p8est_tree_array_index(forest->trees, t)->quadrants;
        for (size_t i = 0; i < cells->elem_count; i++) {
            const p8est_quadrant_t *cell = p8est_quadrant_array_index(cells, i);
            const p4est_qcoord_t width = P8EST_QUADRANT_LEN(cell->level);
            for (int k = 0; k < 8; k++, corners += 3)
                p8est_qcoord_to_vertex(forest->connectivity, t, cell->x + (k & 1) * width,
                                       cell->y + (k >> 1 & 1) * width, cell->z + (k >> 2) * width, corners);
        }
    }
}

static int compare_points(const void *a, const void *b)
{
    const double *left = a, *right = b;
    for (int i = 0; i < 3; i++)
        if (left[i] != right[i]) return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* The host's numbering would do with eight points of its own for each cell. Equal points are merged only so
 * that sumac can number the mesh too; the coordinates here are exact. */
static sumac_mesh *create_mesh(p8est_t *forest)
{
    const size_t n_corners = 8 * (size_t)forest->local_num_quadrants, point_size = sizeof(double[3]);
    double *corners = P4EST_ALLOC(double, 3 * n_corners), *points = P4EST_ALLOC(double, 3 * n_corners);
    int64_t *cells = P4EST_ALLOC(int64_t, n_corners);
    list_corners(forest, corners);
    memcpy(points, corners, n_corners * point_size);
    qsort(points, n_corners, point_size, compare_points);
    for (size_t i = 0; i < n_corners; i++) {
        const double *point = bsearch(&corners[3 * i], points, n_corners, point_size, compare_points);
        while (point > points && !compare_points(point - 3, point)) point -= 3;
        cells[i] = (point - points) / 3;
    }
    sumac_mesh *mesh = NULL;
    check(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .node_order = SUMAC_ORDER_TENSOR,
                                       .n_points = (int64_t)n_corners, .points = points,
                                       .n_cells = forest->local_num_quadrants, .cells = cells),
                            &mesh));
    P4EST_FREE(corners);
    P4EST_FREE(points);
    P4EST_FREE(cells);
    return mesh;
}

/* The whole handover: element_nodes is the map as it stands, and each face_code becomes a mask. */
static sumac_space *create_host_space(const sumac_mesh *mesh, const p8est_lnodes_t *lnodes)
{
    uint16_t *masks = P4EST_ALLOC(uint16_t, lnodes->num_local_elements);
    for (p4est_locidx_t cell = 0; cell < lnodes->num_local_elements; cell++)
        check(sumac_mask_from_p4est(3, lnodes->face_code[cell], &masks[cell]));
    sumac_space *space = NULL;
    check(sumac_space_create_numbered(
        mesh, SUMAC_SPACE(.degree = lnodes->degree),
        SUMAC_NUMBERING(.unknowns = lnodes->num_local_nodes, .map = lnodes->element_nodes,
                        .map_length = (int64_t)lnodes->num_local_elements * lnodes->vnodes, .masks = masks),
        &space));
    P4EST_FREE(masks);
    return space;
}

/* Too rough for the mesh, so that a wrong constraint would show. */
static void field(const double *x, double *value, void *context)
{
    (void)context;
    *value = sin(17 * x[0] + 11 * x[1] * x[2]) + cos(23 * x[1] - 13 * x[2]);
}

static double energy(sumac_device *cpu, const sumac_space *space, const char *numbering)
{
    sumac_operator *laplace = NULL;
    sumac_operator_info info = {.size = sizeof info};
    check(sumac_operator_create(cpu, space, sumac_laplace(), NULL, &laplace));
    check(sumac_operator_get_info(laplace, &info));
    double *u = P4EST_ALLOC(double, info.rows), *result = P4EST_ALLOC(double, info.rows), sum = 0;
    check(sumac_space_interpolate(space, field, NULL, u, info.rows));
    check(sumac_operator_apply_arrays(laplace, 1, u, 0, result));
    for (int64_t i = 0; i < info.rows; i++) sum += u[i] * result[i];
    printf("%s: %lld cells, %lld of them masked, %lld unknowns, energy %.15g\n", numbering,
           (long long)info.data_rows, (long long)info.masked_cells, (long long)info.rows, sum);
    P4EST_FREE(u);
    P4EST_FREE(result);
    sumac_operator_destroy(laplace);
    return sum;
}

int main(int argc, char **argv)
{
    SC_CHECK_MPI(sc_MPI_Init(&argc, &argv));
    sc_init(sc_MPI_COMM_SELF, 0, 0, NULL, SC_LP_ERROR);
    p4est_init(NULL, SC_LP_ERROR);
    p8est_connectivity_t *trees = p8est_connectivity_new_rotcubes();
    p8est_t *forest = p8est_new_ext(sc_MPI_COMM_SELF, trees, 0, 2, 1, 0, NULL, NULL);
    p8est_refine(forest, 1, wants_refining, NULL);
    p8est_balance(forest, P8EST_CONNECT_FULL, NULL);
    p8est_ghost_t *ghosts = p8est_ghost_new(forest, P8EST_CONNECT_FULL);
    p8est_lnodes_t *lnodes = p8est_lnodes_new(forest, ghosts, DEGREE);

    sumac_device *cpu = NULL;
    sumac_mesh *mesh = create_mesh(forest);
    sumac_space *theirs = create_host_space(mesh, lnodes), *ours = NULL;
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = DEGREE), &ours));
    check(sumac_device_open("cpu", &cpu));
    const double host_energy = energy(cpu, theirs, "p4est"), own_energy = energy(cpu, ours, "sumac");

    sumac_device_destroy(cpu);
    sumac_space_destroy(ours);
    sumac_space_destroy(theirs);
    sumac_mesh_destroy(mesh);
    p8est_lnodes_destroy(lnodes);
    p8est_ghost_destroy(ghosts);
    p8est_destroy(forest);
    p8est_connectivity_destroy(trees);
    sc_finalize();
    SC_CHECK_MPI(sc_MPI_Finalize());
    return fabs(host_energy - own_energy) < 1e-12 * own_energy ? EXIT_SUCCESS : EXIT_FAILURE;
}
