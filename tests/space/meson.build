space_helpers = declare_dependency(
  link_with: static_library('space_helpers', 'fields.c', 'meshes.c', dependencies: test_support))

foreach name : ['numbering', 'hanging', 'periodic', 'host_numbering', 'constraints', 'transfer']
  host_tests += {'name': name, 'sources': files('test_' + name + '.c'), 'dependencies': space_helpers}
endforeach
backend_tests += {'name': 'fixed_entries', 'sources': files('test_fixed_entries.c'), 'dependencies': space_helpers}
