# Each example checks its own result, so it is also a test.
libm = cc.find_library('m', required: false)
examples = {
  'adaptive_corner': [],
}

foreach name, dependencies : examples
  test('example_' + name, executable(name, name + '.c', dependencies: [sumac_dep, libm, dependencies]),
    suite: 'cpu', timeout: 600)
endforeach
