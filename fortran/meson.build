# The module is installed as source, since a .mod file belongs to one compiler. Writing it needs none.
fortran_module = custom_target('fortran_module',
  input: ['../include/sumac/sumac.h', 'sumac.f90.in'], output: 'sumac.f90', depfile: 'sumac.f90.d',
  command: [python, '-B', files('../tools/fortran_module.py'), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
  depend_files: '../tools/headers.py',
  install: true, install_dir: get_option('includedir') / 'sumac')
installed_targets += fortran_module
