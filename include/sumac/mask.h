/** @file
 * The constraint mask of a cell with hanging nodes. A cell without any has the mask 0.
 *
 * Such a cell is one of the 2^dim children of a parent, and shares one corner with it. Only the faces and
 * edges through that corner can hang. For each axis a = 0, 1, 2 the mask has three bits.
 */
#ifndef SUMAC_MASK_H
#define SUMAC_MASK_H

/** The cell is the upper half of its parent along the axis. */
#define SUMAC_MASK_UPPER(axis) (1U << (axis))
/** The face normal to the axis hangs. */
#define SUMAC_MASK_FACE(axis) (8U << (axis))
/** The edge along the axis hangs, and lies in no hanging face of this cell. 3D only. */
#define SUMAC_MASK_EDGE(axis) (64U << (axis))

#endif
