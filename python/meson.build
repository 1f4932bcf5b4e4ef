if wheel
  install_subdir('sumac', install_dir: python.get_install_dir(pure: false), exclude_directories: '__pycache__')
endif

# With these, Python finds the package in the source tree and the library in the build folder.
python_environment = {'PYTHONPATH': meson.current_source_dir(), 'SUMAC_LIBRARY': sumac_library.full_path()}
