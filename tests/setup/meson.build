host_tests += {'name': 'schedule', 'sources': files('test_schedule.c'), 'dependencies': space_helpers}
host_tests += {'name': 'geometry', 'sources': files('test_geometry.c'), 'dependencies': space_helpers}
host_tests += {'name': 'cell_data', 'sources': files('test_cell_data.c'), 'dependencies': space_helpers}
