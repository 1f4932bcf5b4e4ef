project('host', 'c')

sumac = dependency('sumac', fallback: 'sumac')
executable('poisson', 'poisson.c', dependencies: sumac)

physics = generator(find_program('sumac-physics', dirs: sumac.get_variable('bindir')),
  arguments: ['@INPUT@', '@BUILD_DIR@'],
  output: ['@BASENAME@_physics.h', '@BASENAME@_physics.c',
           '@BASENAME@_physics_2d_f64.c', '@BASENAME@_physics_2d_f32.c',
           '@BASENAME@_physics_3d_f64.c', '@BASENAME@_physics_3d_f32.c'])
libm = meson.get_compiler('c').find_library('m')
executable('own_physics', 'own_physics.c', physics.process('physics/conduction.c'), dependencies: [sumac, libm])

if sumac.type_name() == 'internal'
  sumac_physics = subproject('sumac').get_variable('sumac_physics')
  executable('by_generator', 'own_physics.c', sumac_physics.process('physics/conduction.c'),
    dependencies: [sumac, libm])
endif
