/* The main job from file to file: -laplace u = 2 on the unit square, where u = x (1 - x) on the boundary. */
#pragma once

#include <sumac/sumac.h>

enum {
    JOB_UNKNOWNS = 25
};

typedef struct {
    const char *backend;
    const char *mesh_path;     /* which job_write_mesh has written */
    sumac_device *device;      /* in place of one that the job opens */
    const sumac_space *space;  /* in place of the file, one from job_create_space */
    const sumac_physics *load; /* in place of sumac_load() */
    const char *vector_path, *solution_path;
    double u[JOB_UNKNOWNS]; /* as loaded from the saved file */
    double error;           /* the largest at a node, where the solution is exact */
} job;

sumac_status job_write_mesh(const char *path);
/** Reads the mesh, and refines it. */
sumac_status job_create_space(const char *mesh_path, sumac_space **space);
sumac_status job_run(job *task);
