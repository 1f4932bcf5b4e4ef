library_sources += files('adapt.c', 'extract.c', 'from_arrays.c', 'ghost_layer.c', 'graph.c', 'partition.c',
  'periodic.c', 'send.c')
