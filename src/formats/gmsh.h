/* What the files of the Gmsh reader share. They use Gmsh's own words: an element is a cell, face, edge or
 * vertex of the mesh, and an entity is a point, curve, surface or volume of the model. */
#pragma once

#include "core/key_table.h"
#include "formats/entities.h"
#include "formats/input.h"
#include "mesh/periodic/links.h"

/** Something that lies in an entity: `count` nodes or elements or, if that is 0, another entity. */
typedef struct {
    int64_t entity[2];         /* the dimension and the tag */
    const entity_block *block; /* of the elements; NULL for nodes */
    int64_t first, count;
    int64_t inner[2];
} gmsh_content;

/** Failures gather in `in->status`. */
typedef struct {
    input *in;
    entity_list *list;
    int version; /* 2 or 4 */
    bool binary, big_endian;
    int size_width; /* bytes of a count or tag in binary data */

    /* Node tags run on from `first_node` until one does not; then `nodes` numbers them all. */
    int64_t n_nodes, first_node;
    key_table nodes;

    /* The entity (dimension, tag) with the number e has groups[group_starts[e] .. group_starts[e + 1]). */
    key_table entities;
    int64_t *group_starts, start_capacity;
    int64_t *groups, group_capacity;

    node_links *periodic; /* NULL if they are passed over; until the end, the nodes have only their tags */
    int64_t n_contents, content_capacity;
    gmsh_content *contents; /* for the links that list no nodes */
} gmsh_file;

/** The index of the node with a tag, or -1. */
static inline int64_t gmsh_find_node(const gmsh_file *file, int64_t tag)
{
    if (file->nodes.count) return key_table_find(&file->nodes, &tag);
    return tag >= file->first_node && tag - file->first_node < file->n_nodes ? tag - file->first_node : -1;
}

static inline int64_t gmsh_int(gmsh_file *file)
{
    return file->binary ? input_signed(file->in, 4, file->big_endian) : input_integer(file->in);
}

static inline int64_t gmsh_size(gmsh_file *file)
{
    return file->binary ? input_signed(file->in, file->size_width, file->big_endian)
                        : input_integer(file->in);
}

/** Passes over them if `values` is NULL. */
static inline void gmsh_reals(gmsh_file *file, int64_t count, double *values)
{
    for (int64_t i = 0; !file->in->status && i < count; i++) {
        const double value = file->binary ? input_float(file->in, 8, file->big_endian) : input_real(file->in);
        if (values) values[i] = value;
    }
}

/** Gives `count` if the rest of the file has room for as many items of at least `numbers` numbers. */
static inline int64_t gmsh_check_count(gmsh_file *file, int64_t count, int64_t numbers, const char *what)
{
    return input_check_count(file->in, count, numbers * (file->binary ? 4 : 2), what);
}

/** Each reads the body of its section. */
void gmsh_read_nodes(gmsh_file *file, bool parametric);
void gmsh_read_elements(gmsh_file *file);
void gmsh_read_periodic(gmsh_file *file);

/** Keeps what lies in points, curves and surfaces, unless the periodic links are passed over. */
void gmsh_note_content(gmsh_file *file, gmsh_content content);

/** After the last section: gives the periodic links their nodes' indices and positions. */
sumac_status gmsh_finish_links(gmsh_file *file);

/** Fails for a type that is not known. */
entity_kind gmsh_kind(input *in, int64_t type);
