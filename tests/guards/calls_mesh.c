/* The calls on communicators, devices, meshes, spaces and constraints. */
#include "guards/trial.h"

static int answer;
static int64_t count;
static uint16_t mask;
static const sumac_index *unknowns;
static const double *values;

/* It looks at its output only once MPI runs, so tests/ranks passes it NULL. */
OPTIONAL_CALL(sumac_comm_create_fortran, 0, MAY_OUT(made.comm));
CALL(sumac_comm_get_info, MAY(the_comm()), NEED(INFO(sumac_comm_info)));
CALL(sumac_comm_sum, MAY(the_comm()), NEED(host_array(1)), WRONG(4, -1));
CALL(sumac_comm_max, MAY(NULL), NEED(host_array(1)), WRONG(4, -1));
CALL(sumac_comm_conclude, MAY(the_comm()), ENUM(SUMAC_OK), MAY(NULL));

CALL(sumac_device_open, NEED(WRONG("cpu", "abacus")), OUT(made.device));
CALL(sumac_device_open, NEED(is_on_gpu() ? "pinned" : "cpu"), OUT(made.device));
CALL(sumac_device_open_on, NEED(the_comm()), NEED(WRONG("cpu", "abacus")), OUT(made.device));
OPTIONAL_CALL(sumac_device_open_kokkos,
              MAY(OPTIONS(sumac_kokkos_options, .choice = ENUM(SUMAC_KOKKOS_PORTABLE))), OUT(made.device));
CALL(sumac_device_get_info, NEED(the_device()), NEED(INFO(sumac_device_info)));
OPTIONAL_CALL(sumac_device_count_gpus, OUT(answer));
CALL(sumac_device_set_stream, NEED(the_cpu()), MAY(WRONG(NULL, &answer)));
CALL(sumac_device_order_streams, NEED(the_cpu()), MAY(WRONG(NULL, &answer)), MAY(WRONG(NULL, &answer)));
CALL(sumac_device_wait, NEED(the_device()));

#define SQUARE                                                                                               \
    OPTIONS(sumac_mesh_arrays, .cell_type = WRONG_AS(SUMAC_ERROR_UNSUPPORTED, SUMAC_QUADRILATERAL, 99),      \
            .nodes_per_cell = WRONG_AS(SUMAC_ERROR_UNSUPPORTED, 4, 5),                                       \
            .node_order = ENUM(SUMAC_ORDER_TENSOR), .n_points = WRONG(4, -1),                                \
            .points = NEED(((double[]){0, 0, 1, 0, 0, 1, 1, 1})), .n_cells = WRONG(1, -1),                   \
            .cells = NEED(((int64_t[]){0, 1, 2, 3})), .cell_tags = (int32_t[]){7},                           \
            .n_tagged_faces = WRONG(1, -1), .tagged_faces = NEED(((int64_t[]){0, 1})),                       \
            .face_tags = NEED((int32_t[]){3}), .coincident = ENUM(SUMAC_COINCIDENT_CRACK),                   \
            .overlap = ENUM(SUMAC_OVERLAP_ALLOW))

CALL(sumac_mesh_create, NEED(SQUARE), OUT(made.mesh));
CALL(sumac_mesh_create_mixed,
     NEED(OPTIONS(sumac_mesh_arrays, .n_cells = WRONG(0, 1), .n_points = 3,
                  .points = NEED(((double[]){0, 0, 1, 0, 0, 1})))),
     WRONG(1, 0),
     NEED(OPTIONS(sumac_cell_block,
                  .cell_type = WRONG_AS(SUMAC_ERROR_UNSUPPORTED, SUMAC_TRIANGLE, SUMAC_MIXED),
                  .nodes_per_cell = WRONG_AS(SUMAC_ERROR_UNSUPPORTED, 3, 4), .n_cells = WRONG(1, -1),
                  .cells = NEED(((int64_t[]){0, 2, 1})), .cell_tags = (int32_t[]){7})),
     OUT(made.mesh));

