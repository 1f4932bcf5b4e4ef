library_sources += files('adapt.c', 'arrays.c', 'balance.c', 'bernstein.c', 'box.c', 'build.c', 'cell.c', 'contact.c', 'digits.c',
  'hanging.c', 'inherit.c', 'leaves.c', 'measure.c', 'mesh.c', 'orient.c', 'point_tree.c', 'rebuild.c',
  'relate.c', 'tag_queries.c', 'tags.c', 'topology.c')
library_sources += files('parts/adapt.c', 'parts/extract.c', 'parts/from_host.c', 'parts/graph.c', 'parts/partition.c',
  'parts/send.c', 'parts/wide.c')
library_sources += files('face_tags.c', 'node_sets.c', 'node_tags.c', 'tag_text.c')

subdir('bodies')
subdir('periodic')
subdir('formats')
