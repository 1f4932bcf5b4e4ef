host_tests += {'name': 'physics_language', 'sources': files('test_language.c')}
host_tests += {'name': 'physics_compile', 'sources': files('test_compile.c')}
host_tests += {'name': 'plan', 'sources': files('test_plan.c')}
host_tests += {'name': 'cpu_dense', 'sources': files('test_cpu_dense.c'), 'dependencies': operator_helpers}
backend_tests += {'name': 'tensor', 'sources': files('test_tensor.c'), 'dependencies': operator_helpers}
backend_tests += {'name': 'kernel_table', 'sources': files('test_table.c'), 'dependencies': operator_helpers}
cuda_tests += {'name': 'sums', 'sources': files('test_sums.c'), 'dependencies': operator_helpers}
cuda_tests += {'name': 'patches', 'sources': files('test_patches.c'), 'dependencies': operator_helpers}
