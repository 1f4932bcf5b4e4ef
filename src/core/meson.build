library_sources += files('integers.c', 'memory.c', 'module.c', 'options.c', 'status.c', 'text.c')
