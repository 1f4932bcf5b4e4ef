library_sources += files('fixed_entries.c')
