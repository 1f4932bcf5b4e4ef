library_sources += files('fit.c', 'links.c', 'match.c', 'pairs.c', 'rigid.c', 'seam.c', 'table.c',
  'tensor/hanging_seam.c')
