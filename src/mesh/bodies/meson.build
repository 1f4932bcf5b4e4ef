library_sources += files('bodies.c', 'coincident.c', 'face_tree.c', 'merge.c', 'overlap.c', 'probe.c', 'skins.c')
