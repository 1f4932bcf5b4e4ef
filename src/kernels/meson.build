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
      c_args: flags + kernel_flags + ['-DREAL=' + real, '-DVARIANT=' + variant],
      include_directories: private_includes,
      gnu_symbol_visibility: 'hidden',
      pic: true)
  endforeach
endforeach

public_headers = meson.project_source_root() / 'include/sumac'
library_sources += custom_target('kernel_sources',
  input: files(
    public_headers / 'compiled/loops.h', public_headers / 'compiled/options.h',
    public_headers / 'compiled/physics.h', public_headers / 'mask.h', public_headers / 'pointwise.h',
    public_headers / 'tensor.h', 'layout.h', 'point/evaluation.h', 'cuda/evaluation.cuh',
    'sum/entries.h', 'point/inverse_jacobian.h', 'general/stages.h', 'tensor/masks/lines.h', 'general/jobs.h', 'tensor/masks/lanes.h',
    'tensor/even_odd.h', 'cell_plan.h', 'point/physics.h', 'point/run.h',
    'cuda/batch.cuh', 'cuda/channels.cuh', 'cuda/patches.cuh', 'cuda/separable.cuh', 'cuda/vectors.cuh', 'cuda/whole_cell.cuh',
    'cuda/difference.cuh', 'cuda/general.cuh', 'cuda/lanes.cuh', 'cuda/lines.cuh', 'cuda/points.cuh',
    'cuda/finish.cuh', 'cuda/transfer.cuh', 'cuda/tuned.cuh', 'cuda/order.cuh',
    'prolongation/arguments.h', 'prolongation/kernels.cuh', 'prolongation/steps.h'),
  output: 'kernel_sources.c',
  command: [embed, 'kernel_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@'])

library_sources += files('kokkos/backend.c')
library_sources += files('kernels.c', 'plan.c', 'cpu/backend.c', 'cpu/compile.c',
  'cpu/task_order.c',
  'cuda/backend.c', 'cuda/program.c', 'cuda/shape.c')
library_sources += files('prolongation/cpu_float32.c', 'prolongation/cpu_float64.c', 'prolongation/prolongation.c')
