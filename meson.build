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

# A wheel holds the library and its modules alone. A subproject leaves out the program, the examples and the tests.
wheel = get_option('wheel')
standalone = not wheel and not meson.is_subproject()
library_kind = wheel ? 'shared' : get_option('default_library')
library_folder = wheel ? python.get_install_dir(pure: false) / 'sumac' : get_option('libdir')

# The way between two installed folders, which stays the same when the prefix moves.
relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")']

public_includes = include_directories('include')
private_includes = [public_includes, include_directories('src')]

# Each folder of src/ adds to these.
library_sources = []
library_parts = []
library_dependencies = [dependency('openmp'), dependency('threads'), cc.find_library('m', required: false),
                        cc.find_library('dl', required: false)]

foreach folder : ['core', 'device', 'comm', 'element', 'physics', 'mesh', 'refine', 'partition', 'formats', 'space',
                  'color', 'setup', 'kernels', 'linalg', 'io', 'operator', 'precondition', 'solve']
  subdir('src' / folder)
endforeach

# The tests link this archive, to reach what the shared library hides.
sumac_objects = static_library('sumac_objects', library_sources,
  include_directories: private_includes,
  dependencies: library_dependencies,
  link_whole: library_parts,
  gnu_symbol_visibility: 'hidden',
  pic: true)

# The libraries and the program are declared here, so that they land side by side at the top of the build folder.
installed_targets = [physics_tool]

if library_kind != 'shared'
  # Visibility means nothing in an archive. Once its files are one object, the hidden names can be made local.
  prelinked = custom_target('prelinked', input: sumac_objects, output: 'prelinked.o',
    command: [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@',
              get_option('b_lto') ? cc.get_supported_link_arguments('-flinker-output=nolto-rel') : [],
              '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive'])
  sumac_library = static_library('sumac',
    custom_target('localized', input: prelinked, output: 'sumac.o',
      command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@']),
    dependencies: library_dependencies,
    install: true)
  installed_targets += sumac_library
endif
if library_kind != 'static'
  # A wheel cannot hold the symbolic links of a versioned name.
  sumac_library = shared_library('sumac',
    link_whole: sumac_objects,
    dependencies: library_dependencies,
    install: true, install_dir: library_folder,
    kwargs: wheel ? {} : {'version': meson.project_version()})
  installed_targets += sumac_library
endif
sumac_dep = declare_dependency(link_with: sumac_library, include_directories: public_includes,
  variables: {'bindir': meson.current_build_dir() / 'src/physics'})
meson.override_dependency('sumac', sumac_dep)

# The modules are loaded on demand from beside the library, so that it links neither Kokkos nor MPI.
subdir('src/kernels/kokkos')
kokkos_module = []
if have_kokkos
  kokkos_module = shared_library('sumac_kokkos', link_whole: kokkos_objects, dependencies: kokkos,
    link_args: kokkos_link_arguments, link_depends: kokkos_exports,
    install: true, install_dir: library_folder,
    install_rpath: kokkos_folder.startswith('/usr/lib') ? '' : kokkos_folder)
  sumac_kokkos_dep = declare_dependency(link_with: kokkos_is_shared ? kokkos_module : kokkos_objects,
    include_directories: private_includes, dependencies: [sumac_dep, kokkos])
  meson.override_dependency('sumac-kokkos', sumac_kokkos_dep)
  installed_targets += [kokkos_module, kokkos_physics_tool]
endif

mpi_modules = []
if mpi.found()
  mpi_modules += shared_module('sumac_mpi', mpi_module_sources,
    c_args: metis.found() ? '-DSUMAC_HAVE_METIS' : [],
    include_directories: private_includes,
    dependencies: [mpi, dependency('threads'), cc.find_library('dl', required: false)],
    gnu_symbol_visibility: 'hidden',
    install: true, install_dir: library_folder)
endif
if mpi.found() and metis.found()
  mpi_modules += shared_module('sumac_metis', metis_module_sources,
    include_directories: private_includes,
    dependencies: [metis, cc.find_library('m', required: false)],
    link_args: '-Wl,--exclude-libs,ALL',
    gnu_symbol_visibility: 'hidden',
    install: true, install_dir: library_folder)
endif

if standalone
  subdir('src/cli')
  if mpi.found()
    mpi_modules += shared_module('sumac_launch', launch_module_sources, dependencies: mpi, install: true)
  endif
  sumac_program = executable('sumac', program_sources, dependencies: program_dependencies,
    link_depends: [kokkos_module, mpi_modules],
    build_rpath: '$ORIGIN',
    install: true,
    install_rpath: '$ORIGIN' / run_command(relative_path, get_option('prefix') / get_option('libdir'),
                                           get_option('prefix') / get_option('bindir'), check: true).stdout())
  installed_targets += [sumac_program, mpi_modules]
endif

if not wheel
  subdir('fortran')
  subdir('packaging')
endif
if not meson.is_subproject()
  subdir('python')
endif

if standalone
  subdir('examples')
  cmocka = dependency('cmocka', required: get_option('tests'))
  if cmocka.found()
    subdir('tests')
  endif
endif
