library_sources += files('array.c', 'device.c', 'host.c', 'kokkos/device.c')
library_dependencies += dependency('libxxhash', version: '>=0.8')

# The first of these places that has the headers is the toolkit.
toolkit_places = [get_option('toolkit')]
if get_option('toolkit') == ''
  toolkit_places = []
  foreach variable : ['CUDA_PATH', 'CUDA_HOME']
    toolkit_places += run_command(python, '-c', 'import os, sys; print(os.getenv(sys.argv[1], ""))', variable,
      check: true).stdout().strip()
  endforeach
  toolkit_places += '/usr/local/cuda'
  nvcc = find_program('nvcc', required: false)
  if nvcc.found()
    toolkit_places += import('fs').parent(import('fs').parent(nvcc.full_path()))
  endif
  toolkit_places += '/usr'
endif

toolkit = ''
foreach place : get_option('cuda').disabled() ? [] : toolkit_places
  complete = place != ''
  foreach header : ['cuda.h', 'cudaTypedefs.h', 'nvrtc.h', 'cusparse.h']
    complete = complete and import('fs').is_file(place / 'include' / header)
  endforeach
  if complete
    cuda_headers = declare_dependency(
      compile_args: place == '/usr' ? [] : ['-isystem' + place / 'include'])
    if cc.has_header_symbol('cuda.h', 'CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION',
                            dependencies: cuda_headers)
      toolkit = place
      break
    endif
  endif
endforeach

have_cuda = get_option('cuda').require(toolkit != '',
  error_message: 'no headers of CUDA 11.8 or newer were found; name the toolkit with -Dtoolkit=FOLDER').allowed()

if have_cuda
  library_dependencies += cuda_headers
  add_project_arguments('-DSUMAC_TOOLKIT="@0@"'.format(toolkit), language: 'c')
  library_sources += files('cuda/cache.c', 'cuda/compiler.c', 'cuda/context.c', 'cuda/driver.c', 'cuda/gpu.c',
    'cuda/kept.c', 'cuda/launch.c', 'cuda/library.c', 'cuda/pinned.c', 'cuda/sparse.c', 'cuda/target.c')
  library_sources += custom_target('device_sources',
    input: files('cuda/c_library.cuh', 'cuda/prelude.cuh'),
    output: 'device_sources.c',
    command: [embed, 'device_sources', '@OUTPUT@', meson.project_source_root(), '@INPUT@'])
else
  library_sources += files('cuda/absent.c')
endif

summary('CUDA', have_cuda ? 'yes, with the headers in ' + toolkit
                          : 'no, so the library is CPU-only; see the options cuda and toolkit')