/* A cell with two halves beside it, and a fourth that reaches a little into it. None shares a point. */
static const double loose_points[] = {0, 0,   1, 0,   1, 1, 0, 1, 1,  0, 2,    0, 2,    0.5, 1,  0.5,
                                      1, 0.5, 2, 0.5, 2, 1, 1, 1, -1, 0, 0.01, 0, 0.01, 1,   -1, 1};
static const int64_t loose_cells[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define LOOSE(...)                                                                                           \
    OPTIONS(sumac_mesh_arrays, .cell_type = SUMAC_QUADRILATERAL, .n_points = 16, .points = loose_points,     \
            .cells = loose_cells, __VA_ARGS__)

CALL(sumac_mesh_create, NEED(LOOSE(.n_cells = 3, .coincident = SUMAC_COINCIDENT_MERGE)), OUT(made.mesh));
CALL(sumac_mesh_create, NEED(LOOSE(.n_cells = 4)), OUT(made.mesh));
CALL(sumac_mesh_create_part, NEED(the_comm()), NEED(SQUARE),
     NEED(OPTIONS(sumac_global_ids, .points = NEED(((int64_t[]){5, 6, 7, 8})), .cells = (int64_t[]){9})),
     OUT(made.mesh));
CALL(sumac_mesh_create_mixed_part, NEED(the_comm()),
     NEED(OPTIONS(sumac_mesh_arrays, .n_points = 3, .points = NEED(((double[]){0, 0, 1, 0, 0, 1})))),
     WRONG(1, 0),
     NEED(OPTIONS(sumac_cell_block, .cell_type = SUMAC_TRIANGLE, .n_cells = WRONG(1, -1),
                  .cells = NEED(((int64_t[]){0, 1, 2})))),
     NEED(OPTIONS(sumac_global_ids, .points = NEED(((int64_t[]){5, 6, 7})), .cells = (int64_t[]){9})),
     OUT(made.mesh));
CALL(sumac_mesh_create_box,
     NEED(OPTIONS(sumac_box_options, .dim = WRONG(3, 4), .cells = {2, WRONG(2, -1), 2},
                  .upper = {1, WRONG(2, -2), 3}, .perturb = WRONG(0.1, 1), .seed = 4,
                  .cell_type = WRONG_AS(SUMAC_ERROR_UNSUPPORTED, SUMAC_HEXAHEDRON, SUMAC_TRIANGLE))),
     OUT(made.mesh));
CALL(sumac_mesh_partition, NEED(the_comm()), NEED(the_mesh()), MAY(NULL), OUT(made.mesh));
CALL(sumac_mesh_partition, NEED(the_comm()), NEED(the_mesh()),
     MAY(OPTIONS(sumac_partition_options, .ranks = NEED(((int32_t[N_CELLS]){WRONG(0, 1)})),
                 .n_cells = LENGTH(N_CELLS))),
     OUT(made.mesh));
CALL(sumac_mesh_refine, NEED(the_mesh()), WRONG(1, -1), OUT(made.mesh));
CALL(sumac_mesh_adapt, NEED(the_mesh()), LENGTH(N_CELLS),
     NEED(((int8_t[N_CELLS]){-1, -1, -1, -1, [N_CELLS - 1] = WRONG(SUMAC_REFINE, 2)})), OUT(made.mesh));
CALL(sumac_mesh_get_info, NEED(the_mesh()), NEED(INFO(sumac_mesh_info)));
CALL(sumac_mesh_get_block, NEED(the_mesh()), WRONG(WRONG(0, 1), -1), NEED(INFO(sumac_block_info)));
CALL(sumac_mesh_get_bodies, NEED(the_mesh()), NEED(INFO(sumac_bodies_info)));
CALL(sumac_mesh_get_tag, NEED(the_mesh()), ENUM(SUMAC_FACE_TAGS), WRONG(WRONG(3, 4), -1),
     NEED(INFO(sumac_tag_info)));
CALL(sumac_mesh_find_tag, NEED(the_mesh()), ENUM(SUMAC_FACE_TAGS), NEED("1"), NEED(INFO(sumac_tag_match)));
CALL(sumac_mesh_measure, NEED(the_mesh()), NEED(INFO(sumac_mesh_measures)));
CALL(sumac_mesh_map_points, NEED(the_mesh()), WRONG(WRONG(0, N_CELLS), -1), WRONG(2, -1), NEED(host_array(0)),
     NEED(host_array(1)));
CALL(sumac_mesh_get_centres, NEED(the_mesh()), LENGTH(N_CELLS), NEED(host_array(1)));
CALL(sumac_mesh_get_levels, NEED(the_mesh()), LENGTH(N_CELLS), NEED(host_array(1)));
CALL(sumac_mesh_get_global_cells, NEED(the_mesh()), LENGTH(N_CELLS), NEED(host_array(1)));

CALL(sumac_mesh_read, NEED(mesh_file("mesh.xdmf")), OUT(made.mesh));
CALL(sumac_mesh_read_with, NEED(mesh_file("mesh.vtkhdf")),
     MAY(OPTIONS(sumac_read_options, .name = WRONG_AS(SUMAC_ERROR_FILE, NULL, "none"),
                 .coincident = ENUM(SUMAC_COINCIDENT_CRACK), .overlap = ENUM(SUMAC_OVERLAP_ALLOW))),
     OUT(made.mesh), MAY(INFO(sumac_read_report)));
CALL(sumac_mesh_write, NEED(the_mesh()), NEED(test_temporary_path("out.vtkhdf")),
     MAY(OPTIONS(sumac_write_options, .format = ENUM(SUMAC_FORMAT_VTKHDF), .keep = mesh_file("mesh.xdmf"))));
CALL(sumac_mesh_write, NEED(the_mesh()), NEED(test_temporary_path(WRONG("out.xdmf", "out.txt"))), MAY(NULL));
CALL(sumac_mesh_check_path, NEED(test_temporary_path(WRONG("out.xdmf", "out.txt"))), MAY(NULL));
CALL(sumac_mesh_check_path, NEED(test_temporary_path("out.vtkhdf")),
     MAY(OPTIONS(sumac_write_options, .format = ENUM(SUMAC_FORMAT_VTKHDF), .keep = mesh_file("mesh.xdmf"))));

CALL(sumac_space_create, NEED(the_mesh()),
     MAY(OPTIONS(sumac_space_options, .degree = WRONG(WRONG(3, -1), SUMAC_MAX_DEGREE + 1),
                 .components = WRONG(2, -1), .family = WRONG(SUMAC_LAGRANGE, 1LL << 32))),
     OUT(made.space));

static sumac_mesh *box_of_two(void)
{
    static sumac_mesh *box;
    if (!box) assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 1}), &box));
    return box;
}

