library_sources += files(
  'bisection.c', 'cell_order.c', 'cell_values.c', 'constraints.c', 'ghosts.c', 'map.c', 'numbering.c',
  'owners.c', 'periodic.c', 'positions.c', 'space.c',
  'tensor/curve.c', 'tensor/hanging.c', 'interpolation.c', 'tensor/parity.c',
  'tensor/application/corners.c', 'tensor/application/nodes.c', 'tensor/application/numbering.c',
  'tensor/application/periodic.c', 'tensor/application/topology.c')
