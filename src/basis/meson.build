library_sources += files('basis.c')
