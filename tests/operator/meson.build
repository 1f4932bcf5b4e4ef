operator_helpers = declare_dependency(link_with: static_library('operator_helpers',
  'compare.c', 'fixture.c', 'grids.c', 'harness.c', 'reference_basis.c', 'reference_element.c', 'reference_form.c',
  'reference_space.c', 'shapes.c', 'unstructured.c',
  dependencies: test_support))

foreach name : ['applications', 'apply', 'differences', 'faces', 'fields', 'hanging', 'physics', 'promises', 'refusals',
                'shapes', 'shortcuts', 'sizes', 'units']
  backend_tests += {'name': 'operator_' + name, 'sources': files('test_@0@.c'.format(name)),
                    'dependencies': operator_helpers}
endforeach
nvrtc_tests += {'name': 'operator_nvrtc', 'sources': files('test_nvrtc.c'), 'dependencies': operator_helpers}
host_tests += {'name': 'convergence', 'sources': files('test_convergence.c'), 'dependencies': operator_helpers}
