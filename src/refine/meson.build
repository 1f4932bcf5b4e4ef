library_sources += files(
  'balance.c',
  'inherit.c',
  'periodic_balance.c',
  'rebuild.c',
)
