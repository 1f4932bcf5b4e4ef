host_tests += {'name': 'basis', 'sources': files('test_basis.c')}
host_tests += {'name': 'element', 'sources': files('test_element.c')}
host_tests += {'name': 'cells', 'sources': files('test_cells.c')}

# The search fails unless it ends with a rule that is exact, positive and inside.
test('quadrature_rules', executable('quadrature_rules', files('../../tools/quadrature_rules.c'),
  dependencies: meson.get_compiler('c').find_library('m')), args: ['3', '7', '500'], suite: 'cpu')
