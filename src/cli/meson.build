# One file for each command, then what they share.
program_sources = files('apply.c', 'bandwidth.c', 'bench.c', 'convert.c', 'devices.c', 'info.c', 'solve.c')
program_sources += files('cg_rate.c', 'checksum.c', 'conditions.c', 'expression.c', 'main.c', 'mesh_source.c',
  'neumann.c', 'opening.c', 'options.c', 'outcome.c', 'parameters.c', 'problem.c', 'problem_report.c', 'progress.c',
  'ranks.c', 'report.c', 'solution.c', 'tag_options.c', 'timing.c', 'underflow.c')
program_dependencies = [sumac_dep, hdf5, dependency('jansson'), dependency('muparser'), dependency('libxxhash'),
  dependency('threads'), dependency('openmp'), cc.find_library('m', required: false),
  cc.find_library('dl', required: false)]
launch_module_sources = files('launch_module.c')
