foreach name : ['assemble', 'ill_posed', 'krylov', 'multigrid', 'newton']
  backend_tests += {'name': 'solve_' + name, 'sources': files('test_@0@.c'.format(name), 'problems.c'),
                    'dependencies': operator_helpers}
endforeach
nvrtc_tests += {'name': 'solve_nvrtc', 'sources': files('test_nvrtc.c')}
