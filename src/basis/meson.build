library_sources += files('basis.c', 'modes.c')
