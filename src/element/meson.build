library_sources += files(
  'basis_1d.c', 'dense.c', 'element.c', 'lagrange.c', 'quadrature.c', 'reference_cell.c', 'simplex.c',
  'orbits.c', 'prism.c', 'pyramid.c', 'tetrahedron.c', 'triangle.c',
  'tensor/grid.c', 'tensor/hexahedron.c', 'tensor/modes.c', 'tensor/quadrilateral.c', 'tensor/segment.c',
)
