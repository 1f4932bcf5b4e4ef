host_tests += {'name': 'kokkos_absent', 'sources': files('test_absent.c')}
if not have_kokkos
  test('kokkos', python, args: ['-c', 'print("skipped: this build has no Kokkos"); exit(77)'], suite: 'kokkos')
  subdir_done()
endif

kokkos_tests += {'name': 'kokkos_portable', 'sources': files('test_portable.c'), 'dependencies': operator_helpers}
test('kokkos_host',
  executable('test_kokkos_host', 'test_host.cpp',
    link_with: kokkos_is_shared ? kokkos_module : kokkos_objects,
    dependencies: [test_support, operator_helpers, kokkos],
    override_options: 'optimization=0'),
  suite: 'kokkos', timeout: 600, kwargs: suites['kokkos'])
