library_sources += files('algebra.c', 'copy.c', 'csr.c', 'fused.c', 'gpu_state.c', 'halo.c', 'kernels/cpu_float32.c',
  'kernels/cpu_float64.c', 'matrix.c', 'matrix_ranks.c', 'product.c', 'rows.c', 'vector.c')
library_sources += custom_target('linalg_sources',
  input: files('kernels/kernels.cuh', 'kernels/list.h', 'kernels/listed.h', 'kernels/row.h', 'kernels/strip.h'),
  output: 'linalg_sources.c',
  command: [embed, 'linalg_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@'])
