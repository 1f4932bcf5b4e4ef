library_sources += files('memory.c', 'module.c', 'options.c', 'status.c', 'text.c')
