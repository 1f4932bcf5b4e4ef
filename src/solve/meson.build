library_sources += files('boundary_values.c', 'cg.c', 'coarse_gmres.c', 'correction.c', 'difference_scale.c',
  'error_check.c', 'gmres.c', 'ill_posed.c', 'inner_solver.c', 'krylov.c', 'newton.c', 'newton_path.c',
  'newton_search.c', 'newton_step.c', 'options.c', 'progress.c', 'solver.c', 'solver_run.c', 'spectrum.c')
