library_sources += files('array.c', 'device.c', 'host.c', 'cuda/absent.c')
