foreach name : ['vector', 'fused', 'copy', 'matrix', 'scipy', 'vector_file']
  backend_tests += {'name': name, 'sources': files('test_@0@.c'.format(name), 'vectors.c')}
endforeach
nvrtc_tests += {'name': 'linalg_compiles', 'sources': files('test_compiles.c')}
