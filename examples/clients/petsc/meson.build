project('sumac_with_petsc', 'c', default_options: ['c_std=c11', 'warning_level=2'])

executable('petsc_client', 'client.c', 'reference.c',
  dependencies: [dependency('sumac'), dependency('PETSc', version: '>=3.18'), dependency('mpi', language: 'c'),
                 meson.get_compiler('c').find_library('m')])
