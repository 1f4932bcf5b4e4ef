backend_tests += {'name': 'device', 'sources': files('test_device.c')}
host_tests += {'name': 'no_gpu', 'sources': files('test_no_gpu.c')}
cuda_tests += {'name': 'launch', 'sources': files('test_launch.c')}
cuda_tests += {'name': 'cache', 'sources': files('test_cache.c')}
nvrtc_tests += {'name': 'compiler', 'sources': files('test_compiler.c')}
cuda_tests += {'name': 'targets', 'sources': files('test_targets.c')}
cuda_tests += {'name': 'capture', 'sources': files('test_capture.c')}