static sumac_mesh *periodic_box(void)
{
    static sumac_mesh *box;
    if (!box) assert_ok(sumac_mesh_make_periodic(box_of_two(), 1, &(sumac_periodic_pair){"1", "2"}, &box));
    return box;
}

CALL(sumac_mesh_make_periodic, NEED(box_of_two()), WRONG(1, -1),
     NEED(&((sumac_periodic_pair){NEED("1"), NEED(WRONG("2", "lid"))})), OUT(made.mesh));
CALL(sumac_mesh_get_periodic, NEED(periodic_box()), WRONG(WRONG(0, 1), -1), NEED(INFO(sumac_periodic_info)));
CALL(sumac_mesh_adapt, NEED(periodic_box()), LENGTH(2), NEED(((int8_t[2]){SUMAC_REFINE})), OUT(made.mesh));
CALL(sumac_space_create, NEED(box_of_two()),
     MAY(OPTIONS(sumac_space_options, .n_periodic = WRONG(1, -1),
                 .periodic = NEED(&((sumac_periodic_pair){NEED("1"), NEED(WRONG("2", "lid"))})))),
     OUT(made.space));
CALL(sumac_space_create_numbered, NEED(box_of_two()),
     MAY(OPTIONS(sumac_space_options, .degree = WRONG(1, 2))),
     NEED(OPTIONS(sumac_numbering, .unknowns = WRONG(WRONG(6, 5), -1),
                  .map = NEED(((sumac_index[]){0, 1, 3, 4, 1, 2, 4, 5})), .map_length = LENGTH(8),
                  .masks = (uint16_t[]){0, WRONG(0, 1)})),
     OUT(made.space));
