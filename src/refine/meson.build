library_sources += files(
  'adapt.c',
  'balance.c',
  'inherit.c',
  'rebuild.c',
  'relate.c',
)
