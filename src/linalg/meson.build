library_sources += files('algebra.c', 'copy.c', 'csr.c', 'gpu_state.c', 'halo.c', 'matrix.c', 'matrix_ranks.c', 'fused.c', 'kernels/cpu_float32.c',
  'kernels/cpu_float64.c', 'scatter.c', 'product.c', 'rows.c', 'vector.c')
library_sources += custom_target('linalg_sources',
  input: files('kernels/kernels.cuh', 'kernels/list.h', 'kernels/listed.h', 'kernels/row.h', 'kernels/strip.h'),
  output: 'linalg_sources.c',
  command: [embed, 'linalg_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@'])
library_sources += files('view.c')
