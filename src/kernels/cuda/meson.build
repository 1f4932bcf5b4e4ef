library_sources += files('backend.c', 'program.c', 'tensor/configure.c')
# Compiled by NVRTC.
run_time_sources = files('tensor/batch.cuh', 'tensor/components.cuh', 'difference.cuh', 'evaluation.cuh', 'finish.cuh', 'general.cuh',
  'lanes.cuh', 'tensor/lines.cuh', 'order.cuh', 'tensor/by_patches.cuh', 'tensor/points.cuh', 'tensor/separable.cuh', 'tensor/gather_scatter.cuh', 'tensor/by_lines.cuh',
  'vectors.cuh', 'tensor/whole_cell.cuh')
