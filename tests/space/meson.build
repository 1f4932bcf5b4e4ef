space_helpers = declare_dependency(
  link_with: static_library('space_helpers', 'fields.c', 'meshes.c', 'lattices.c', dependencies: test_support))

foreach name : ['numbering', 'hanging', 'constraints', 'interpolation', 'periodic_seam', 'saved_vectors', 'shapes']
  host_tests += {'name': name, 'sources': files('test_' + name + '.c'), 'dependencies': space_helpers}
endforeach
foreach name : ['fixed_entries', 'application_numbering', 'periodic']
  backend_tests += {'name': name, 'sources': files('test_' + name + '.c'), 'dependencies': space_helpers}
endforeach
host_tests += {'name': 'application_maps', 'sources': files('test_application_maps.c'), 'dependencies': space_helpers}
