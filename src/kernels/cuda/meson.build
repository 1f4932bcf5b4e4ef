library_sources += files('backend.c', 'program.c', 'shape.c')
# Compiled by NVRTC.
run_time_sources = files('batch.cuh', 'channels.cuh', 'difference.cuh', 'evaluation.cuh', 'finish.cuh', 'general.cuh',
  'lanes.cuh', 'lines.cuh', 'order.cuh', 'patches.cuh', 'points.cuh', 'separable.cuh', 'transfer.cuh', 'tuned.cuh',
  'vectors.cuh', 'whole_cell.cuh')
