pytest_folders += {'name': 'cli', 'folder': meson.current_source_dir()}
