subdir('formats')
