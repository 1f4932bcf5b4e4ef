library_sources += files('arrays.c', 'bernstein.c', 'box.c', 'build.c', 'cell.c', 'measure.c', 'mesh.c', 'orient.c',
  'tags.c', 'topology.c')

subdir('formats')
