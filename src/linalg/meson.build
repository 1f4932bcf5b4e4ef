library_sources += files('vector.c')
