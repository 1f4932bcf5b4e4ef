host_tests += {'name': 'basis', 'sources': files('test_basis.c')}
host_tests += {'name': 'element', 'sources': files('test_element.c')}
host_tests += {'name': 'cells', 'sources': files('test_cells.c')}
