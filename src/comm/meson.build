library_sources += files('agree.c', 'comm.c', 'ghosts.c', 'mail.c')

mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
metis = cc.find_library('metis', has_headers: 'metis.h',
  required: get_option('metis').disable_auto_if(not mpi.found()))

mpi_module_sources = files('module_mpi.c')
metis_module_sources = files('module_metis.c')
if mpi.found()
  add_project_arguments('-DSUMAC_HAVE_MPI', language: 'c')
endif
if metis.found()
  mpi_module_sources += files('module_partition.c', '../core/module.c')
endif

summary('MPI', mpi.found() ? 'yes' : 'no; see the option mpi')
summary('METIS', metis.found() ? 'yes' : 'no; see the option metis')

# For tests and examples, which must run as root and on fewer cores than ranks. Open MPI leaks.
mpirun = find_program('mpirun', required: get_option('mpi').disable_auto_if(not mpi.found()))
mpirun_environment = {
  'OMPI_ALLOW_RUN_AS_ROOT': '1', 'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1', 'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'OMPI_MCA_mpi_yield_when_idle': '1', 'OMPI_MCA_hwloc_base_binding_policy': 'none', 'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_btl': 'self,vader', 'OMP_NUM_THREADS': '1', 'LSAN_OPTIONS': 'detect_leaks=0'}
