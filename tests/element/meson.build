host_tests += {'name': 'basis', 'sources': files('test_basis.c')}
