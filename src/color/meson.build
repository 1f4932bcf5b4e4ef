library_sources += files('color.c')
