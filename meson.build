project('sumac', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
python = import('python').find_installation()

add_project_arguments('-D_GNU_SOURCE', '-DSUMAC_VERSION_STRING="@0@"'.format(meson.project_version()),
  language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c')

embed = [python, files('tools/embed.py')]

public_includes = include_directories('include')
private_includes = [public_includes, include_directories('src')]

# Each folder of src/ adds to these.
library_sources = []
library_parts = []
library_dependencies = [dependency('openmp'), dependency('threads'), cc.find_library('m', required: false)]

foreach folder : ['core', 'device', 'comm', 'basis', 'mesh', 'space', 'color', 'setup', 'kernels', 'linalg', 'io',
                  'operator', 'solve']
  subdir('src' / folder)
endforeach

# The tests link this archive, to reach what the shared library hides.
sumac_objects = static_library('sumac_objects', library_sources,
  include_directories: private_includes,
  dependencies: library_dependencies,
  link_whole: library_parts,
  gnu_symbol_visibility: 'hidden',
  pic: true)
sumac_library = library('sumac',
  link_whole: sumac_objects,
  dependencies: library_dependencies,
  version: meson.project_version())
sumac_dep = declare_dependency(link_with: sumac_library, include_directories: public_includes)

subdir('src/kernels/kokkos')
# Declared here, so that it lands beside the library, which looks for it there.
kokkos_module = []
if have_kokkos
  kokkos_module = shared_library('sumac_kokkos', link_whole: kokkos_objects, dependencies: kokkos)
  sumac_kokkos_dep = declare_dependency(link_with: kokkos_is_shared ? kokkos_module : kokkos_objects,
    include_directories: private_includes, dependencies: [sumac_dep, kokkos])
endif

subdir('src/cli')

# Loaded on demand from beside the library and the program, so that neither links MPI.
mpi_modules = []
if mpi.found()
  mpi_modules += shared_module('sumac_mpi', mpi_module_sources,
    c_args: metis.found() ? '-DSUMAC_HAVE_METIS' : [],
    include_directories: private_includes,
    dependencies: [mpi, metis],
    gnu_symbol_visibility: 'hidden')
  mpi_modules += shared_module('sumac_launch', launch_module_sources, dependencies: mpi)
endif

# Declared here, so that it lands at the top of the build folder.
sumac_program = executable('sumac', program_sources, dependencies: program_dependencies,
  link_depends: [kokkos_module, mpi_modules])

subdir('python')
subdir('examples')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
