library_sources += files('integers.c', 'key_table.c', 'lock.c', 'memory.c', 'module.c', 'options.c', 'partial_files.c',
                         'scheduler.c', 'status.c', 'team_size.c', 'text.c', 'threads.c')
