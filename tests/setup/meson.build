host_tests += {'name': 'schedule', 'sources': files('test_schedule.c'), 'dependencies': space_helpers}
