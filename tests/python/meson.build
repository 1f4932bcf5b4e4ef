if get_option('b_sanitize') != 'none' or library_kind == 'static'
  test('python', python, suite: 'cpu',
    args: ['-c', 'print("skipped: Python can load neither a static library nor a sanitized one"); exit(77)'])
  subdir_done()
endif

with_ranks = mpirun.found() and metis.found() ? mpirun_environment + {'SUMAC_MPIRUN': mpirun.full_path()} : {}
pytest_folders += {'name': 'python', 'folder': meson.current_source_dir(), 'depends': [sumac_library, mpi_modules],
                   'env': python_environment + with_ranks + {'PYTEST_ADDOPTS': '-k "not test_emulated"'}}

# A process has one CUDA driver, and PyTorch's tests need the real one.
if 'emulator' in suites
  pytest_folders += {'name': 'python_emulated', 'folder': meson.current_source_dir() / 'test_emulated.py',
                     'depends': [sumac_library, emulator], 'env': python_environment + emulator_environment}
endif
