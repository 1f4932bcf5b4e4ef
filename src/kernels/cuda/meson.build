library_sources += files('backend.c', 'choose.c', 'program.c', 'dense/configure.c', 'dense/tables.c', 'tensor/configure.c')
# Compiled by NVRTC.
run_time_sources = files(
  'components.cuh', 'config.h', 'constants.cuh', 'evaluation.cuh', 'finish.cuh', 'general.cuh', 'lanes.cuh',
  'order.cuh', 'paired_sums.cuh', 'patch_buffer.cuh', 'points.cuh', 'vectors.cuh',
  'dense/apply.cuh', 'dense/batch.cuh', 'dense/diagonal.cuh', 'dense/geometry.cuh', 'dense/products.cuh',
  'tensor/by_lines.cuh', 'tensor/by_patches.cuh', 'tensor/contract.cuh', 'tensor/gather_scatter.cuh',
  'tensor/geometry.cuh', 'tensor/hanging.cuh', 'tensor/lines.cuh', 'tensor/separable.cuh', 'tensor/whole_cell.cuh')
