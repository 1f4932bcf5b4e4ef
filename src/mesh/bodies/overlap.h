/* Cells that cover the same place.
 *
 * The number of cells that cover a point changes only across open faces. So if it is 2 anywhere, then it is
 * so just inside some open face, and it suffices to look for another cell there. A probe is a copy of the
 * face that is moved a little into its cell for that purpose.
 *
 * A face approximates the true surface only up to some distance. The layer of that depth is its skin, in
 * which cells may overlap. A mesh is refused for a point that is shown to lie in two cells and in no face's
 * skin. So the bounds and linearizations that lead to that point need not be rigorous: an error in them can
 * hide a shallow overlap, but cannot refuse a valid mesh.
 */
#pragma once

#include "mesh/bodies/coincident.h"
#include "mesh/bodies/face_tree.h"
#include "mesh/stages.h"

/** Whether no two cells share a vertex, as in the geometry that goes with an application's own numbering. */
static inline bool cells_are_loose(const sumac_mesh *mesh)
{
    return mesh->n_vertices == mesh_corner_count(mesh);
}

sumac_status open_faces_check_overlap(const open_faces *all, const vertex_cells *around);

/** The skin that every face has, from rounding and the thickness of its cell. */
double skin_of_flat_face(const open_faces *all, const open_face *face);

/** What is added to it in a mesh whose cells share no vertices. */
double skin_among_loose_cells(const sumac_mesh *mesh, mesh_side side);

enum {
    CHORD_REACH = 3 /* in skins: a point of a convex surface lies up to two of them outside its facets */
};

/** The skin that a face needs if the ends of an edge lie on faces that face it. `tree` holds the open faces
 *  with CHORD_REACH times these `skins`. */
double skin_of_chord(const open_faces *all, const double *skins, const face_tree *tree, int64_t index);

/** Combines the bulges along each edge of a face, or across each rim, into that of the face: the bulges in
 *  different directions add up. Of opposite edges of a quadrilateral, the larger counts. */
static inline double bulges_combine(const reference_cell *shape, const double bulges[MAX_SIDE_CORNERS])
{
    return shape->tensor ? fmax(bulges[0], bulges[1]) + fmax(bulges[2], bulges[3])
                         : bulges[0] + bulges[1] + bulges[2];
}

/** From a point to the nearest one of a side, which may be curved. */
double side_distance(const sumac_mesh *mesh, mesh_side side, vec3 position);

/** The skin of each face, deeper where the faces approximate a curved surface. The caller frees `skins`. */
sumac_status skins_find(const open_faces *all, const vertex_cells *around, double **skins);

/** How far the nodes of a curved face lie from its facet. */
double side_bulge(const sumac_mesh *mesh, mesh_side side);

/** A copy of a face that is moved into its cell, and away from the cell's other faces. */
typedef struct {
    mesh_side side;
    facet reference; /* in the reference cell */
} overlap_probe;

/** Puts the probe below a skin, and gives the positions of its corners. False if the cell is too thin. */
bool probe_place(const sumac_mesh *mesh, mesh_side side, double skin, overlap_probe *probe, facet *positions);

enum {
    PROBE_MAX_POINTS = 16
};

/** Some points of the probe that lie in `cell` too. Returns how many. */
int probe_intersect(const sumac_mesh *mesh, const overlap_probe *probe, sumac_index cell,
                    vec3 points[PROBE_MAX_POINTS]);
