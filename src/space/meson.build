library_sources += files(
  'bisection.c', 'cell_order.c', 'cell_values.c', 'constraints.c', 'ghosts.c', 'interpolation.c', 'map.c',
  'numbering.c', 'owners.c', 'periodic.c', 'positions.c', 'space.c', 'wall_layers.c',
  'tensor/curve.c', 'tensor/hanging.c', 'tensor/parity.c',
  'tensor/application/corners.c', 'tensor/application/nodes.c', 'tensor/application/numbering.c',
  'tensor/application/periodic.c', 'tensor/application/topology.c')
