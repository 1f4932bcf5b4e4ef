# The emulator runs threads on stacks of its own, which the sanitizers cannot follow, and checks memory itself.
emulator = shared_module('emulator',
  'blocks.c', 'cusparse.c', 'driver.c', 'fibers.c', 'memory.c', 'modules.c', 'nvrtc.c', 'streams.c',
  custom_target('emulator_sources',
    input: files('block.h', 'prelude.cuh'),
    output: 'emulator_sources.c',
    command: [embed, 'emulator_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@']),
  include_directories: test_includes,
  c_args: ['-Wno-unused-parameter', '-DEMULATOR_COMPILER="@0@"'.format(emulator_compiler.full_path())],
  link_args: '-Wl,-Bsymbolic',
  dependencies: [cuda_headers, dependency('threads'), cc.find_library('dl', required: false)],
  override_options: ['b_sanitize=none', 'b_lto=false'])

# These are also how to run any program, such as build/sumac, without a GPU.
nvrtc_environment = {'SUMAC_CUDA_LIBRARY': emulator.full_path(), 'SUMAC_CUSPARSE_LIBRARY': emulator.full_path()}
emulator_environment = nvrtc_environment + {'SUMAC_NVRTC_LIBRARY': emulator.full_path()}

emulator_tests += {'name': 'emulator', 'sources': files('test_emulator.c')}
