library_sources += files('bodies.c', 'chords.c', 'coincident.c', 'contact.c', 'diagonals.c', 'face_tree.c', 'merge.c',
  'overlap.c', 'probe.c', 'skins.c')
