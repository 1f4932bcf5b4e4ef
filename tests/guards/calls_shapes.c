/* The calls that take other paths on tetrahedra, prisms and pyramids. */
#include "guards/trial.h"

CALL(sumac_mesh_create_box, NEED(SUMAC_BOX(.dim = 3, .cells = {1, 1, 1}, .cell_type = SUMAC_PYRAMID)),
     OUT(made.mesh));
CALL(sumac_mesh_create_mixed,
     NEED(SUMAC_MESH(.n_points = N_SOLID_POINTS, .points = *solid_points, .n_tagged_faces = 1,
                     .tagged_faces = (int64_t[]){1, 2, WRONG_AS(SUMAC_ERROR_MESH, 4, 5), -1},
                     .face_tags = (int32_t[]){3})),
     3, NEED(solid_blocks), OUT(made.mesh));
CALL(sumac_mesh_refine, NEED(the_solids()), WRONG_AS(SUMAC_ERROR_LIMIT, 1, 20), OUT(made.mesh));
CALL(sumac_mesh_adapt, NEED(the_solids()), 3,
     NEED(((int8_t[3]){WRONG_AS(SUMAC_ERROR_UNSUPPORTED, SUMAC_KEEP, SUMAC_REFINE)})), OUT(made.mesh));
CALL(sumac_mesh_adapt, NEED(the_bisected_mesh()), LENGTH(N_BISECTED),
     NEED(((int8_t[N_BISECTED]){SUMAC_REFINE, SUMAC_COARSEN, WRONG(SUMAC_COARSEN, -2)})), OUT(made.mesh));
CALL(sumac_mesh_adapt, NEED(the_bisected_mesh()), N_BISECTED,
     NEED(((int8_t[N_BISECTED]){-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1})), OUT(made.mesh));
CALL(sumac_mesh_partition, NEED(the_comm()), NEED(the_bisected_mesh()), MAY(NULL), OUT(made.mesh));
CALL(sumac_mesh_write, NEED(the_solids()), NEED(test_temporary_path("solids.xdmf")), MAY(NULL));

CALL(sumac_space_create, NEED(the_solids()), MAY(SUMAC_SPACE(.degree = WRONG(2, 11))), OUT(made.space));
CALL(sumac_space_create, NEED(the_bisected_mesh()), MAY(NULL), OUT(made.space));
CALL(sumac_space_get_positions, NEED(solid_space()), NEED(host_array(1)), 3 * unknowns_of(solid_space()));
CALL(sumac_space_transfer, NEED(bisected_space()), NEED(host_array(0)), unknowns_of(bisected_space()),
     NEED(bisected_space()), NEED(host_array(1)), unknowns_of(bisected_space()));
CALL(sumac_vector_save, NEED(solid_vector()), MAY(solid_space()), NEED(test_temporary_path("solids.h5")));
CALL(sumac_solution_write, NEED(solid_space()), NEED(solid_vector()),
     NEED(test_temporary_path("solids.vtkhdf")), MAY(NULL));

CALL(sumac_cell_data_create, NEED(the_device()), NEED(solid_space()),
     MAY(SUMAC_CELL_DATA(.cell_type = WRONG(WRONG(SUMAC_PRISM, SUMAC_HEXAHEDRON), 0))), OUT(made.cell_data));
CALL(sumac_operator_create, NEED(the_device()), NEED(solid_space()), NEED(sumac_laplace()), MAY(NULL),
     OUT(made.op));
CALL(sumac_operator_assemble, NEED(solid_operator()), NEED(empty_matrix()));
