# Real FEM codes, built against the installed library, and the calls that exist for them.
host_tests += {'name': 'plain_map', 'sources': files('test_plain_map.c'), 'dependencies': space_helpers}

pytest_folders += {'name': 'clients', 'folder': meson.current_source_dir(), 'depends': installed_targets,
                   'env': mpirun_environment}
