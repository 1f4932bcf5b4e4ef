pytest_folders += {'name': 'cli', 'folder': meson.current_source_dir()}

conformance = [files('conformance.py'), sumac_program]
foreach backend : have_kokkos ? ['cpu', 'kokkos', 'kokkos:portable'] : ['cpu']
  suite = backend.split(':')[0]
  test('conformance_' + backend.underscorify(), python, args: [conformance, backend], suite: suite, timeout: 600,
    kwargs: suites[suite])
endforeach
if mpirun.found() and metis.found()
  test('conformance_ranks', python, args: [conformance, 'cpu', mpirun.full_path(), '-n', '3'],
    env: cache_environment + mpirun_environment, depends: mpi_modules, suite: 'cpu', timeout: 600, is_parallel: false,
    priority: -1)
endif
