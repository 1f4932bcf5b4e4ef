library_sources += files('fingerprint.c', 'matrix_text.c', 'vector_load.c', 'vector_save.c', 'vector_stream.c')
library_sources += files('sampling.c', 'solution.c')
library_sources += files('file_order.c', 'grid_pieces.c')
