library_sources += files(
  'basis_1d.c',
  'tensor/modes.c',
)
