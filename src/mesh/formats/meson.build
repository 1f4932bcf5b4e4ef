# Debian calls the build without MPI hdf5-serial, and may point plain hdf5 at one with MPI.
hdf5 = dependency('hdf5-serial', version: '>=1.10.5', include_type: 'system', required: false)
if not hdf5.found()
  hdf5 = dependency('hdf5', version: '>=1.10.5', include_type: 'system')
endif
# From 2.4 on, expat bounds the expansion of entities, also inside attributes.
library_dependencies += [hdf5, dependency('expat', version: '>=2.4')]

library_sources += files(
  'elements.c', 'hdf.c', 'hdf_read.c', 'input.c', 'key_table.c', 'names.c', 'node_order.c', 'numbers.c',
  'points.c', 'read.c', 'tag_arrays.c', 'to_mesh.c', 'xdmf.c', 'xdmf_grid.c', 'xdmf_item.c',
  'xdmf_topology.c', 'xml.c', 'xml_select.c')
