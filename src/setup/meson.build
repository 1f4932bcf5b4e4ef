library_sources += files('cell_data.c', 'domain.c', 'fill_geometry.c', 'fill_map.c', 'banks.c', 'corners.c', 'pairs.c', 'patches.c', 'schedule.c',
  'setup.c', 'sums.c', 'vector_layout.c')

# A square root that may set errno does not vectorize.
library_parts += static_library('setup_geometry', 'geometry.c',
  c_args: cc.get_supported_arguments('-fno-math-errno'),
  include_directories: private_includes,
  dependencies: dependency('openmp'),
  gnu_symbol_visibility: 'hidden',
  pic: true)
