physics_language = files('physics/declaration.c', 'physics/generate.c', 'physics/scanner.c', 'physics/source.c')

physics_tool = executable('sumac-physics', meson.project_source_root() / 'tools/sumac_physics.c', physics_language,
  files('../core/memory.c', '../core/options.c', '../core/status.c', '../core/text.c'),
  include_directories: private_includes,
  dependencies: cc.find_library('m', required: false),
  install: not wheel)
meson.override_find_program('sumac-physics', physics_tool)

physics_outputs = ['@BASENAME@_physics.h', '@BASENAME@_physics.c']
foreach variant : ['2d_f64', '2d_f32', '3d_f64', '3d_f32']
  physics_outputs += '@BASENAME@_physics_' + variant + '.c'
endforeach

# sumac_physics.process('NAME.c') among a target's sources gives it NAME_physics.h and NAME_physics().
sumac_physics = generator(physics_tool, output: physics_outputs,
  arguments: ['@EXTRA_ARGS@', '@INPUT@', '@BUILD_DIR@'])

builtin_physics = []
foreach name : ['advection_diffusion', 'elasticity', 'helmholtz', 'laplace', 'load', 'mass', 'pressure',
                'squared_error']
  builtin_physics += files('physics/builtin' / name + '.c')
endforeach
library_sources += sumac_physics.process(builtin_physics, extra_args: ['--prefix', 'sumac_'])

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
    public_headers / 'tensor.h', '../setup/layout.h', 'physics/evaluation.h', 'cuda/evaluation.cuh',
    'cell/entries.h', 'cell/frame.h', 'cell/general.h', 'cell/hanging.h', 'cell/jobs.h', 'cell/lane_masks.h',
    'cell/line.h', 'cell/plan.h', 'cell/point.h', 'cell/run.h',
    'cuda/batch.cuh', 'cuda/channels.cuh', 'cuda/patches.cuh', 'cuda/separable.cuh', 'cuda/vectors.cuh', 'cuda/whole_cell.cuh',
    'cuda/difference.cuh', 'cuda/general.cuh', 'cuda/lanes.cuh', 'cuda/lines.cuh', 'cuda/points.cuh',
    'cuda/finish.cuh', 'cuda/transfer.cuh', 'cuda/tuned.cuh', 'cuda/order.cuh',
    'transfer/arguments.h', 'transfer/kernels.cuh', 'transfer/steps.h'),
  output: 'kernel_sources.c',
  command: [embed, 'kernel_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@'])

library_sources += [physics_language, files('kokkos/backend.c')]
library_sources += files('kernels.c', 'plan.c', 'physics/handle.c', 'cpu/backend.c', 'cpu/compile.c',
  'cpu/task_order.c',
  'cuda/backend.c', 'cuda/program.c', 'cuda/shape.c')
library_sources += files('transfer/cpu_float32.c', 'transfer/cpu_float64.c', 'transfer/transfer.c')
