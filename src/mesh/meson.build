library_sources += files(
  'arrays.c', 'box.c', 'build.c', 'cell.c', 'digits.c', 'face_tags.c', 'measure.c', 'mesh.c', 'node_order.c',
  'node_chords.c', 'node_sets.c', 'node_tags.c', 'orient.c', 'origins.c', 'point_tree.c', 'side.c', 'split.c', 'subset.c',
  'tag_queries.c', 'tag_text.c', 'tags.c', 'tensor/bernstein.c', 'tensor/hanging.c', 'tensor/leaves.c',
  'tensor/node_places.c', 'topology.c', 'vertex_cells.c',
)
subdir('bodies')
subdir('periodic')
