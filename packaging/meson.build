# What is installed beside the binaries: headers, the licence, and the files for pkg-config and CMake.
install_subdir('../include/sumac', install_dir: get_option('includedir'))
install_data('../LICENSE', install_dir: get_option('datadir') / 'doc/sumac')
foreach folder, names : have_kokkos ? portable_headers : {}
  foreach name : names
    install_headers('../src' / folder / name, subdir: 'sumac/internal' / folder)
  endforeach
endforeach

package = {'version': meson.project_version(), 'kind': library_kind, 'kokkos_library': '', 'kokkos_file': ''}
if have_kokkos
  package += {'kokkos_library': kokkos_is_shared ? 'sumac_kokkos' : 'sumac_kokkos_objects',
              'kokkos_file': kokkos_is_shared ? 'libsumac_kokkos.so' : 'libsumac_kokkos_objects.a'}
endif

# The files find everything from their own place, so the prefix can move.
foreach name, folder : {'prefix': '.', 'bindir': get_option('bindir'), 'includedir': get_option('includedir')}
  package += {name: run_command(relative_path, get_option('prefix') / folder,
                                get_option('prefix') / get_option('libdir'), check: true).stdout()}
endforeach

# What the archive needs. The run path lets it find the modules.
static_packages = 'libxml-2.0 libxxhash'
static_flags = '-fopenmp -pthread -ldl -lm'
if hdf5.type_name() == 'pkgconfig'
  static_packages += hdf5.name() == 'hdf5-serial' ? ' hdf5-serial' : ' hdf5'
else
  static_flags += ' -lhdf5'
endif
package += {'static_packages': static_packages, 'static_flags': static_flags}
static_flags += ' -Wl,-rpath,${libdir}'
package += {
  'requires': library_kind == 'static' ? static_packages : '',
  'libs': library_kind == 'static' ? static_flags : '',
  'private_requires': library_kind == 'both' ? static_packages : '',
  'private_libs': library_kind == 'both' ? static_flags : ''}

foreach name : have_kokkos ? ['sumac.pc', 'sumac-kokkos.pc'] : ['sumac.pc']
  configure_file(input: name + '.in', output: name, configuration: package,
    install_dir: get_option('libdir') / 'pkgconfig')
endforeach

cmake_folder = get_option('libdir') / 'cmake/sumac'
foreach name : ['sumac-config.cmake', 'sumac-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: package, install_dir: cmake_folder)
endforeach
install_data('sumac-physics.cmake', install_dir: cmake_folder)
