/* The rule by which a team of threads shrinks on a busy machine, and grows again. */
#pragma once

/** What a team has seen since the latest update. */
typedef struct {
    double waiting;        /* the mean number of its threads that were ready to run, and had no core */
    double region_seconds; /* the mean CPU time of a region, over all threads */
} team_load;

/** Starts zeroed. */
typedef struct {
    int limit;       /* 0 for none */
    double patience; /* seconds from shrinking to the next try with more threads */
    double next_try;
} team_size;

static inline int team_size_get(const team_size *size, int most)
{
    return size->limit && size->limit < most ? size->limit : most;
}

void team_size_update(team_size *size, int most, team_load load, double now);
