library_sources += files('backends.c', 'cpu_float32.c', 'cpu_float64.c')
# Compiled by NVRTC.
run_time_sources += files('arguments.h', 'batch.h', 'kernels.cuh', 'steps.h', 'dense/product.h', 'tensor/sweeps.h')
