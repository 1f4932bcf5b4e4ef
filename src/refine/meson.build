library_sources += files('balance.c', 'inherit.c', 'rebuild.c')
