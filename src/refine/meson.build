library_sources += files('inherit.c', 'tensor/balance.c', 'tensor/rebuild.c')
