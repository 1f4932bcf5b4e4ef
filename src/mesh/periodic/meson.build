library_sources += files('balance.c', 'file.c', 'fit.c', 'gmsh.c', 'links.c', 'match.c', 'pairs.c', 'rigid.c',
  'seam.c', 'table.c')
