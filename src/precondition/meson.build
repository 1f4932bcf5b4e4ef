library_sources += files('callback.c', 'chebyshev.c', 'coarse.c', 'float32_range.c', 'jacobi.c', 'level.c',
  'multigrid.c', 'null_space/bodies.c', 'null_space/energy.c', 'null_space/find.c', 'null_space/motions.c',
  'null_space/null_space.c', 'null_space/rigid_modes.c', 'preconditioner.c', 'system.c',
  'level_data.c', 'nesting.c', 'prolongation.c', 'tensor/halves.c')

# Only CHOLMOD's header is needed here: the library is loaded when a solver first asks for it.
cholmod = dependency('CHOLMOD', method: 'pkg-config', required: false).partial_dependency(compile_args: true)
if not cholmod.found() and import('fs').is_dir('/usr/include/suitesparse')
  cholmod = declare_dependency(compile_args: '-isystem/usr/include/suitesparse')
endif
have_cholmod = cc.has_header('cholmod.h', dependencies: cholmod, required: get_option('cholmod'))
if have_cholmod
  library_sources += files('direct.c')
  library_dependencies += cholmod
else
  library_sources += files('direct_absent.c')
endif
summary('CHOLMOD', have_cholmod, bool_yn: true)
