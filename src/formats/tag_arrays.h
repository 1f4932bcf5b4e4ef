/* Tags in formats that only know arrays with a row for each entity. */
#pragma once

#include "formats/entities.h"
#include "formats/hdf.h"

/** Our own array, with a column for each side of the shape that has most. Here as in every array of tags, a
 *  second tag goes into an array whose name ends in "_2", and so on. */
#define SIDE_TAGS_ARRAY "sumac_side_tags"
#define CELL_TAGS_ARRAY "cell_tags"

/** Our own array for what those cannot hold: the tag 0, node tags, and faces whose normal points inward. Its
 *  columns are 1 + the sumac_tag_kind, or 0 for none; the tag; and the `place.side` of a tag_member. */
#define MORE_TAGS_ARRAY "sumac_more_tags"
enum {
    MORE_TAGS_COLUMNS = 3
};

/** Our own group, with one entry for each name in each of its datasets: names, numbers and dimensions. */
#define TAG_NAMES_GROUP "/sumac/tag_names"

/** VTK's flags for cells and points that are hidden, or are copies of another partition's. */
#define GHOST_ARRAY "vtkGhostType"

/** A format's arrays on entities. */
typedef struct {
    int64_t count;
    char *const *names;
    sumac_status (*read)(void *context, int64_t i, number_request request, number_array *array);
    void *context;
    bool guess; /* all arrays are on the entities, so a lone array of integers holds the tags */
} array_source;

/** Starts zeroed, and owns all. Each array has a row for each entity. */
typedef struct {
    int64_t count, capacity;
    number_array *arrays;
    int64_t first_more; /* of the arrays with several columns, those before this have the tags of sides */
    bool zero_is_tag;   /* in the arrays of one column */
    int64_t n_read, n_skipped; /* of the source's arrays */

    /* Optional: the entities that are left out. */
    number_array cell_flags, point_flags; /* of GHOST_ARRAY */
    int64_t first_point;                  /* of the latest piece, in `point_flags` */
    number_array ghost_rows;              /* rising */

    bool keeps_rows; /* then `rows` says where the entities of each row were stored */
    int64_t n_rows, row_capacity;
    entity_run *rows;
} tag_arrays;

/** Whether an array of this name on the cells has a meaning of its own for tag_arrays_read. */
bool tag_arrays_reserve_name(const char *name);

/** Reads the array called `wanted` or, with NULL, those that hold tags by convention. */
sumac_status tag_arrays_read(const array_source *source, const char *wanted, tag_arrays *tags);

/** The same for the datasets of `group`. See array_source for `guess`. */
sumac_status hdf_read_tags(const hdf_file *file, const char *group, const char *wanted, bool guess,
                           tag_arrays *tags);

/** Does nothing in a file without TAG_NAMES_GROUP. */
sumac_status hdf_read_tag_names(const hdf_file *file, entity_list *list);

/** Takes over an array of integers, and frees it on failure. */
sumac_status tag_arrays_add(tag_arrays *tags, number_array *array);

/** Fails unless every array has this many rows. */
sumac_status tag_arrays_check_rows(const tag_arrays *tags, int64_t rows);

/** Adds entities, with the tags in the arrays from `row` on, but for those that are hidden or ghosts. */
sumac_status tag_arrays_add_entities(tag_arrays *tags, int64_t row, entity_list *list, entity_kind kind,
                                     int64_t count, const int64_t *nodes);

void tag_arrays_free(tag_arrays *tags);
