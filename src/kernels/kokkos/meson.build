# The library sumac_kokkos: the shim, and the portable kernels for the built-in physics.
fs = import('fs')
have_kokkos = false

# Debian's library folder. The option libdir names it only by default.
multiarch = 'lib' / run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()

# Trilinos has a Kokkos of its own, under other names.
kokkos_headers = ''
foreach root : get_option('kokkos_root') == '' ? ['/usr/local', '/usr'] : [get_option('kokkos_root')]
  foreach folder : ['include', 'include/kokkos', 'include/trilinos']
    if kokkos_headers == '' and fs.is_file(root / folder / 'KokkosCore_config.h')
      kokkos_headers = root / folder
      kokkos_folders = [root / 'lib', root / 'lib64', root / multiarch, root / get_option('libdir')]
    endif
  endforeach
endforeach

if (get_option('kokkos').require(kokkos_headers != '',
      error_message: 'no Kokkos was found; name its prefix with -Dkokkos_root=FOLDER').allowed()
    and add_languages('cpp', native: false, required: get_option('kokkos')))
  kokkos_file = ''
  foreach folder : kokkos_folders
    foreach file : ['libkokkoscore.so', 'libtrilinos_kokkoscore.so', 'libkokkoscore.a']
      if kokkos_file == '' and fs.is_file(folder / file)
        kokkos_file = folder / file
      endif
    endforeach
  endforeach
  have_kokkos = get_option('kokkos').require(kokkos_file != '',
    error_message: 'there is no libkokkoscore in ' + ' or '.join(kokkos_folders)).allowed()
endif

kokkos_settings = have_kokkos ? fs.read(kokkos_headers / 'KokkosCore_config.h').split('\n') : []
kokkos_arguments = []
kokkos_needs = [cc.find_library('dl', required: false), dependency('threads')]
if '#define KOKKOS_ENABLE_CUDA' in kokkos_settings
  kokkos_arguments += '--extended-lambda'
  foreach line : kokkos_settings
    foreach family : ['VOLTA', 'TURING', 'AMPERE', 'ADA', 'HOPPER', 'BLACKWELL']
      if line.startswith('#define KOKKOS_ARCH_' + family) and not line.endswith(family)
        kokkos_arguments += '-arch=sm_' + line.split(family)[1]
      endif
    endforeach
  endforeach
  have_kokkos = get_option('kokkos').require(
    have_cuda and meson.get_compiler('cpp').compiles('', args: kokkos_arguments, name: 'C++ for CUDA'),
    error_message: 'this Kokkos has CUDA: it needs the option cuda, and CXX set to tools/kokkos_cxx.sh').allowed()
  if have_kokkos
    kokkos_needs += cc.find_library('cudart', dirs: [fs.parent(kokkos_file), toolkit / 'lib64', toolkit / 'lib'])
    kokkos_needs += kokkos_file.endswith('.so') ? [] : cc.find_library('cuda')
  endif
endif
summary('Kokkos', have_kokkos ? 'yes, with ' + kokkos_file : 'no; see the options kokkos and kokkos_root')
if not have_kokkos
  subdir_done()
endif

kokkos_standard = '17'
foreach standard : ['20', '23']
  if kokkos_settings.contains('#define KOKKOS_ENABLE_CXX' + standard)
    kokkos_standard = standard
  endif
endforeach
kokkos_folder = fs.parent(kokkos_file)
kokkos_is_shared = kokkos_file.endswith('.so')
kokkos_arguments += '-std=c++' + kokkos_standard
if kokkos_headers != '/usr/include'
  kokkos_arguments += ['-isystem', kokkos_headers]
endif
if '#define KOKKOS_ENABLE_OPENMP' in kokkos_settings
  kokkos_needs += dependency('openmp', language: 'cpp')
endif
kokkos = declare_dependency(compile_args: kokkos_arguments,
  dependencies: [cc.find_library(fs.stem(kokkos_file).substring(3), dirs: kokkos_folder), kokkos_needs])

kokkos_physics_tool = executable('sumac-kokkos-physics',
  meson.project_source_root() / 'tools/sumac_kokkos_physics.c', dependencies: physics_tool_parts,
  install: not wheel)
meson.override_find_program('sumac-kokkos-physics', kokkos_physics_tool)

# An application with a static Kokkos links this archive, since the shared library would hold a second Kokkos.
kokkos_objects = static_library('sumac_kokkos_objects', files('../../device/kokkos/shim.cpp'),
  custom_target('builtin_kernels', input: builtin_physics, output: 'builtin_kernels.cpp',
    command: [kokkos_physics_tool, 'sumac_builtin_kernels', '@OUTPUT@', '@INPUT@']),
  cpp_args: '-DSUMAC_VERSION_STRING="@0@"'.format(meson.project_version()),
  include_directories: private_includes,
  dependencies: kokkos,
  override_options: get_option('optimization') == '3' ? ['optimization=2'] : [],
  pic: true,
  install: not wheel and not kokkos_is_shared)

# Visibility does not hide what the templates of Kokkos and of C++'s library instantiate.
kokkos_exports = files('exports.map')
kokkos_link_arguments = ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
                         '-Wl,--exclude-libs=libkokkoscore.a']

# What the output of sumac-kokkos-physics includes, by folder of src/.
portable_headers = {
  'device/kokkos': ['guard.hpp', 'shim.h'],
  'kernels/kokkos': ['job.h', 'kernels.hpp', 'steps.hpp'],
  'kernels/kokkos/tensor': ['layout.h', 'points.hpp', 'sweeps.hpp']}
foreach folder, names : step_headers
  portable_headers += {'kernels' / folder: names}
endforeach
