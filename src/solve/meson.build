library_sources += files('bodies.c', 'boundary_values.c', 'candidates.c', 'cg.c', 'chebyshev.c', 'coarse.c',
  'difference_scale.c', 'direct.c', 'error_check.c', 'find_null_space.c', 'float32_range.c', 'gmres.c',
  'ill_posed.c', 'krylov.c', 'motions.c', 'multigrid.c', 'newton.c', 'newton_path.c', 'newton_search.c',
  'newton_step.c', 'null_space.c', 'options.c', 'probe.c', 'progress.c', 'refinement.c', 'solver.c',
  'solver_run.c', 'spectrum.c', 'system.c')

# Only CHOLMOD's header is needed here: the library is loaded when a solver first asks for it.
cholmod = dependency('CHOLMOD', method: 'pkg-config', required: false).partial_dependency(compile_args: true)
if not cholmod.found() and import('fs').is_dir('/usr/include/suitesparse')
  cholmod = declare_dependency(compile_args: '-isystem/usr/include/suitesparse')
endif
have_cholmod = cc.has_header('cholmod.h', dependencies: cholmod, required: get_option('cholmod'))
if have_cholmod
  library_sources += files('cholesky.c')
  library_dependencies += cholmod
else
  library_sources += files('cholesky_absent.c')
endif
summary('CHOLMOD', have_cholmod, bool_yn: true)
