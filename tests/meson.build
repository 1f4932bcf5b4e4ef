# Each folder adds {'name': ..., 'sources': ...} to one of these lists, with 'dependencies' if it needs more.
host_tests = []    # run once
backend_tests = [] # run on every back end; they open it with test_device_open()

test_includes = [private_includes, include_directories('.')]
# cmocka hands every test a state that few need.
test_arguments = ['-Wno-unused-parameter', '-DTEST_SOURCE_DIR="@0@"'.format(meson.project_source_root())]

foreach folder : ['support', 'core', 'basis', 'device', 'mesh', 'formats', 'space', 'color', 'linalg', 'kernels',
                  'operator', 'cli']
  subdir(folder)
endforeach

foreach entry : host_tests + backend_tests
  program = executable('test_' + entry['name'], entry['sources'],
    dependencies: [test_support, entry.get('dependencies', [])])
  test(entry['name'], program, suite: 'cpu', timeout: 600)
endforeach
