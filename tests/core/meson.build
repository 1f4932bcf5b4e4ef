host_tests += {'name': 'core', 'sources': files('test_core.c')}
