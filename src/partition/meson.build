library_sources += files(
  'adapt.c',
  'extract.c',
  'from_host.c',
  'ghost_layer.c',
  'graph.c',
  'partition.c',
  'periodic_balance.c',
  'send.c',
)
