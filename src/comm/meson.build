library_sources += files('agree.c', 'comm.c', 'ghosts.c', 'mail.c')

mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
metis = cc.find_library('metis', has_headers: 'metis.h',
  required: get_option('metis').disable_auto_if(not mpi.found()))

mpi_module_sources = files('module_mpi.c')
if mpi.found()
  add_project_arguments('-DSUMAC_HAVE_MPI', language: 'c')
  library_dependencies += cc.find_library('dl', required: false)
endif
if metis.found()
  mpi_module_sources += files('module_metis.c')
endif

summary('MPI', mpi.found() ? 'yes' : 'no; see the option mpi')
summary('METIS', metis.found() ? 'yes' : 'no; see the option metis')
