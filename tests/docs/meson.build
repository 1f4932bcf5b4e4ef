# The manual against the code.
pytest_folders += {'name': 'docs', 'folder': meson.current_source_dir(), 'depends': poisson_example,
                   'env': {'SUMAC_POISSON': poisson_example.full_path()}}
