host_tests += {'name': 'color', 'sources': files('test_color.c'), 'dependencies': space_helpers}
