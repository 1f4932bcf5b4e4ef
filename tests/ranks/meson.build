if not (mpirun.found() and metis.found())
  test('ranks', python, args: ['-c', 'print("skipped: there is no MPI with METIS"); exit(77)'], suite: 'cpu')
  subdir_done()
endif

test_ranks = executable('test_ranks', 'main.c', 'twins.c', 'test_failures.c', 'test_files.c', 'test_meshes.c',
  'test_operators.c', 'test_solvers.c', '../space/lattices.c',
  dependencies: [test_support, mpi],
  link_args: '-Wl,--wrap=memory_allocate,--wrap=memory_reserve',
  build_rpath: '$ORIGIN/../..')

# Ranks wait for each other all the time, so beside other tests they would crawl.
foreach run : [['cpu', 2], ['cpu', 4], ['cpu', 7], ['emulator', 2], ['gpu', 2]]
  if run[0] in suites
    test('ranks_@0@'.format(run[1]), mpirun,
      args: ['-n', run[1].to_string(), test_ranks],
      env: suites[run[0]]['env'] + mpirun_environment + {'SUMAC_MPI_MODULE': mpi_modules[0].full_path()},
      depends: [suites[run[0]]['depends'], mpi_modules],
      suite: run[0], timeout: 900, is_parallel: false, priority: -1)
  endif
endforeach

ranks_host = executable('test_ranks_host', 'host.c', dependencies: [sumac_dep, mpi, dependency('threads')])
pytest_folders += {'name': 'ranks_program', 'folder': meson.current_source_dir(), 'depends': ranks_host,
                   'env': mpirun_environment + {'SUMAC_MPIRUN': mpirun.full_path()}}
