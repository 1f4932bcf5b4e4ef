library_sources += files('apply.c', 'assemble.c', 'assemble_ranks.c', 'border.c', 'difference.c', 'field_view.c',
  'fixed_entries.c', 'form.c', 'info.c', 'integrate.c', 'jacobian_check.c', 'loop.c', 'operator.c', 'parameters.c',
  'promises/isotropic.c', 'promises/linear.c', 'promises/promises.c', 'promises/samples.c', 'regions.c', 'term.c',
  'walk.c')
