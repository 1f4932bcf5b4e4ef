# Each folder adds {'name': ..., 'sources': ...} to one of these lists, with 'dependencies' if it needs more.
host_tests = []     # suite cpu
backend_tests = []  # suites cpu, emulator and gpu; they open the back end with test_device_open()
cuda_tests = []     # the same, but for the suite cpu
emulator_tests = [] # suite emulator alone
nvrtc_tests = []    # suite nvrtc; they compile for a GPU that is not there, with test_nvrtc_open()
kokkos_tests = []   # suite kokkos, which also has the back end tests of devices, vectors and operators
# Folders of pytest files, in the suite cpu: {'name': ..., 'folder': ...}, with 'env' and 'depends' if they need more.
pytest_folders = []

test_includes = [private_includes, include_directories('.')]
# cmocka hands every test a state that few need.
test_arguments = ['-Wno-unused-parameter', '-DTEST_SOURCE_DIR="@0@"'.format(meson.project_source_root())]

# For each suite that this build can run, its environment and what must be built first.
# A test that asks for threads gets them, however busy the machine is.
cache_environment = {'SUMAC_CACHE_DIR': meson.current_build_dir() / 'kernel-cache', 'OMP_DYNAMIC': 'false'}
suites = {'cpu': {'env': cache_environment + {'SUMAC_TEST_BACKEND': 'cpu'}, 'depends': []}}
if have_cuda
  cuda_environment = cache_environment + {'SUMAC_TEST_BACKEND': 'cuda', 'SUMAC_TEST_SKIP_WITHOUT_GPU': '1'}
  # One test reads how much of the card's memory is free, so no other may run beside it. Meson waits for all
  # running tests before it starts such a one, so they come last.
  suites += {'gpu': {'env': cuda_environment, 'depends': [], 'is_parallel': false, 'priority': -1}}
  # docs/development.md gives the reason for each option.
  sanitizer = ['compute-sanitizer', '--error-exitcode', '1']
  add_test_setup('memcheck', timeout_multiplier: 10, exe_wrapper: sanitizer + ['--report-api-errors', 'no'])
  add_test_setup('racecheck', timeout_multiplier: 10,
    exe_wrapper: sanitizer + ['--tool', 'racecheck', '--kernel-name-exclude', 'kns=cusparse'],
    env: {'SUMAC_TEST_IN_TURNS': '1', 'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0'})
  emulator_compiler = find_program('g++', 'clang++', 'c++', required: false)
  if emulator_compiler.found()
    subdir('emulator')
    suites += {
      'emulator': {'env': cache_environment + emulator_environment + {'SUMAC_TEST_BACKEND': 'cuda'},
                   'depends': emulator},
      'nvrtc': {'env': cuda_environment + nvrtc_environment, 'depends': emulator}}
  else
    warning('There is no C++ compiler, so the suites emulator and nvrtc are left out')
  endif
endif
if have_kokkos
  suites += {'kokkos': {'env': cache_environment + {'SUMAC_TEST_BACKEND': 'kokkos:portable',
                                                    'SUMAC_KOKKOS_LIBRARY': kokkos_module.full_path()},
                        'depends': kokkos_module}}
endif
summary('Test suites', ', '.join(suites.keys()))

foreach folder : ['support', 'core', 'element', 'device', 'mesh', 'formats', 'space', 'color', 'setup', 'linalg', 'operator',
                  'kernels', 'solve', 'kokkos', 'cli', 'ranks', 'guards', 'install', 'clients', 'python', 'docs']
  subdir(folder)
endforeach

foreach group : [[host_tests, ['cpu']],
                 [backend_tests, ['cpu', 'emulator', 'gpu']],
                 [have_cuda ? cuda_tests : [], ['emulator', 'gpu']],
                 [kokkos_tests, ['kokkos']],
                 [emulator_tests, ['emulator']],
                 [have_cuda ? nvrtc_tests : [], ['nvrtc']]]
  foreach entry : group[0]
    program = executable('test_' + entry['name'], entry['sources'],
      dependencies: [test_support, entry.get('dependencies', [])])
    on_kokkos = group[1].contains('cpu') and group[1].contains('gpu') and (
      entry['name'] in ['device', 'vector', 'kernel_table'] or entry['name'].startswith('operator_'))
    foreach suite : group[1] + (on_kokkos ? ['kokkos'] : [])
      if suite in suites
        test(entry['name'], program, suite: suite, timeout: 600, kwargs: suites[suite])
      endif
    endforeach
  endforeach
endforeach

# ./dev test installs pytest, and what the tests import, into .venv.
pytest = find_program(meson.project_source_root() / '.venv/bin/pytest', required: false)
foreach entry : pytest_folders
  if pytest.found()
    test(entry['name'], pytest,
      args: ['-q', '-rs', '-p', 'no:cacheprovider', entry['folder']],
      env: cache_environment + {'SUMAC_PROGRAM': sumac_program.full_path()} + entry.get('env', {}),
      depends: [sumac_program, entry.get('depends', [])],
      suite: 'cpu', timeout: 600, priority: 1) # the longest, which would leave a core idle at the end
  else
    test(entry['name'], python, args: ['-c', 'print("skipped: there is no .venv; run ./dev test"); exit(77)'],
      suite: 'cpu')
  endif
endforeach
