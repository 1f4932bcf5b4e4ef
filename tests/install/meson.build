# The installed library, and its recorded ABI. A variable is set only if the build has what it names.
install_environment = mpirun_environment
install_needs = installed_targets
if mpirun.found() and metis.found()
  install_environment += {'TEST_MPIRUN': mpirun.full_path()}
endif
if have_cuda
  install_environment += {'TEST_TOOLKIT': toolkit}
endif
if 'nvrtc' in suites
  install_environment += {'TEST_EMULATOR': emulator.full_path()}
  install_needs += emulator
endif
if have_kokkos
  install_environment += {'TEST_KOKKOS_FLAGS': ' '.join(kokkos_arguments), 'TEST_KOKKOS_LIBRARY': kokkos_file}
endif
cuda_tests += {'name': 'captured_apply', 'sources': files('test_captured_apply.c')}
pytest_folders += {'name': 'install', 'folder': meson.current_source_dir(), 'env': install_environment,
                   'depends': install_needs}
