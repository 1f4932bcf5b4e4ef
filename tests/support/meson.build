test_support_library = static_library('test_support', 'support.c', 'devices.c', 'files.c',
  include_directories: test_includes,
  c_args: test_arguments,
  dependencies: [cmocka, library_dependencies])
test_support = declare_dependency(
  link_with: [test_support_library, sumac_objects],
  include_directories: test_includes,
  compile_args: test_arguments,
  dependencies: [cmocka, library_dependencies])
