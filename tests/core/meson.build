host_tests += {'name': 'core', 'sources': files('test_core.c')}
host_tests += {'name': 'core_threads', 'sources': files('test_threads.c')}
host_tests += {'name': 'core_host_threads', 'sources': files('test_host_threads.c')}
