# A locale with a decimal comma, compiled here since few machines have one installed.
locale_folder = meson.current_build_dir() / 'locales'
locale = custom_target('locales',
  output: 'locales',
  command: ['sh', '-c', 'mkdir -p "$0"; localedef -i de_DE -f ISO-8859-1 "$0/de_DE.ISO-8859-1" || true', '@OUTPUT@'])
test('formats_api', executable('test_formats_api', 'test_api.c', dependencies: test_support),
  env: {'TEST_LOCALES': locale_folder},
  depends: locale,
  suite: 'cpu',
  timeout: 600)

pytest_folders += {'name': 'formats', 'folder': meson.current_source_dir()}

# Every build compiles the fuzz targets, and fuzz/run.py links them with clang's libFuzzer.
if cc.get_id() == 'clang'
  fuzzed_library = static_library('fuzzed', sources_up_to_formats,
    include_directories: private_includes,
    dependencies: library_dependencies,
    build_by_default: false)
endif
foreach name : ['exodus', 'gmsh', 'hdf', 'xdmf']
  objects = static_library('fuzz_objects_' + name, 'fuzz' / name + '.c', 'fuzz/fuzz.c',
    include_directories: private_includes,
    dependencies: library_dependencies)
  if cc.get_id() == 'clang'
    executable('fuzz_' + name,
      link_whole: objects,
      link_with: fuzzed_library,
      link_args: '-fsanitize=fuzzer',
      dependencies: library_dependencies,
      build_by_default: false)
  endif
endforeach
