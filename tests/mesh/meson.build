mesh_samples = declare_dependency(link_with: static_library('mesh_samples',
  files('hanging_check.c', 'samples.c', '../space/meshes.c'), dependencies: test_support))

foreach subject : ['build', 'triangles', 'solids', 'bodies', 'adapt', 'refine', 'leaves', 'periodic']
  host_tests += {'name': 'mesh_' + subject, 'sources': files('test_@0@.c'.format(subject)),
                 'dependencies': mesh_samples}
endforeach
