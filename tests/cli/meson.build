# ./dev test installs pytest into .venv.
pytest = find_program(meson.project_source_root() / '.venv/bin/pytest', 'pytest', 'pytest-3', required: false)
if pytest.found()
  test('cli', pytest,
    args: ['-q', '-rs', '-p', 'no:cacheprovider', meson.current_source_dir()],
    env: {'SUMAC_PROGRAM': sumac_program.full_path()},
    depends: sumac_program,
    suite: 'cpu',
    timeout: 600)
else
  test('cli', python, args: ['-c', 'print("skipped: there is no pytest"); exit(77)'], suite: 'cpu')
endif
