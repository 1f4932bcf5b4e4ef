library_sources += files('cell_data.c', 'domain.c', 'fill_geometry.c', 'fill_map.c', 'geometry.c', 'schedule.c',
  'setup.c', 'vector_layout.c')
