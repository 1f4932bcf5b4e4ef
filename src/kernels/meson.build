instruction_sets = {'baseline': ['-DVECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-DVECTOR_BYTES=32', '-mavx2', '-mfma'],
    'avx512': ['-DVECTOR_BYTES=64', '-mavx512f', '-mavx512vl', '-mavx512dq', '-mfma']}
endif
# The kernels are written in vectors already. What they need is that loops over a line are unrolled whole.
kernel_flags = cc.get_supported_arguments('-ffp-contract=fast', '-fno-tree-vectorize', '-fno-unswitch-loops',
   '--param=max-completely-peeled-insns=2000', '--param=max-completely-peel-times=10')
foreach name, flags : instruction_sets
  foreach real : ['double', 'float']
    variant = 'cpu_@0@_@1@'.format(name, real)
    library_parts += static_library(variant, 'cpu/variant.c',
      c_args: flags + kernel_flags + ['-DREAL=' + real, '-DVARIANT=' + variant, '-DISA="@0@"'.format(name)],
      dependencies: dependency('openmp'),
      include_directories: private_includes,
      gnu_symbol_visibility: 'hidden',
      pic: true)
  endforeach
endforeach

subdir('cuda')
subdir('prolongation')

# The steps that all back ends share, by folder. NVRTC gets them as text, and Kokkos's users as headers.
step_headers = {
  '': ['arguments.h', 'cell_plan.h', 'layout.h'],
  'dense': ['products.h'],
  'general': ['jobs.h', 'stages.h'],
  'point': ['inverse_jacobian.h', 'layout.h', 'physics.h', 'run.h'],
  'sum': ['cells.h', 'deferred.h', 'entries.h'],
  'tensor': ['basis.h', 'even_odd.h', 'geometry.h', 'multilinear.h', 'products.h', 'separable.h'],
  'tensor/masks': ['lanes.h', 'lines.h']}
foreach folder, names : step_headers
  foreach name : names
    run_time_sources += files(folder / name)
  endforeach
endforeach
foreach name : ['compiled/loops.h', 'compiled/options.h', 'compiled/physics.h', 'mask.h', 'pointwise.h', 'tensor.h']
  run_time_sources += files(meson.project_source_root() / 'include/sumac' / name)
endforeach
library_sources += custom_target('kernel_sources', input: run_time_sources, output: 'kernel_sources.c',
  command: [embed, 'kernel_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@'])

library_sources += files('kernels.c', 'plan.c', 'dense/modes.c', 'dense/tables.c', 'tensor/tables.c',
  'cpu/backend.c', 'cpu/compile.c', 'cpu/dense/new_lines.c', 'cpu/task_order.c', 'kokkos/backend.c')
