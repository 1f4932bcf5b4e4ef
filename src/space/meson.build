library_sources += files('cell_values.c', 'coarser.c', 'constraints.c', 'curve.c', 'host_numbering.c', 'map.c', 'numbering.c',
  'parity.c', 'periodic.c', 'positions.c', 'slots.c', 'space.c', 'transfer.c')
library_sources += files('ghosts.c', 'owners.c', 'transfer_parts.c')
library_sources += files('plain_map.c')
library_sources += files('host/corners.c', 'host/nodes.c', 'host/periodic.c', 'host/topology.c')
