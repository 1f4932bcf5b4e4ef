# Bad arguments, failing allocations, threads and processes side by side.
guards_job = declare_dependency(link_with: static_library('guards_job', 'job.c', dependencies: test_support))
guards_calls = declare_dependency(
  link_whole: static_library('guards_calls', 'allocations.c', 'calls_linalg.c', 'calls_mesh.c', 'calls_operator.c',
    'calls_shapes.c', 'objects.c', 'one_rank.c', 'shortage.c', 'trial.c',
    dependencies: test_support,
    override_options: 'optimization=0'),
  link_args: '-Wl,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=free')

host_tests += {'name': 'guards_structs', 'sources': files('test_structs.c'), 'dependencies': guards_calls}
backend_tests += [
  {'name': 'guards_arguments', 'sources': files('test_arguments.c'), 'dependencies': guards_calls},
  {'name': 'guards_memory', 'sources': files('test_memory.c'), 'dependencies': [guards_calls, guards_job]},
  {'name': 'guards_threads', 'sources': files('test_threads.c'), 'dependencies': guards_job},
  {'name': 'guards_processes', 'sources': files('test_processes.c')}]

guards_readers = executable('test_guards_readers', 'readers.c', dependencies: [test_support, guards_calls])
pytest_folders += {'name': 'guards', 'folder': meson.current_source_dir(), 'depends': guards_readers,
                   'env': {'SUMAC_TEST_READERS': guards_readers.full_path()}}
