library_sources += files('apply.c', 'difference.c', 'form.c', 'integrate.c', 'operator.c', 'parameters.c', 'term.c')
