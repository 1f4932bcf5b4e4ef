# The installed library, and its recorded ABI.
pytest_folders += {'name': 'install', 'folder': meson.current_source_dir(), 'depends': installed_targets}
