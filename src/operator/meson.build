library_sources += files('apply.c', 'difference.c', 'fixed_entries.c', 'form.c', 'integrate.c', 'jacobian_check.c',
  'operator.c', 'parameters.c', 'term.c')
library_sources += files('assemble.c', 'colors.c', 'level.c', 'level_data.c', 'transfer.c')
library_sources += files('assemble_ranks.c', 'border_run.c', 'border_setup.c')
library_sources += files('promises/isotropic.c', 'promises/linear.c', 'promises/promises.c', 'promises/samples.c')
