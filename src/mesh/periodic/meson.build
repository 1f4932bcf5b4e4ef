library_sources += files('../periodic.c')
