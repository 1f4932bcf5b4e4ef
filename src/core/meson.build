library_sources += files('memory.c', 'options.c', 'status.c', 'text.c')