CALL(sumac_space_create_from_plain_map, NEED(box_of_two()),
     MAY(OPTIONS(sumac_space_options, .degree = WRONG(1, 2))),
     NEED(OPTIONS(sumac_numbering, .unknowns = WRONG(WRONG(6, 5), -1),
                  .map = NEED(((sumac_index[]){0, 1, 3, 4, WRONG(1, 0), 2, 4, 5})), .map_length = LENGTH(8))),
     OUT(made.space));
CALL(sumac_mask_from_p4est, WRONG(2, 4), WRONG(4, -1), OUT(mask));
CALL(sumac_space_get_info, NEED(the_space()), NEED(INFO(sumac_space_info)));
CALL(sumac_space_get_positions, NEED(the_space()), NEED(host_array(1)), LENGTH(2 * N_UNKNOWNS));
CALL(sumac_space_interpolate, NEED(the_space()), NEED(ones), MAY(NULL), NEED(host_array(1)),
     LENGTH(N_UNKNOWNS));
CALL(sumac_space_count_cell_nodes, NEED(the_space()), WRONG(WRONG(1, N_CELLS), -1), NEED(&(int){0}));
CALL(sumac_space_get_cell_unknowns, NEED(the_space()), WRONG(WRONG(1, N_CELLS), -1), NEED(host_array(1)),
     LENGTH(N_NODES), MAY_OUT(mask));
CALL(sumac_space_get_cell_values, NEED(the_space()), NEED(host_array(0)), LENGTH(N_UNKNOWNS),
     WRONG(WRONG(1, N_CELLS), -1), NEED(host_array(1)), LENGTH(N_NODES));
CALL(sumac_space_evaluate, NEED(the_space()), NEED(host_array(0)), LENGTH(N_UNKNOWNS),
     WRONG(WRONG(1, N_CELLS), -1), WRONG(2, -1), NEED(host_array(0)), NEED(host_array(1)));
CALL(sumac_space_transfer, NEED(the_space()), NEED(host_array(0)), LENGTH(N_UNKNOWNS),
     NEED(WRONG(the_space(), other_space())), NEED(host_array(WRONG(1, 0))), LENGTH(N_UNKNOWNS));
CALL(sumac_space_get_global_unknowns, NEED(the_space()), NEED(host_array(1)), LENGTH(N_UNKNOWNS));
CALL(sumac_space_fetch_ghosts, NEED(the_space()), NEED(host_array(1)), LENGTH(N_UNKNOWNS));

CALL(sumac_constraints_create, NEED(the_space()), OUT(made.constraints));
CALL(sumac_constraints_fix_boundary, NEED(the_constraints()), MAY(WRONG("1", "lid")));
CALL(sumac_constraints_fix, NEED(the_constraints()),
     MAY(OPTIONS(sumac_fix_options, .tag = WRONG("2", "lid"), .components = WRONG(1, 2), .function = ones)));
CALL(sumac_constraints_fix, NEED(the_constraints()),
     MAY(OPTIONS(sumac_fix_options, .function = WRONG(NULL, ones), .values = NEED(host_array(0)),
                 .length = LENGTH(N_UNKNOWNS))));
CALL(sumac_constraints_fix_unknowns, NEED(the_constraints()), WRONG(1, -1),
     NEED((sumac_index[]){WRONG(WRONG(0, N_UNKNOWNS), -1)}), MAY(NULL));
CALL(sumac_constraints_interpolate, NEED(the_constraints()), NEED(ones), MAY(NULL));
CALL(sumac_constraints_get, NEED(the_constraints()), MAY_OUT(count), MAY_OUT(unknowns), MAY_OUT(values));
CALL(sumac_constraints_write, NEED(the_constraints()), NEED(WRONG(the_y(), by_cell())));
CALL(sumac_constraints_zero, NEED(the_constraints()), NEED(WRONG(the_y(), by_cell())));
